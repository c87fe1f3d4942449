package recheck

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"sync"

	"nightbook/master"
	"nightbook/master/night"
)

// BeforeSellingRooms is [Service.BeforeSelling] for several rooms, side by side so that the guest waits only once.
func (r *Service) BeforeSellingRooms(ctx context.Context, isApp bool, property master.PropertyID, legs []master.Leg) (Unchecked, error) {
	nights := map[master.RoomID]night.Set{}
	for _, leg := range legs {
		nights[leg.Room] = nights[leg.Room].Union(night.SetOf(leg.Dates))
	}
	found, errs := make([]Unchecked, len(nights)), make([]error, len(nights))
	var wg sync.WaitGroup
	for i, room := range slices.SortedFunc(maps.Keys(nights), master.RoomID.Compare) {
		wg.Go(func() { found[i], errs[i] = r.BeforeSelling(ctx, isApp, property, room, nights[room]) })
	}
	wg.Wait()
	var all Unchecked
	for _, u := range found {
		all.Unread, all.TooFar = append(all.Unread, u.Unread...), append(all.TooFar, u.TooFar...)
	}
	slices.Sort(all.Unread)
	slices.Sort(all.TooFar)
	return Unchecked{Unread: slices.Compact(all.Unread), TooFar: slices.Compact(all.TooFar)}, cmp.Or(errs...)
}
