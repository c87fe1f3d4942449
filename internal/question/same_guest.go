package question

import (
	"context"

	"nightbook/master"
	"nightbook/master/night"
)

// SameGuest says what to make of stays that are one guest.
type SameGuest struct {
	// Book makes them a direct booking, which outlives the sites' entries.
	Book  bool
	Guest master.Guest
}

// Merge declares that overlapping stays are one guest, and returns the stay that now stands for them.
func (a Answerer) Merge(ctx context.Context, ids []master.StayID, as SameGuest) (master.Stay, error) {
	var booked night.Set
	for _, id := range ids {
		stay, err := a.Editor.Stay(ctx, id)
		if err != nil {
			return stay, err
		}
		if stay.Kind == master.Booking {
			booked = booked.Union(night.SetOf(stay.Dates))
		}
	}
	ids, err := a.SplitOff(ctx, ids, booked.Bounds())
	if err != nil {
		return master.Stay{}, err
	}
	if as.Book {
		return a.Editor.BookSameGuest(ctx, master.Claim{Units: 1, StayDetails: master.StayDetails{Guest: as.Guest}}, ids)
	}
	lead, err := a.Editor.Merge(ctx, ids)
	if err != nil || as.Guest == (master.Guest{}) {
		return lead, err
	}
	lead.Guest = as.Guest
	return a.Editor.SetDetails(ctx, lead.ID, lead.StayDetails)
}

// SplitOff is [feed.Service.SplitOff] for several stays.
func (a Answerer) SplitOff(ctx context.Context, ids []master.StayID, dates night.Range) ([]master.StayID, error) {
	parts := make([]master.StayID, len(ids))
	for i, id := range ids {
		var err error
		if parts[i], err = a.Feeds.SplitOff(ctx, a.Tx, a.Editor, id, dates); err != nil {
			return nil, err
		}
	}
	return parts, nil
}
