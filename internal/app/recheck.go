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

// recheck polls, side by side, the feeds of the room and of those linked to it
// that have not been read lately. It returns the sites that it could not read.
// Call it outside any transaction.
func (a *App) recheck(ctx context.Context, room master.Room) ([]string, error) {
	connections, err := channels.Unread(ctx, a.pool, room.Property, a.recheckAfter)
	if err != nil || len(connections) == 0 {
		return nil, err
	}
	linked, err := master.LinkedRooms(ctx, a.pool, room)
	if err != nil {
		return nil, err
	}
	connections = slices.DeleteFunc(connections, func(c channels.Connection) bool { return !slices.Contains(linked, c.Room) })
	unread := make([]string, len(connections))
	var wg sync.WaitGroup
	for i, c := range connections {
		wg.Go(func() {
			// Callers share the poll, so it must outlive whichever of them began it.
			read, _, _ := a.rechecks.Do(c.ID.String(), func() (any, error) {
				return a.feeds.Glance(context.WithoutCancel(ctx), c, recheckPatience), nil
			})
			if ok, _ := read.(bool); !ok {
				unread[i] = c.Site
			}
		})
	}
	wg.Wait()
	slices.Sort(unread)
	return slices.DeleteFunc(slices.Compact(unread), func(site string) bool { return site == "" }), nil
}

// recheckRoom is recheck for a room that is named by id. One that is not the
// property's is left for the claim itself to refuse.
func (a *App) recheckRoom(ctx context.Context, property master.PropertyID, id master.RoomID) error {
	room, err := master.GetRoom(ctx, a.pool, id)
	if master.CodeOf(err) == master.NotFound || err == nil && room.Property != property {
		return nil
	}
	if err == nil {
		_, err = a.recheck(ctx, room)
	}
	return err
}
