// Package recheck reads a room's sites again just before its nights are sold, and decides
// what to do about those that cannot be read: warn a person, and refuse a booking app.
package recheck

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"
	"golang.org/x/sync/singleflight"

	"nightbook/channels"
	"nightbook/channels/feed"
	"nightbook/master"
)

// patience is how long a guest waits while we look at the sites.
const patience = 3 * time.Second

// Service rechecks rooms. It is safe for concurrent use.
type Service struct {
	Pool    *pgxpool.Pool
	Drivers channels.Registry
	Feeds   *feed.Service
	After   time.Duration // How long a poll counts as fresh.

	polls singleflight.Group
}

// Poll reads, side by side, the feeds of the room and of those linked to it that
// have not been read lately, and a hub that is stale. It returns all the room's sources,
// and those that it could not read. A room that is not the property's has none.
// Call it outside any transaction.
func (r *Service) Poll(ctx context.Context, property master.PropertyID, room master.RoomID) (all, unread []channels.Source, err error) {
	sources, err := r.sources(ctx, r.Pool, room)
	if err != nil {
		return nil, nil, err
	}
	all = slices.DeleteFunc(sources[room], func(s channels.Source) bool { return s.Property != property })
	failed := make([]bool, len(all))
	var wg sync.WaitGroup
	for i, s := range all {
		if s.Due {
			wg.Go(func() { failed[i] = !r.poll(ctx, s.Connection) })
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

// poll reports whether the connection could be read whole while a guest waits.
func (r *Service) poll(ctx context.Context, c channels.Connection) bool {
	poller, _ := channels.DriverAs[channels.Poller](r.Drivers, c.Kind)
	// Callers share the poll, so it must outlive whichever of them began it.
	read, _, _ := r.polls.Do(c.ID.String(), func() (any, error) {
		return poller.PollWithin(context.WithoutCancel(ctx), c, patience), nil
	})
	whole, _ := read.(bool)
	return whole
}

// sources is [channels.Sources] without the hubs that carry none of a room's beds.
func (r *Service) sources(ctx context.Context, q master.Querier, rooms ...master.RoomID) (map[master.RoomID][]channels.Source, error) {
	all, err := channels.Sources(ctx, q, rooms, r.After)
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
			if routes[property], err = r.Drivers.Routes(ctx, q, property); err != nil {
				return nil, err
			}
		}
		reaching := routes[property].SellingBedsOf(room)
		all[room] = slices.DeleteFunc(sources, func(s channels.Source) bool {
			return isHub(s) && !slices.ContainsFunc(reaching, func(route channels.Route) bool { return route.ID == s.ID })
		})
	}
	return all, nil
}
