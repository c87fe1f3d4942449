// Package report adds up a property's nights and money over a range, by room, by site and by night.
// It works from the stays, so an old month reads as it did when it was new.
package report

import (
	"cmp"
	"context"
	"slices"

	"nightbook/master"
	"nightbook/master/night"
	"nightbook/master/refusal"
	"nightbook/master/terms"
)

// MaxNights is the longest range of one report.
const MaxNights = 731

// Report is a property's figures for a range of nights, past or to come.
type Report struct {
	Figures

	Property master.Property
	Dates    night.Range
	Rooms    []Room // Oldest first.
	Sites    []Site // Most nights first.
	Nights   []Night

	Unpriced []master.Stay // Guests whose amount nobody has told us.
	// Unsure is the sites' entries that may be guests or blocks. They are in no figure but UnsureNights.
	Unsure       []master.Stay
	UnsureNights int
	Debts        []Debt
	// Unrecorded is the guests who are not in Owed or Debts; see [master.Balance.Unrecorded].
	Unrecorded []master.Stay
}

// Room is one room's figures. Its occupancy includes the nights on which a place that contains it was let whole.
type Room struct {
	Figures

	ID      master.RoomID
	Name    string
	Deleted bool
}

// Site is the figures of one site's guests, one booking app's, or the direct ones. Its capacity is the whole property's.
type Site struct {
	Figures

	ID string // As [master.Stay.SoldBy] gives it.
}

// Night is one night's figures, without fees or debts.
type Night struct {
	Figures

	Date night.Night
}

// Debt is what is still to pay on one balance.
type Debt struct {
	Stay master.Stay
	Owed terms.Money
}

// Read makes a report. The querier should see one moment.
func Read(ctx context.Context, q master.Querier, p master.Property, dates night.Range) (Report, error) {
	if dates.Empty() {
		return Report{}, refusal.BadField("to", "input.to_needed")
	}
	if dates.Len() > MaxNights {
		return Report{}, refusal.BadField("to", "report.too_long", "Most", MaxNights)
	}
	rooms, err := master.Capacities(ctx, q, p, dates)
	if err != nil {
		return Report{}, err
	}
	guests, err := readGuests(ctx, q, p.ID, dates)
	if err != nil {
		return Report{}, err
	}
	t := newTally(p, dates, rooms)
	for _, g := range guests {
		t.addGuest(g)
	}
	for _, g := range guests {
		t.addIfUnsure(g)
	}
	t.addDebts()
	t.addOccupancy()
	t.Rooms = slices.DeleteFunc(t.Rooms, func(r Room) bool { return r.Deleted && r.Figures == Figures{} })
	slices.SortFunc(t.Sites, func(a, b Site) int { return cmp.Or(b.NightsSold-a.NightsSold, cmp.Compare(a.ID, b.ID)) })
	return t.Report, nil
}
