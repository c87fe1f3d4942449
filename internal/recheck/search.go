package recheck

import (
	"context"
	"math"

	"nightbook/channels"
	"nightbook/master"
	"nightbook/master/night"
)

// refusedToApps returns, for each room, those of the nights that [Service.BeforeSelling]
// would refuse a booking app if every site answered as it last did. It reads no site.
func (r *Service) refusedToApps(ctx context.Context, q master.Querier, nights night.Set, rooms ...master.RoomID) (map[master.RoomID]night.Set, error) {
	byRoom, err := r.sources(ctx, q, rooms...)
	if err != nil {
		return nil, err
	}
	var all []channels.Source
	for _, sources := range byRoom {
		all = append(all, sources...)
	}
	unseen, err := r.unseenNights(ctx, q, all, nights)
	if err != nil {
		return nil, err
	}
	refused := map[master.RoomID]night.Set{}
	for room, sources := range byRoom {
		for _, s := range sources {
			refused[room] = refused[room].Union(unseen[s.ID])
			if s.Health.Failing() && (s.Stale || s.Due && s.RefuseUnchecked) {
				refused[room] = nights
			}
		}
	}
	return refused, nil
}

// NightsForApp shows nothing available on the nights that a booking app would be refused.
func (r *Service) NightsForApp(ctx context.Context, q master.Querier, view *master.View, dates night.Range) ([]master.NightState, error) {
	refused, err := r.refusedToApps(ctx, q, night.SetOf(dates), view.Room.ID)
	if err != nil {
		return nil, err
	}
	states := view.Nights()
	for i, state := range states {
		if refused[view.Room.ID].Contains(state.Night) || state.Price == 0 || view.Property.KeptFromApps {
			states[i].Available = 0
		}
	}
	return states, nil
}

// SearchForApp leaves out the rooms that a booking app would be refused. The offset
// counts only the rooms that are left, so it reads from the start, in batches that double.
func (r *Service) SearchForApp(ctx context.Context, q master.Querier, s master.Search) ([]master.Match, error) {
	skip, end := s.Offset, s.Offset+s.Limit
	if s.Limit == 0 {
		end = math.MaxInt32
	}
	s.ForApp = true
	var kept []master.Match
	for s.Offset, s.Limit = 0, min(end, math.MaxInt32); len(kept) < end; s.Offset, s.Limit = s.Offset+s.Limit, 2*s.Limit {
		found, err := master.FindRooms(ctx, q, s)
		if err != nil {
			return nil, err
		}
		rooms := make([]master.RoomID, len(found))
		for i, m := range found {
			rooms[i] = m.Room.ID
		}
		refused, err := r.refusedToApps(ctx, q, night.SetOf(s.Dates), rooms...)
		if err != nil {
			return nil, err
		}
		for _, m := range found {
			if refused[m.Room.ID].Empty() && !m.Unpriced {
				kept = append(kept, m)
			}
		}
		if len(found) < s.Limit {
			break
		}
	}
	return kept[min(skip, len(kept)):min(end, len(kept))], nil
}
