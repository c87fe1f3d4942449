package api

import "nightbook/master/terms"

// Waivers are the fields with which a host sets restrictions aside.
type Waivers struct {
	IgnoreMinStay      bool `json:"ignore_min_stay,omitempty" doc:"Waive the minimum stay alone. Not for sellers."`
	IgnoreRestrictions bool `json:"ignore_restrictions,omitempty" doc:"Waive every restriction. Those that the stay breaks are named in warnings. Not for sellers."`
}

func (w Waivers) waiver() terms.Waiver {
	switch {
	case w.IgnoreRestrictions:
		return terms.WaiveAll
	case w.IgnoreMinStay:
		return terms.WaiveMinStay
	}
	return terms.WaiveNothing
}
