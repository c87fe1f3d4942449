package api

import (
	"nightbook/master"
	"nightbook/master/terms"
)

// RoomRestrictions are a room's, on the wire.
type RoomRestrictions struct {
	MaxStay    *int    `json:"max_stay,omitempty" doc:"The most nights, unless the night of arrival has its own. 0 is no limit."`
	NoticeDays *int    `json:"notice_days,omitempty" doc:"The fewest days between booking and arrival. 0 allows the same day."`
	CutOff     *string `json:"cut_off,omitempty" example:"18:00" doc:"When the last day for booking ends, on the property's clock. Before 05:00 means after that midnight. Empty is none."`
}

func roomRestrictionsOf(r master.RoomRestrictions) RoomRestrictions {
	return RoomRestrictions{&r.MaxStay, &r.Notice.Days, &r.Notice.CutOff}
}

// restrictionsOver returns r with the fields that were sent.
func (c RoomRestrictions) restrictionsOver(r master.RoomRestrictions) master.RoomRestrictions {
	set(&r.MaxStay, c.MaxStay)
	set(&r.Notice.Days, c.NoticeDays)
	set(&r.Notice.CutOff, c.CutOff)
	return r
}

// NightRestrictions are a night's, on the wire.
type NightRestrictions struct {
	MaxStay           int  `json:"max_stay,omitempty" doc:"For a stay that begins on this night. Absent if there is no limit."`
	ClosedToArrival   bool `json:"closed_to_arrival,omitempty" doc:"No stay may begin on this date."`
	ClosedToDeparture bool `json:"closed_to_departure,omitempty" doc:"No stay may end on this date."`
}

func nightRestrictionsOf(r terms.Rate) NightRestrictions {
	return NightRestrictions{r.MaxStay, r.ClosedToArrival, r.ClosedToDeparture}
}

// NightRestrictionsChange is [master.NightRestrictions] on the wire.
type NightRestrictionsChange struct {
	MaxStay           *int  `json:"max_stay,omitempty" doc:"For a stay that begins on the night. 0 goes back to the room's."`
	ClosedToArrival   *bool `json:"closed_to_arrival,omitempty"`
	ClosedToDeparture *bool `json:"closed_to_departure,omitempty"`
}

func (c NightRestrictionsChange) restrictions() master.NightRestrictions {
	return master.NightRestrictions(c)
}

func waiverWarnings(waived terms.Breaches) []string {
	return each(waived, func(b terms.Breach) string { return "A restriction was waived: " + b.Message.String() + "." })
}
