package master

import (
	"cmp"
	"context"
	"slices"

	"nightbook/master/night"
)

// Occupant is one party in one room, however many merged stays stand for it.
type Occupant struct {
	// Stay is the surest of them, with its dates widened to those of any as sure.
	Stay

	// Sleeps is its nights at this property, past or to come.
	Sleeps night.Set
	// Missed is those that a no-show or an early departure left empty.
	Missed night.Set
	// Unsure says that nothing tells it from a block: its site words both alike, and nobody has given it a name or an amount.
	Unsure bool
}

// RoomOn returns the room that the party has on one of its nights.
func (o Occupant) RoomOn(n night.Night) RoomID {
	for _, earlier := range o.Earlier {
		if n < earlier.Until {
			return earlier.Room
		}
	}
	return o.Room
}

// Occupants lists the confirmed guests, and the entries that may be guests, whose dates touch a range, earliest
// arrival first. It reads stays and not nights, so it reaches as far back as they do.
func Occupants(ctx context.Context, q Querier, property PropertyID, dates night.Range) ([]Occupant, error) {
	stays, err := collect(ctx, q, scanStay, selectStays+`
		WHERE s.property_id = $1 AND s.state = 'confirmed' AND s.kind <> 'block' AND coalesce(s.merged_into, s.id) IN (
			SELECT coalesce(merged_into, id) FROM stays WHERE property_id = $1 AND state = 'confirmed' AND check_in < $3 AND check_out > $2)
		ORDER BY s.merged_into IS NOT NULL, s.id`, property, dates.From, dates.To)
	if err != nil {
		return nil, wrap(err, "read the guests of property", property)
	}
	merged := map[StayID][]Stay{}
	for _, s := range stays {
		if s.Connection.IsZero() || !s.Nights.Empty() || s.EndedEarly() { // Otherwise it closes only its own site.
			merged[s.leadID()] = append(merged[s.leadID()], s)
		}
	}
	var all []Occupant
	for _, members := range merged {
		if o := occupantOf(members); o.Dates.Overlaps(dates) && (!o.Unsure || !o.TooLongForAGuest()) {
			all = append(all, o)
		}
	}
	slices.SortFunc(all, func(a, b Occupant) int { return cmp.Or(cmp.Compare(a.Dates.From, b.Dates.From), a.ID.Compare(b.ID)) })
	return all, nil
}

// occupantOf takes merged stays, the lead first.
func occupantOf(members []Stay) Occupant {
	o := Occupant{Stay: slices.MaxFunc(members, func(a, b Stay) int { return a.Kind.weight() - b.Kind.weight() })}
	o.Unsure = o.Kind == Unknown && !slices.ContainsFunc(members, func(s Stay) bool {
		return s.Guest.Name != "" || s.Gross() != nil || s.EndedEarly()
	})
	var booked, walked night.Set
	for _, s := range members {
		switch {
		case s.Kind != o.Kind:
		case s.Kind == Unknown: // Its dates may hold the site's booking window too.
			booked = booked.Union(s.Nights.Union(s.Freed).Within(s.Dates))
		default:
			booked = booked.Union(night.SetOf(s.Dates))
		}
		walked = walked.Union(s.Walked)
	}
	o.Dates = booked.Bounds()
	o.Sleeps = booked.Within(o.StayedDates()).Minus(walked)
	o.Missed = booked.Minus(o.Sleeps).Minus(walked)
	return o
}
