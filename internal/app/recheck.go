package app

import (
	"context"
	"slices"
	"sync"
	"time"

	"nightbook/channels"
	"nightbook/master"
)

// recheckPatience is how long a guest waits while we look at the sites.
const recheckPatience = 3 * time.Second

// recheck polls, side by side, the feeds of the room and of those linked to it that
// have not been read lately, and a hub that is stale. It returns all the room's sources,
// and those that it could not read. A room that is not the property's has none.
// Call it outside any transaction.
func (a *App) recheck(ctx context.Context, property master.PropertyID, room master.RoomID) (all, unread []channels.Source, err error) {
	sources, err := a.sources(ctx, a.pool, room)
	if err != nil {
		return nil, nil, err
	}
	all = slices.DeleteFunc(sources[room], func(s channels.Source) bool { return s.Property != property })
	failed := make([]bool, len(all))
	var wg sync.WaitGroup
	for i, s := range all {
		if s.Due {
			wg.Go(func() { failed[i] = !a.glance(ctx, s.Connection) })
		}
	}
	wg.Wait()
	for i, s := range all {
		if failed[i] {
			unread = append(unread, s)
		}
	}
	return all, unread, nil
}

// glance reports whether the connection could be read whole while a guest waits.
func (a *App) glance(ctx context.Context, c channels.Connection) bool {
	// Callers share the poll, so it must outlive whichever of them began it.
	read, _, _ := a.rechecks.Do(c.ID.String(), func() (any, error) {
		return a.poller(c).PollWithin(context.WithoutCancel(ctx), c, recheckPatience), nil
	})
	whole, _ := read.(bool)
	return whole
}

// sources is [channels.Sources] without the hubs that carry none of a room's beds.
func (a *App) sources(ctx context.Context, q master.Querier, rooms ...master.RoomID) (map[master.RoomID][]channels.Source, error) {
	all, err := channels.Sources(ctx, q, rooms, a.recheckAfter)
	if err != nil {
		return nil, err
	}
	isHub := func(s channels.Source) bool { return s.Room.IsZero() }
	routes := map[master.PropertyID]channels.Routes{}
	for room, sources := range all {
		if !slices.ContainsFunc(sources, isHub) {
			continue
		}
		property := sources[0].Property
		if _, known := routes[property]; !known {
			if routes[property], err = a.drivers.Routes(ctx, q, property); err != nil {
				return nil, err
			}
		}
		reaching := routes[property].SellingBedsOf(room)
		all[room] = slices.DeleteFunc(sources, func(s channels.Source) bool {
			return isHub(s) && !slices.ContainsFunc(reaching, func(r channels.Route) bool { return r.ID == s.ID })
		})
	}
	return all, nil
}
