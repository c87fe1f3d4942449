package master

import (
	"cmp"
	"context"
	"slices"
	"time"

	"nightbook/master/refusal"
	"nightbook/master/terms"
)

// heldWith returns a hold, and then the others of its group that have been neither booked nor given up.
// One that has been stands alone.
func (e *Editor) heldWith(ctx context.Context, id StayID) ([]Stay, error) {
	hold, err := e.hold(ctx, id)
	if err != nil || !hold.Undecided() {
		return []Stay{hold}, err
	}
	group, err := e.Group(ctx, hold)
	return append([]Stay{hold}, slices.DeleteFunc(group, func(s Stay) bool { return s.ID == id || !s.Undecided() })...), err
}

// Undecided reports whether the stay is a hold that could still be confirmed, if its nights are free.
func (s Stay) Undecided() bool { return s.State == Held || s.State == Lapsed || s.State == Displaced }

// eachHold acts on all of them, and returns what became of the first.
func eachHold(holds []Stay, act func(Stay) (Stay, error)) (Stay, error) {
	done := make([]Stay, len(holds))
	for i, hold := range holds {
		var err error
		if done[i], err = act(hold); err != nil {
			return Stay{}, err
		}
	}
	return done[0], nil
}

// Extend gives a valid hold a fresh term from now, with all the others of its group, unless it has
// longer already. Call it before taking payment: success means that the nights are safe for that long.
func (e *Editor) Extend(ctx context.Context, id StayID, term time.Duration) (Stay, error) {
	holds, err := e.heldWith(ctx, id)
	if err != nil {
		return Stay{}, err
	}
	return eachHold(holds, func(hold Stay) (Stay, error) {
		if hold.ID != id && hold.State != Held {
			return Stay{}, refusal.New(refusal.Conflict, "group.room_lost", "Room", e.rooms[hold.Room].Name)
		}
		return e.extendOne(ctx, hold, term)
	})
}

// Release gives up a hold, with all the others of its group. If they have all ended it changes nothing.
func (e *Editor) Release(ctx context.Context, id StayID) (Stay, error) {
	holds, err := e.heldWith(ctx, id)
	switch {
	case err != nil:
		return Stay{}, err
	case holds[0].State == Confirmed:
		return Stay{}, refusal.New(refusal.Conflict, "hold.became_booking")
	case !slices.ContainsFunc(holds, Stay.Live):
		return holds[0], nil
	}
	return e.release(ctx, holds)
}

// DropHold gives up one room of a group of holds, so that the rest can be confirmed without it.
func (e *Editor) DropHold(ctx context.Context, id StayID) (Stay, error) {
	holds, err := e.heldWith(ctx, id)
	if err != nil {
		return Stay{}, err
	}
	if len(holds) == 1 {
		return e.Release(ctx, id)
	}
	return e.release(ctx, holds[:1])
}

func (e *Editor) release(ctx context.Context, holds []Stay) (Stay, error) {
	for i, hold := range holds {
		holds[i] = e.end(hold, Released, refusal.Message{})
	}
	return holds[0], e.settle(ctx, changeOf(holds...))
}

// Confirm turns a hold into a booking with the same id, and with it all the others of its group.
// The same party pays the same total, and an agreed one is for them all.
// A hold that lapsed or was displaced claims its nights again, and fails with
// [refusal.HoldLost] if they are gone. Confirming twice changes nothing.
func (e *Editor) Confirm(ctx context.Context, id StayID, c Confirmation) (Stay, error) {
	if err := cmp.Or(c.check(), CheckLine("reference", c.Reference)); err != nil {
		return Stay{}, err
	}
	holds, err := e.heldWith(ctx, id)
	if err != nil {
		return Stay{}, err
	}
	if len(holds) == 1 {
		return e.confirmOne(ctx, holds[0], c)
	}
	if err := checkBetween("guest.party", c.Guest.Party, 0, maxGroupGuests); err != nil {
		return Stay{}, err
	}
	shares := e.rooms.sharesOf(holds, c.Guest.Party)
	totals, err := c.Price.among(holds)
	if err != nil {
		return Stay{}, err
	}
	return eachHold(holds, func(hold Stay) (Stay, error) {
		own := c
		own.Price.Pricing = totals[hold.ID]
		if c.Guest != (Guest{}) {
			own.Guest.Party = shares[hold.ID]
		}
		return e.confirmOne(ctx, hold, own)
	})
}

// sharesOf divides a party among a group's holds. They keep the shares that they have if it is
// of the same size, or of no known size.
func (l layout) sharesOf(holds []Stay, party int) map[StayID]int {
	holds = slices.SortedFunc(slices.Values(holds), func(a, b Stay) int { return a.ID.Compare(b.ID) })
	shares, place := map[StayID]int{}, map[StayID]int{}
	var lodgings []terms.Lodging
	var had int
	for _, hold := range holds {
		shares[hold.ID] = hold.Guest.Party
		if i, follows := place[hold.Follows]; follows {
			place[hold.ID] = i
			continue
		}
		place[hold.ID], had = len(lodgings), had+hold.Guest.Party
		lodgings = append(lodgings, terms.Lodging{Sleeps: max(1, l[hold.Room].Sleeps) * hold.Units, Cost: func(guests int) terms.Money {
			return hold.Quote.Tariff.Quote(hold.Quote.Prices, terms.Party{Units: hold.Units, Guests: guests}).Total
		}})
	}
	if party == 0 || party == had {
		return shares
	}
	divided, _ := terms.Divide(party, lodgings)
	for id, i := range place {
		shares[id] = divided[i]
	}
	return shares
}
