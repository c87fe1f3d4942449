package feed

import (
	"context"

	"github.com/jackc/pgx/v5"

	"nightbook/channels"
	"nightbook/master"
	"nightbook/master/night"
)

// Closures is what a site should have closed, and what it has been told to.
type Closures struct {
	Due   night.Set // The view's nights that its feed would list now.
	Given night.Set // From tonight on, in the view or not.
	Own   night.Set // What the site has closed itself.
}

// ReadClosures returns a connection's closures in a view of its room.
func ReadClosures(ctx context.Context, q master.Querier, view *master.View, id master.ConnectionID) (Closures, error) {
	st, err := scanState(q.QueryRow(ctx, selectState, id))
	if err != nil {
		return Closures{}, err
	}
	due, err := closedFor(ctx, q, view, id, st.memory)
	if err != nil {
		return Closures{}, err
	}
	own := st.memory.Status(view.Tonight()).Held
	for _, stay := range view.Stays() {
		if stay.Connection == id {
			own = own.Union(stay.Nights)
		}
	}
	return Closures{due, st.given.From(view.Tonight()), own}, nil
}

// RecordManualChange records that a person has closed some nights on the site and reopened
// others, as if the site had fetched that change. The site is not read first, since
// it would already show the closure, and that would be taken for a sale.
func RecordManualChange(ctx context.Context, tx pgx.Tx, e *master.Editor, c channels.Connection, closed, reopened night.Set) error {
	st, err := lockState(ctx, tx, c.ID)
	if err != nil {
		return err
	}
	tonight := e.Property().Tonight(e.Now())
	f := Fetch{
		At: e.Now(), Nights: st.given.Union(closed).Minus(reopened).From(tonight),
		WithoutPoll: c.Health.NextPoll != nil && (c.Health.LastSuccess == nil || c.Health.Failures > 0),
	}
	view, err := master.ReadView(ctx, tx, c.Property, c.Room, f.Nights)
	if err != nil {
		return err
	}
	stored, err := keepFetch(ctx, tx, c, st.memory, f, view)
	if err != nil {
		return err
	}
	_, err = tx.Exec(ctx, `
		UPDATE feeds SET given = $2, given_at = $3, fetched_at = $3, memory = $4, revision = revision + 1, settled_version = NULL
		WHERE connection_id = $1`, c.ID, f.Nights, f.At, stored)
	return err
}
