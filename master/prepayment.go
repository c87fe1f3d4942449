package master

import (
	"context"
	"slices"

	"nightbook/master/night"
	"nightbook/master/refusal"
	"nightbook/master/terms"
)

// Prepayment is why a front desk should not simply collect a stay's total.
type Prepayment struct {
	App     string // The booking app that sold the stay, or the one that it replaces in the same house.
	Prepaid bool   // There is nothing to collect.
	// PaidToApp is what that app took, if it is not everything. Stays that share a balance share it.
	PaidToApp terms.Money
	// Rescued says that a rescue sent the guest, who does not pay this stay's total. Replaces is
	// the booking that they pay for, if it is the same house's.
	Rescued  bool
	Replaces StayID
}

// Prepayments returns those of some stays. It reads nothing unless an app or a rescue made one.
func Prepayments(ctx context.Context, q Querier, stays []Stay) (map[StayID]Prepayment, error) {
	stays = slices.DeleteFunc(slices.Clone(stays), func(s Stay) bool { return !s.SoldByApp() && s.Replaces.IsZero() })
	balances, err := Balances(ctx, q, stays)
	if err != nil {
		return nil, err
	}
	all := make(map[StayID]Prepayment, len(stays))
	for _, s := range stays {
		if all[s.ID], err = balances[s.ID].prepaymentOf(ctx, q, s); err != nil {
			return nil, err
		}
	}
	return all, nil
}

func (b Balance) prepaymentOf(ctx context.Context, q Querier, s Stay) (Prepayment, error) {
	first := b.firstBooked(s)
	if !first.Replaces.IsZero() { // The house that sent the guest pays for the nights that they had there.
		sent, err := GetStay(ctx, q, first.Replaces)
		if refusal.CodeOf(err) == refusal.NotFound {
			return Prepayment{Rescued: true, Prepaid: true}, nil
		}
		return Prepayment{Rescued: true, Prepaid: night.SetOf(sent.Dates).Covers(s.Dates)}, err
	}
	p := Prepayment{App: first.App, Prepaid: b.Prepaid}
	if first.ID != s.ID {
		p.Rescued, p.Replaces, p.Prepaid = true, first.ID, b.Due != nil && b.Paid() > 0 && b.ToPay() == 0
	}
	if !p.Prepaid && p.App != "" {
		p.PaidToApp = b.TakenByApp()
	}
	return p, nil
}

// firstBooked follows a rescued guest's stay back through those of the balance that it replaces.
func (b Balance) firstBooked(s Stay) Stay {
	i := slices.IndexFunc(b.Stays, func(earlier Stay) bool { return earlier.ID == s.Replaces })
	if i < 0 {
		return s
	}
	return b.firstBooked(b.Stays[i])
}

// WatchPrepayments makes a change to a stay or its money, and records which bookings of its balance
// then have another [Prepayment], so that partners are told.
func (e *Editor) WatchPrepayments(ctx context.Context, stay Stay, change func() error) error {
	if !stay.SoldByApp() && stay.Replaces.IsZero() && stay.Walked.Empty() && stay.Group.IsZero() {
		return change()
	}
	_, before, err := e.prepayments(ctx, stay.ID)
	if err != nil {
		return err
	}
	if err := change(); err != nil || len(before) == 0 {
		return err
	}
	bookings, after, err := e.prepayments(ctx, stay.ID)
	if err != nil {
		return err
	}
	for _, s := range bookings {
		if was, known := before[s.ID]; known && was != after[s.ID] && !s.Nights.Empty() {
			e.recordStay(s, ActionToCollectChanged, refusal.Message{})
		}
	}
	return e.flush(ctx)
}

// prepayments returns the bookings that share a stay's balance, with their [Prepayments].
func (e *Editor) prepayments(ctx context.Context, id StayID) ([]Stay, map[StayID]Prepayment, error) {
	stay, err := e.Stay(ctx, id)
	if err != nil {
		return nil, nil, err
	}
	b, err := e.balance(ctx, stay)
	if err != nil {
		return nil, nil, err
	}
	bookings := Bookings(b.Stays)
	all, err := Prepayments(ctx, e.tx, bookings)
	return bookings, all, err
}
