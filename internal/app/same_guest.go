package app

import (
	"context"

	"github.com/jackc/pgx/v5"

	"nightbook/internal/account"
	"nightbook/master"
	"nightbook/master/ground"
	"nightbook/master/night"
	"nightbook/master/refusal"
)

// SameGuest says what to make of stays that are one guest.
type SameGuest struct {
	// Book makes them a direct booking, which outlives the sites' entries.
	Book  bool
	Guest master.Guest
}

// Merge declares that overlapping stays are one guest, and returns the stay that
// now stands for them.
func (a *App) Merge(ctx context.Context, who account.Token, ids []master.StayID, as SameGuest) (master.Stay, error) {
	if len(ids) == 0 {
		return master.Stay{}, refusal.BadField("stays", "input.empty")
	}
	return a.editStay(ctx, who, mayWork, ids[0], func(tx pgx.Tx, e *master.Editor) (master.Stay, error) { return a.merge(ctx, tx, e, ids, as) })
}

func (a *App) merge(ctx context.Context, tx pgx.Tx, e *master.Editor, ids []master.StayID, as SameGuest) (master.Stay, error) {
	var booked night.Set
	for _, id := range ids {
		stay, err := e.Stay(ctx, id)
		if err != nil {
			return stay, err
		}
		if stay.Kind == master.Booking {
			booked = booked.Union(night.SetOf(stay.Dates))
		}
	}
	ids, err := a.carve(ctx, tx, e, ids, booked.Bounds())
	if err != nil {
		return master.Stay{}, err
	}
	if as.Book {
		return e.BookSameGuest(ctx, master.Claim{Units: 1, StayDetails: master.StayDetails{Guest: as.Guest}}, ids)
	}
	lead, err := e.Merge(ctx, ids)
	if err != nil || as.Guest == (master.Guest{}) {
		return lead, err
	}
	lead.Guest = as.Guest
	return e.SetDetails(ctx, lead.ID, lead.StayDetails)
}

// carve returns the stays with each site's unlabelled range cut down to the
// guest's dates, if those are known. The rest of such a range may be other guests.
func (a *App) carve(ctx context.Context, tx pgx.Tx, e *master.Editor, ids []master.StayID, dates night.Range) ([]master.StayID, error) {
	carved := make([]master.StayID, len(ids))
	for i, id := range ids {
		stay, err := e.Stay(ctx, id)
		if err != nil {
			return nil, err
		}
		sticksOut := stay.Dates.Overlaps(dates) && !stay.Nights.From(e.Property().Tonight(e.Now())).Minus(night.SetOf(dates)).Empty()
		if sticksOut && stay.Kind != master.Booking && !stay.Connection.IsZero() && stay.Live() {
			if stay, err = a.rule(ctx, tx, e, stay, ground.Apart, dates); err != nil {
				return nil, err
			}
		}
		carved[i] = stay.ID
	}
	return carved, nil
}

// Unmerge makes merged stays separate again.
func (a *App) Unmerge(ctx context.Context, who account.Token, id master.StayID) (master.Stay, error) {
	return a.editStay(ctx, who, mayWork, id, func(_ pgx.Tx, e *master.Editor) (master.Stay, error) { return e.Unmerge(ctx, id) })
}
