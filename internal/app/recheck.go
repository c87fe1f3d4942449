package app

import (
	"context"
	"slices"
	"strings"
	"sync"
	"time"

	"nightbook/channels"
	"nightbook/master"
)

// recheckPatience is how long a guest waits while we look at the sites.
const recheckPatience = 3 * time.Second

// lookBeforeSelling is recheck for a claim, which it refuses during a pause, or if a
// site could not be read and the room's property has chosen so.
func (a *App) lookBeforeSelling(ctx context.Context, property master.PropertyID, room master.RoomID) ([]string, error) {
	if err := a.refuseIfPaused(ctx); err != nil {
		return nil, err
	}
	unchecked, err := a.recheck(ctx, property, room)
	if err != nil || len(unchecked) == 0 {
		return nil, err
	}
	p, err := master.GetProperty(ctx, a.pool, property)
	if err != nil || !p.RefuseUnchecked {
		return unchecked, err
	}
	for i, site := range unchecked {
		if profile, known := a.Sites().Get(site); known {
			unchecked[i] = profile.Name
		}
	}
	return nil, master.Refuse(master.Unchecked, "%s could not be read just now, and this property does not sell without looking; try again shortly",
		strings.Join(unchecked, ", "))
}

// recheck polls, side by side, the feeds of the room and of those linked to it
// that have not been read lately. It returns the sites that it could not read. A
// room that is not the property's has none. Call it outside any transaction.
func (a *App) recheck(ctx context.Context, property master.PropertyID, room master.RoomID) ([]string, error) {
	connections, err := channels.Unread(ctx, a.pool, property, room, a.recheckAfter)
	if err != nil {
		return nil, err
	}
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
