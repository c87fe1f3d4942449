package frontdesk

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"nightbook/master"
	"nightbook/master/night"
)

// cancelledAfterArrival returns those of the stays whose guest came and was then cancelled,
// one for each guest. Any who was not checked out is taken to have left at the cancellation.
func cancelledAfterArrival(ctx context.Context, q master.Querier, stays []master.Stay, zone *time.Location) (left []master.Stay, err error) {
	for _, stay := range stays {
		if stay.State != master.Cancelled || stay.Superseded {
			continue
		}
		arrived, err := arrivedInAnyRoom(ctx, q, stay)
		if err != nil {
			return nil, err
		}
		sameGuest := func(other master.Stay) bool {
			return cmp.Or(other.MergedInto, other.ID) == cmp.Or(stay.MergedInto, stay.ID)
		}
		staysOn := slices.ContainsFunc(stays, func(other master.Stay) bool { return sameGuest(other) && other.ExpectsGuest() })
		if !arrived || staysOn {
			continue
		}
		at, err := leftAt(ctx, q, stay)
		if err != nil {
			return nil, err
		}
		if !stay.HasArrived() && night.At(at, zone) <= stay.Dates.From { // They had not slept in their next room.
			continue
		}
		stay.CheckedOut = &at
		switch i := slices.IndexFunc(left, sameGuest); {
		case at.IsZero():
		case i < 0:
			left = append(left, stay)
		case at.After(*left[i].CheckedOut):
			left[i] = stay
		}
	}
	return left, nil
}

// arrivedInAnyRoom also looks at the guest's earlier rooms, since nobody is checked in again on changing room.
func arrivedInAnyRoom(ctx context.Context, q master.Querier, stay master.Stay) (bool, error) {
	if stay.HasArrived() || stay.Follows.IsZero() {
		return stay.HasArrived(), nil
	}
	earlier, err := master.GetStay(ctx, q, stay.Follows)
	if err != nil || earlier.Dates.To != stay.Dates.From {
		return false, err
	}
	return arrivedInAnyRoom(ctx, q, earlier)
}

// leftAt returns when a cancelled stay's guest left, or zero if nothing says.
func leftAt(ctx context.Context, q master.Querier, stay master.Stay) (time.Time, error) {
	if stay.CheckedOut != nil {
		return *stay.CheckedOut, nil
	}
	lines, err := master.History(ctx, q, master.HistoryFilter{Property: stay.Property, Stay: stay.ID}, master.Page[master.HistoryLine]{})
	if err != nil {
		return time.Time{}, fmt.Errorf("read when stay %s was cancelled: %w", stay.ID, err)
	}
	for _, line := range lines {
		if line.Action == master.ActionCancelled {
			return line.At, nil
		}
	}
	return time.Time{}, nil
}
