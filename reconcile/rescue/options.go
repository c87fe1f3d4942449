package rescue

import (
	"context"
	"fmt"
	"slices"

	"nightbook/master"
	"nightbook/master/night"
	"nightbook/master/terms"
)

const (
	nearKM, farKM = 50, 150
	maxOptions    = 30
	maxSwaps      = 3
)

// Option is a room that a guest could move to.
type Option struct {
	master.Match

	Dates     night.Range
	SameHouse bool
	Partial   bool // It is free only on the clashing nights.
	Lesser    bool // It is of a lower grade.
	// Difference is what it costs beyond those nights of the original stay. It is
	// nil if the currencies differ.
	Difference *terms.Money
	Swap       *Swap
	// HostDeclined says that its host has already turned down a guest for some of those nights.
	HostDeclined bool
	// Recommended marks the first by [BestValue], unless its host is in the way.
	Recommended bool
}

// AskHost reports whether the room can be offered only if its host agrees.
func (o Option) AskHost() bool { return len(o.Broken) > 0 || o.Allotted }

func (o Option) needsLeave() bool { return o.AskHost() || o.HostDeclined }

// Swap frees a room by moving a guest who has not arrived to another in the house.
type Swap struct {
	Stay master.StayID
	To   master.RoomID
}

// finder looks for one party's options.
type finder struct {
	Brief

	q        master.Querier
	party    Party
	found    []Option
	declined []master.RoomID
}

// Options lists where a party could go, the best first: the same house, a swap
// within it, then the nearest properties that take rescues; then the same for the
// clashing nights alone; then rooms that only a minimum stay or an allotment bars,
// for which the host must be asked. If no room can be had, it looks further and lower.
// That is the order [Nearest].
func Options(ctx context.Context, q master.Querier, b Brief, party Party, order OptionOrder) (_ []Option, err error) {
	f := &finder{Brief: b, q: q, party: party}
	whole, clashing := b.offerable(party)
	if whole.Empty() || !party.NeedsBed {
		return nil, nil
	}
	if f.declined, err = declinedRooms(ctx, q, b.Case.ID, whole); err != nil {
		return nil, err
	}
	for _, reach := range []reach{{nearKM, party.Booked.Grade}, {farKM, party.Booked.Grade}, {farKM, 0}} {
		for _, dates := range slices.Compact([]night.Range{whole, clashing}) {
			if dates.Empty() || f.ready() >= maxOptions {
				continue
			}
			if err := f.searchWithin(ctx, dates, reach, dates == whole && reach.km == nearKM); err != nil {
				return nil, fmt.Errorf("find rooms for stay %s: %w", party.ID, err)
			}
		}
		if f.ready() > 0 {
			break
		}
	}
	return f.inOrder(order), nil
}

func (f *finder) inOrder(order OptionOrder) []Option {
	slices.SortStableFunc(f.found, func(a, b Option) int { return falseFirst(a.AskHost(), b.AskHost()) })
	options := f.byValue(f.found)
	if len(options) == 0 {
		return nil
	}
	best := options[0]
	if order != BestValue {
		options = f.found
	}
	for i, o := range options {
		options[i].Recommended = o.Room.ID == best.Room.ID && !o.needsLeave()
	}
	return options[:min(len(options), maxOptions)]
}

// reach is how far away, and down to what grade, a search goes.
type reach struct {
	km    float64
	grade int
}

// searchWithin looks in the house, then for a swap if it has no room, and then nearby.
func (f *finder) searchWithin(ctx context.Context, dates night.Range, r reach, maySwap bool) error {
	if err := f.search(ctx, master.Search{Scope: master.Scope{Property: f.Property.ID}, Dates: dates, MinGrade: r.grade}); err != nil {
		return err
	}
	if maySwap && f.ready() == 0 {
		if err := f.swaps(ctx, dates); err != nil {
			return err
		}
	}
	return f.nearby(ctx, dates, r.km, r.grade)
}

// ready counts the options that need nobody's leave.
func (f *finder) ready() int { return len(slices.DeleteFunc(slices.Clone(f.found), Option.needsLeave)) }

// nearby goes by distance, or by town if the property's place is not known.
func (f *finder) nearby(ctx context.Context, dates night.Range, km float64, grade int) error {
	s := master.Search{Dates: dates, MinGrade: grade, Latitude: f.Property.Latitude, Longitude: f.Property.Longitude, RadiusKM: km}
	if s.Latitude == nil {
		if s.Town = f.Property.Town; s.Town == "" {
			return nil
		}
	}
	return f.search(ctx, s)
}

func (f *finder) search(ctx context.Context, s master.Search) error {
	s.Guests, s.Units, s.RescueFrom, s.Limit = f.party.perUnit(), f.party.Units, f.Property.ID, 2*maxOptions
	s.Party = &f.party.Guest.Party // As an offer's hold is priced.
	matches, err := master.FindRooms(ctx, f.q, s)
	for _, m := range matches {
		f.add(m, s.Dates, nil)
	}
	return err
}

func (f *finder) add(m master.Match, dates night.Range, swap *Swap) {
	if m.Room.ID == f.party.Room || f.unfit(f.party, m.Room) || slices.ContainsFunc(f.found, func(o Option) bool { return o.Room.ID == m.Room.ID }) {
		return
	}
	whole, _ := f.needs(f.party)
	o := Option{Match: m, Dates: dates, SameHouse: m.Room.Property == f.Property.ID, Partial: dates != whole, Lesser: m.Room.Grade < f.party.Booked.Grade, Swap: swap}
	o.HostDeclined = !o.SameHouse && slices.Contains(f.declined, m.Room.ID)
	if o.SameHouse {
		o.DistanceKM, o.Broken = new(0.0), nil // A host need not ask themselves.
	}
	if m.Currency == f.Property.Currency {
		o.Difference = new(m.Total - f.party.worth(f.Property, dates))
	}
	f.found = append(f.found, o)
}

// swaps finds rooms of the house that would suit the party but for one guest,
// who has not arrived and would fit as well in a room that is free.
func (f *finder) swaps(ctx context.Context, dates night.Range) error {
	rooms, err := master.Rooms(ctx, f.q, f.Property.ID, master.Page[master.Room]{})
	if err != nil {
		return err
	}
	for _, room := range rooms {
		if room.ID == f.party.Room || room.Units != 1 || f.party.Units != 1 || room.Grade < f.party.Booked.Grade ||
			room.Sleeps < f.party.perUnit() || f.ready() == maxSwaps {
			continue
		}
		view, err := master.ReadView(ctx, f.q, f.Property.ID, room.ID, night.SetOf(dates))
		if err != nil {
			return err
		}
		swap, err := f.vacate(ctx, view, dates)
		if err != nil {
			return err
		}
		if swap == nil {
			continue
		}
		m := master.Match{Room: room, PropertyName: f.Property.Name, Town: f.Property.Town, Currency: f.Property.Currency, Phone: f.Property.Phone}
		for _, state := range view.Nights() {
			m.Prices = append(m.Prices, state.Price)
		}
		m.Tariff = f.Property.Tariff(room)
		m.Total = m.Tariff.Quote(m.Prices, f.party.Party()).Total
		f.add(m, dates, swap)
	}
	return nil
}

// vacate returns the swap that would free a room, if there is one.
func (f *finder) vacate(ctx context.Context, view *master.View, dates night.Range) (*Swap, error) {
	stays := view.Stays()
	if len(stays) != 1 || stays[0].Room != view.Room.ID || stays[0].Kind == master.Block || stays[0].State != master.Confirmed {
		return nil, nil
	}
	for n := range dates.All() {
		if slices.ContainsFunc(view.WhyClosed(n), func(r master.ClosureReason) bool {
			return r.Cause != master.CauseStay && r.Cause != master.CauseNotice && r.Cause != master.CausePreparation &&
				(r.Cause != master.CauseAllotted || !r.Allotment.Admits(master.ConnectionID{}, n))
		}) {
			return nil, nil
		}
	}
	other, err := readParty(ctx, f.q, stays[0])
	if err != nil || other.inRoom(f.Property.Tonight(f.now)) || !f.forSale(other.Nights.Bounds()) {
		return nil, err
	}
	free, err := master.FindRooms(ctx, f.q, master.Search{
		Scope: master.Scope{Property: f.Property.ID}, Dates: other.Nights.Bounds(), Guests: other.perUnit(), MinGrade: view.Room.Grade,
		RescueFrom: f.Property.ID,
	})
	for _, m := range free {
		if !m.Allotted && !slices.Contains(view.Linked(), m.Room.ID) {
			return &Swap{other.ID, m.Room.ID}, nil
		}
	}
	return nil, err
}
