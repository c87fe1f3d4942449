package master

import (
	"context"
	"slices"

	"nightbook/master/refusal"
	"nightbook/master/terms"
)

// InAllRooms returns the guest's stay in each of their rooms, in order. It is only
// this one, unless they change room part-way.
func (s Stay) InAllRooms(group []Stay) []Stay {
	parts := s.WithContinuation(group)
	for earlier, ok := s.Previous(group); ok; earlier, ok = earlier.Previous(group) {
		parts = slices.Insert(parts, 0, earlier)
	}
	return parts
}

// AsBooked is [Stay.InAllRooms], but also finds the rooms of a guest whose booking or hold has ended in them all.
func (s Stay) AsBooked(group []Stay) []Stay {
	if s.Live() {
		return s.InAllRooms(group)
	}
	var endedAlike []Stay
	for _, other := range group {
		// What is left of a change of room that was undone is cancelled by nobody.
		if other.ID == s.ID || other.State == s.State && (s.State != Cancelled || s.CancelledBy != "" && other.CancelledBy != "") {
			endedAlike = append(endedAlike, other)
		}
	}
	parts := []Stay{s}
	for earlier, ok := firstStay(endedAlike, s.follows); ok; earlier, ok = firstStay(endedAlike, earlier.follows) {
		parts = slices.Insert(parts, 0, earlier)
	}
	for {
		last := parts[len(parts)-1]
		next, ok := firstStay(endedAlike, func(later Stay) bool { return later.follows(last) })
		if !ok {
			return parts
		}
		parts = append(parts, next)
	}
}

// WholeQuote returns the one price of [Stay.InAllRooms], or nil if none has any.
func WholeQuote(parts []Stay) *terms.Quote {
	var whole *terms.Quote
	for _, part := range parts {
		switch {
		case whole == nil:
			whole = part.Quote
		case part.Quote != nil:
			whole = new(whole.Plus(*part.Quote))
		}
	}
	return whole
}

// InAllRooms is [Stay.InAllRooms] for one of the locked property's stays.
func (e *Editor) InAllRooms(ctx context.Context, stay Stay) ([]Stay, error) {
	group, err := e.Group(ctx, stay)
	return stay.InAllRooms(group), err
}

// shareDetails queues the guest's stays in their other rooms with this one's details.
// Where they take another number of rooms, they may well be another number of people.
func (e *Editor) shareDetails(ctx context.Context, stay Stay) error {
	parts, err := e.InAllRooms(ctx, stay)
	if err != nil {
		return err
	}
	for _, part := range parts {
		details := stay.StayDetails
		if part.Units != stay.Units {
			details.Guest.Party = part.Guest.Party
		}
		if part.ID != stay.ID && part.StayDetails != details {
			e.describe(part, details)
		}
	}
	return nil
}

func (e *Editor) describe(stay Stay, d StayDetails) Stay {
	stay.guestCopied = stay.guestCopied && d.Guest.Name == stay.Guest.Name
	stay.StayDetails = d
	e.save(stay)
	e.recordStay(stay, ActionDescribed, refusal.Message{})
	return stay
}

// beforeEdit returns one of a guest's stays as it was before one of them was changed from old to now.
func (s Stay) beforeEdit(old, now Stay) Stay {
	if s.ID == old.ID {
		return old
	}
	if s.Units == now.Units && s.Guest.Party == now.Guest.Party {
		s.Guest.Party = old.Guest.Party
	}
	return s
}

// CheckPartyInAllRooms is [Editor.CheckParty] after [Editor.SetDetails], which reaches all the guest's rooms.
func (e *Editor) CheckPartyInAllRooms(ctx context.Context, old, now Stay, byApp bool) error {
	parts, err := e.InAllRooms(ctx, now)
	if err != nil {
		return err
	}
	for _, part := range parts {
		if err := e.CheckParty(part.beforeEdit(old, now), part, byApp); err != nil {
			return err
		}
	}
	return nil
}

// requoteAllRooms is [Editor.requote] for a stay whose guest may have other rooms, to which
// a new number of guests applies too.
func (e *Editor) requoteAllRooms(ctx context.Context, old Stay, stay *Stay, r Repricing) error {
	group, err := e.Group(ctx, *stay)
	if err != nil {
		return err
	}
	parts := stay.InAllRooms(group)
	if r.WholeGroup && r.AgreedTotal != nil {
		parts, r.AllRooms = stay.PricedWith(group), true
	}
	r.afterDeparture = slices.ContainsFunc(parts, Stay.leftEarly)
	if len(parts) == 1 {
		return e.requote(ctx, old, stay, r)
	}
	each, err := r.forEach(parts, stay.ID)
	if err != nil {
		return err
	}
	for i := range parts {
		part, was := &parts[i], parts[i].beforeEdit(old, *stay)
		if part.ID != stay.ID && was.Guest.Party == part.Guest.Party && each[i].AgreedTotal == nil {
			continue
		}
		if err := e.requote(ctx, was, part, each[i]); err != nil {
			return err
		}
		if part.ID == stay.ID {
			*stay = *part
		}
	}
	if whole := WholeQuote(parts); whole != nil && r.AllRooms && r.AgreedTotal == nil && !r.KeepTotal {
		return r.checkShown(*whole)
	}
	return nil
}

// forEach returns what a repricing of one of a guest's stays means for each of them.
func (r Repricing) forEach(parts []Stay, edited StayID) ([]Repricing, error) {
	each := slices.Repeat([]Repricing{{KeepTotal: r.KeepTotal, afterDeparture: r.afterDeparture}}, len(parts))
	own := &each[slices.IndexFunc(parts, func(s Stay) bool { return s.ID == edited })]
	*own = r
	if !r.AllRooms {
		return each, nil
	}
	own.ShownTotal = nil
	if r.AgreedTotal == nil {
		return each, nil
	}
	if err := checkBetween("total", *r.AgreedTotal, 0, maxPrice); err != nil {
		return nil, err
	}
	for i, share := range r.AgreedTotal.Spread(weightsOfRooms(parts)) {
		each[i].AgreedTotal = &share
	}
	return each, nil
}

// weightsOfRooms returns what the nights that a guest stays in each room have cost so
// far. If any have cost nothing, it returns how many they are.
func weightsOfRooms(parts []Stay) []terms.Money {
	costs, nights := make([]terms.Money, len(parts)), make([]terms.Money, len(parts))
	allPriced := true
	for i, s := range parts {
		nights[i] = terms.Money(s.nightsToAgreeOn() * s.Units)
		if s.Total() > 0 {
			costs[i] = s.Total().Share(int64(s.nightsToAgreeOn()), int64(max(1, len(s.Quote.Prices))))
		}
		allPriced = allPriced && (costs[i] > 0 || nights[i] == 0)
	}
	if !allPriced {
		return nights
	}
	return costs
}
