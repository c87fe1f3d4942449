package web

import (
	"cmp"
	"slices"

	"nightbook/master"
	"nightbook/master/night"
	"nightbook/reconcile/rescue"
)

// farOff bounds a range that is open at one end.
const farOff = 100 * 365

type staysView struct {
	Stays      []master.Stay
	More       string
	Text, Show string
	Property   master.PropertyID
	Properties []choice // Empty if there is only one, or too many to choose from.
	Several    bool
}

func (s *server) stays(v *visit) error {
	view := staysView{Text: v.text("q"), Show: cmp.Or(v.text("show"), "coming"), Property: idField[master.Property](v, "property")}
	own, err := s.app.Properties(v.ctx, v.who, master.Page[master.Property]{Limit: pageSize + 1})
	if err != nil {
		return err
	}
	if len(own) > 0 {
		v.Zone = own[0].Zone
	}
	view.Several = len(own) > 1
	if view.Several && len(own) <= pageSize {
		for _, p := range own {
			view.Properties = append(view.Properties, choice{Value: p.ID.String(), Label: p.Name})
		}
	}
	f := master.StayFilter{
		Scope: master.Scope{Property: view.Property}, Text: view.Text, States: []master.State{master.Held, master.Confirmed},
		Dates: night.Span(v.Today().Add(-1), farOff), Order: master.EarliestArrivalFirst,
	}
	switch view.Show {
	case "past":
		f.Dates, f.Order = night.Span(v.Today().Add(-farOff), farOff), master.LatestArrivalFirst
	case "cancelled":
		f.Dates, f.Order, f.States = night.Range{}, master.LatestArrivalFirst, []master.State{master.Cancelled}
	case "all":
		f.Dates, f.Order, f.States = night.Range{}, master.LatestArrivalFirst, nil
	}
	stays, err := s.app.Stays(v.ctx, v.who, f, listPage[master.Stay](v))
	if err != nil {
		return err
	}
	if err := preloadPlaces(v, stays, func(s master.Stay) master.RoomID { return s.Room }); err != nil {
		return err
	}
	view.Stays, view.More = paged(v, stays, func(s master.Stay) master.StayID { return s.ID })
	if view.Show == "coming" || view.Show == "past" {
		if view.Stays, err = v.withoutReplaced(view.Stays); err != nil {
			return err
		}
	}
	return v.render("stays", view)
}

// withoutReplaced leaves out the first booking of each guest who was moved within the
// house, since their new one is listed.
func (v *visit) withoutReplaced(stays []master.Stay) ([]master.Stay, error) {
	var walked []master.StayID
	for _, stay := range stays {
		if stay.WalkedAway() {
			walked = append(walked, stay.ID)
		}
	}
	offers, err := v.server.app.Replacements(v.ctx, v.who, walked)
	return slices.DeleteFunc(stays, func(stay master.Stay) bool {
		return slices.ContainsFunc(offers, func(o rescue.Offer) bool { return o.Stay == stay.ID && o.Host == o.Property })
	}), err
}
