package report

import (
	"context"
	"slices"

	"nightbook/master"
	"nightbook/master/night"
)

// guest is a party with nights in the range, or with a fee for not coming.
type guest struct {
	master.Occupant

	balance master.Balance
	charge  master.Charge
	// rehoused is the bookings that a double booking's rescue made for it in the same house.
	rehoused []master.Occupant
}

// roomOn returns where the party slept on a night, if it was at this property.
func (g guest) roomOn(n night.Night) (room master.RoomID, slept bool) {
	for _, o := range append([]master.Occupant{g.Occupant}, g.rehoused...) {
		if o.Sleeps.Contains(n) {
			return o.RoomOn(n), true
		}
	}
	return room, false
}

// nightsPaidFor returns how many nights, from the first, share the party's amount. After an early departure,
// a total that was agreed for the nights stayed all goes to those, and so does a payout with no total.
func (g guest) nightsPaidFor() int {
	whole, stayed := g.charge.Whole, g.StayedDates().Len()
	if whole == nil || g.Sleeps.Empty() {
		return g.Dates.Len()
	}
	hasTotal := slices.ContainsFunc(g.balance.Stays, func(s master.Stay) bool { return s.Quote == whole })
	if !hasTotal || len(whole.Prices) == stayed {
		return stayed
	}
	return g.Dates.Len()
}

func readGuests(ctx context.Context, q master.Querier, property master.PropertyID, dates night.Range) ([]guest, error) {
	occupants, err := master.Occupants(ctx, q, property, dates)
	if err != nil {
		return nil, err
	}
	ended, err := master.Stays(ctx, q, master.StayFilter{
		Scope: master.Scope{Property: property}, States: []master.State{master.Cancelled, master.Released, master.Lapsed, master.Displaced}, Dates: dates,
	}, master.Page[master.Stay]{})
	if err != nil {
		return nil, err
	}
	for _, s := range ended {
		if s.CancellationFee != nil && !s.Superseded {
			occupants = append(occupants, master.Occupant{Stay: s})
		}
	}
	stays := make([]master.Stay, len(occupants))
	for i, o := range occupants {
		stays[i] = o.Stay
	}
	balances, err := master.Balances(ctx, q, stays)
	if err != nil {
		return nil, err
	}
	var guests []guest
	counted := map[master.StayID]bool{}
	for _, o := range occupants {
		g := guest{Occupant: o, balance: balances[o.ID], charge: balances[o.ID].ChargeOf(o.ID)}
		if id := g.charge.Stay.ID; !counted[id] { // A cancelled stay may be merged with another.
			guests, counted[id] = append(guests, g), true
		}
	}
	return joinRehoused(guests), nil
}

// joinRehoused counts a guest who was given another room in the same house as one, under the site
// and the amount of their first booking. The second has a list price that nobody pays.
func joinRehoused(guests []guest) []guest {
	for j, second := range slices.Backward(guests) {
		if !second.Live() || second.Replaces.IsZero() {
			continue
		}
		first := second.balance.ChargeOf(second.Replaces).Stay
		if i := slices.IndexFunc(guests, func(g guest) bool { return g.Live() && g.ID == first.ID }); i >= 0 {
			guests[i].Unsure = false // Only a guest is given a bed.
			guests[i].rehoused = slices.Concat(guests[i].rehoused, []master.Occupant{second.Occupant}, second.rehoused)
			guests = slices.Delete(guests, j, j+1)
		}
	}
	return guests
}
