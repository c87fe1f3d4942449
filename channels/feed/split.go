package feed

import (
	"context"

	"github.com/jackc/pgx/v5"

	"nightbook/channels"
	"nightbook/master"
	"nightbook/master/ground"
	"nightbook/master/night"
	"nightbook/reconcile"
)

// SplitOff returns the part of a site's unlabelled entry that lies on one guest's dates, since the
// rest may be other guests. Any other stay, or an entry within those dates, is returned whole.
func (s *Service) SplitOff(ctx context.Context, tx pgx.Tx, e *master.Editor, id master.StayID, dates night.Range) (master.StayID, error) {
	stay, err := e.Stay(ctx, id)
	if err != nil {
		return id, err
	}
	outside := stay.Nights.From(e.Property().Tonight(e.Now())).Minus(night.SetOf(dates))
	if !stay.Dates.Overlaps(dates) || outside.Empty() || stay.Kind == master.Booking || stay.Connection.IsZero() || !stay.Live() {
		return stay.ID, nil
	}
	c, err := channels.Get(ctx, tx, stay.Connection)
	if err != nil {
		return id, err
	}
	part, err := s.AnswerStay(ctx, tx, e, c, stay, ground.Apart, dates)
	if err != nil {
		return id, err
	}
	return part.ID, nil
}

// Disown forgets whose entry a stay was, once it has been taken off its connection and given its new
// dates, or cancelled. Any nights that the feed still shows stay closed.
func (s *Service) Disown(ctx context.Context, tx pgx.Tx, e *master.Editor, c channels.Connection, was master.Stay) error {
	return s.redecide(ctx, tx, e, c, func(m reconcile.Memory, l reconcile.Listing, cal reconcile.Calendar) (reconcile.Plan, error) {
		return m.Disown(l, cal, refOf(was.SellerRef)), nil
	})
}

// Supersede has a site's entry, or its part on the same dates, take the place of a stay
// of ours, and returns that entry. A cancellation on the site then reopens the nights.
func (s *Service) Supersede(ctx context.Context, tx pgx.Tx, e *master.Editor, ours master.Stay, entry master.StayID, rule ground.Rule) (master.StayID, error) {
	entry, err := s.SplitOff(ctx, tx, e, entry, ours.Dates)
	if err != nil {
		return entry, err
	}
	return entry, e.Supersede(ctx, ours.ID, entry, rule)
}
