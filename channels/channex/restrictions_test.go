package channex_test

import (
	"testing"

	"nightbook/internal/testkit/channextest"
)

func TestRestrictionsAreSentOnlyOnceARoomHasHadSome(t *testing.T) {
	r := mapped(t, channextest.Property{})
	held := func() channextest.Restrictions { return r.hub.Restrictions(r.hub.Plan, today.Add(9)) }
	r.hub.SetRestrictions(r.hub.Plan, today.Add(9), channextest.Restrictions{MaxStay: 30})
	r.edit(9, 10, body{"price": 2000})
	r.minute()
	if got := held(); got.MaxStay != 30 || got.Rate != 2000 {
		t.Errorf("with a maximum set in Channex alone: %+v", got)
	}
	r.edit(9, 10, body{"max_stay": 4, "closed_to_arrival": true, "closed_to_departure": true})
	r.OK("PATCH /v1/rooms/"+r.room, body{"notice_days": 2})
	r.minute()
	if got := held(); got.MaxStay != 4 || !got.ClosedToArrival || !got.ClosedToDeparture || r.held(0, 3) != "003" {
		t.Errorf("once set here: %+v, with %s for sale", got, r.held(0, 3))
	}
	r.edit(9, 10, body{"max_stay": 0, "closed_to_arrival": false, "closed_to_departure": false})
	r.minute()
	if got := held(); got.MaxStay != 0 || got.ClosedToArrival || got.ClosedToDeparture {
		t.Errorf("once cleared here: %+v", got)
	}
}
