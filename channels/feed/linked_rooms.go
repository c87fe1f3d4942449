package feed

import (
	"context"
	"encoding/json"
	"time"

	"github.com/jackc/pgx/v5"

	"nightbook/channels"
	"nightbook/master"
	"nightbook/reconcile"
)

// innerRoomsTimeout is how long a poll of a whole place waits for its rooms' feeds.
const innerRoomsTimeout = 3 * time.Second

// selectInnerListings selects the connections by which the site of connection $1
// is read for the rooms inside that connection's room, one for each.
const selectInnerListings = `
	SELECT DISTINCT ON (i.room_id) i.id FROM connections c JOIN rooms r ON r.id = c.room_id
	JOIN connections i ON i.property_id = c.property_id AND i.site = c.site AND i.room_id = ANY(r.parts) AND i.room_id <> r.id
	WHERE c.id = $1 AND i.poll_at IS NOT NULL AND i.read_at IS NOT NULL ORDER BY i.room_id, i.id`

// pollInnerRooms polls the same site's listings of the rooms inside a connection's room.
// A sale there is then known before the closure that the site links to it.
func (s *Service) pollInnerRooms(ctx context.Context, id master.ConnectionID) error {
	rows, _ := s.Pool.Query(ctx, selectInnerListings, id)
	ids, err := pgx.CollectRows(rows, pgx.RowTo[master.ConnectionID])
	if err != nil {
		return err
	}
	timeout := innerRoomsTimeout
	if deadline, ok := ctx.Deadline(); ok {
		timeout = min(timeout, time.Until(deadline)/2) // The caller's own poll has yet to be applied.
	}
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	// A listing that is gone, or is not read in time, is too old to account for anything new.
	for _, inner := range ids {
		c, err := channels.Get(ctx, s.Pool, inner)
		if err != nil {
			continue
		}
		s.PollWithin(ctx, c, timeout)
	}
	return nil
}

// readInnerRooms returns what is taken in the rooms inside a connection's room, here and on its site.
func readInnerRooms(ctx context.Context, tx pgx.Tx, view *master.View, c channels.Connection) (reconcile.InnerRooms, error) {
	var in reconcile.InnerRooms
	if len(view.Room.Contains) == 0 {
		return in, nil
	}
	stays, err := view.ComingStays(ctx, tx)
	if err != nil {
		return in, err
	}
	in.TooSoon = view.TooSoonInside()
	for _, stay := range stays {
		in.Preparing = in.Preparing.Union(view.PreparationFor(stay))
		if stay.Connection == c.ID || view.TakesWhole(stay) {
			continue
		}
		in.Taken = in.Taken.Union(stay.Nights).Union(view.PreparationFor(stay))
		if stay.Kind == master.Block {
			continue
		}
		in.Sold = in.Sold.Union(stay.Nights)
		if stay.Source == c.Site {
			in.SoldHere = in.SoldHere.Union(stay.Nights)
		}
	}
	rows, _ := tx.Query(ctx, `
		SELECT f.memory::text, CASE WHEN c.failures = 0 THEN c.read_at ELSE 'epoch' END
		FROM feeds f JOIN connections c ON c.id = f.connection_id WHERE c.id IN (`+selectInnerListings+`) ORDER BY 2 DESC`, c.ID)
	var listings []reconcile.Memory
	var stored []byte
	_, err = pgx.ForEachRow(rows, []any{&stored, &in.AsOf}, func() error {
		listings = append(listings, reconcile.Memory{})
		return json.Unmarshal(stored, &listings[len(listings)-1])
	})
	return in.WithListings(listings, len(view.Room.Parts())), err
}

// refreshOuterRooms decides again the same site's listings of the rooms that contain a connection's
// room. A closure there that only followed this room's stay takes the beds as soon as that stay goes.
func (s *Service) refreshOuterRooms(ctx context.Context, tx pgx.Tx, e *master.Editor, c channels.Connection) error {
	rows, _ := tx.Query(ctx, `
		SELECT a.id FROM connections a JOIN rooms r ON r.id = a.room_id
		WHERE a.property_id = $1 AND a.site = $2 AND $3 = ANY(r.parts) AND r.id <> $3 AND a.read_at IS NOT NULL ORDER BY a.id`, c.Property, c.Site, c.Room)
	ids, err := pgx.CollectRows(rows, pgx.RowTo[master.ConnectionID])
	if err != nil {
		return err
	}
	for _, id := range ids {
		outer, err := channels.Get(ctx, tx, id)
		if err != nil {
			return err
		}
		err = s.redecide(ctx, tx, e, outer, func(m reconcile.Memory, l reconcile.Listing, cal reconcile.Calendar) (reconcile.Plan, error) {
			return m.Refresh(l, cal), nil
		})
		if err != nil {
			return err
		}
	}
	return nil
}
