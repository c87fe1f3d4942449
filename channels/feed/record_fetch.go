package feed

import (
	"context"
	"encoding/json"
	"errors"
	"time"

	"github.com/jackc/pgx/v5"

	"nightbook/channels"
	"nightbook/master"
	"nightbook/reconcile"
)

// recordFetch records that the site is given a draft. It fails with errFetchRaced if the
// feed's state has changed since the draft was read, and refuses a link that has been replaced.
func recordFetch(ctx context.Context, tx pgx.Tx, c channels.Connection, d draft, tokenHash []byte, withoutPoll bool) error {
	if err := pollSoonAfterFetch(ctx, tx, d, withoutPoll); err != nil {
		return err
	}
	var stored []byte // Nil unless the nights differ.
	if !d.nights.Equal(d.state.given.From(d.view.Tonight())) {
		var err error
		stored, err = keepFetch(ctx, tx, c, d.state.memory, Fetch{At: d.view.Now, Nights: d.nights, WithoutPoll: withoutPoll}, d.view)
		if err != nil {
			return err
		}
	}
	var hasOpenCase bool
	err := tx.QueryRow(ctx, `
		UPDATE feeds t SET given = $3, given_at = $4, given_version = $5, given_until = $6, fetched_at = $7,
			memory = coalesce($8, memory), revision = revision + ($8 IS NOT NULL)::int,
			settled_version = CASE WHEN $8 IS NULL THEN settled_version END
		WHERE connection_id = $1 AND revision = $2 AND token_hash = $9 RETURNING `+master.HasOpenCaseSQL,
		c.ID, d.state.revision, d.nights, d.stamp, d.view.Property.Version, d.view.StableUntil(), d.view.Now, stored, tokenHash).Scan(&hasOpenCase)
	if hasOpenCase {
		return c.Witness(tx).Fetched(ctx, d.view.Now, d.view.Tonight(), d.nights)
	}
	if !errors.Is(err, pgx.ErrNoRows) {
		return err
	}
	if err := tx.QueryRow(ctx, `SELECT FROM feeds WHERE token_hash = $1`, tokenHash).Scan(); err != nil {
		return orMissing(err)
	}
	return errFetchRaced
}

// keepFetch saves a fetch that gave different nights, and returns the memory that includes it, as JSON.
func keepFetch(ctx context.Context, tx pgx.Tx, c channels.Connection, memory reconcile.Memory, f Fetch, view *master.View) ([]byte, error) {
	ticket, err := channels.LastTicket(ctx, tx, c.ID)
	if err != nil {
		return nil, err
	}
	_, err = tx.Exec(ctx, `INSERT INTO fetches (connection_id, id, property_id, at, nights, blind) VALUES ($1, $2, $3, $4, $5, $6)`,
		c.ID, master.NewID[Fetch](), c.Property, f.At, f.Nights, f.WithoutPoll)
	if err != nil {
		return nil, err
	}
	return json.Marshal(memory.RecordFetch(reconcile.Fetch{
		Now: f.At, Tonight: view.Tonight(), Nights: f.Nights, KeptEmpty: view.KeptEmptyFor(c.ID),
		Ticket: reconcile.Ticket(ticket), WithoutPoll: f.WithoutPoll,
	}))
}

// pollSoonAfterFetch brings the next poll forward where waiting would blur an echo with a sale.
func pollSoonAfterFetch(ctx context.Context, tx pgx.Tx, d draft, withoutPoll bool) error {
	if withoutPoll { // The sooner the site is read, the fewer of its closures are suspect.
		return channels.PollBy(ctx, tx, d.connection, d.view.Now)
	}
	// An echo's delay tells it from a sale, and from a missing entry's return.
	if d.state.memory.TimesEchoOf(d.newNights()) {
		return channels.PollBy(ctx, tx, d.connection, d.view.Now.Add(reconcile.FirstLagPoll))
	}
	// Until an echo is seen to go, a sale on its nights passes for it.
	if d.state.memory.Echoed().Overlaps(d.state.given.Minus(d.nights)) {
		return channels.PollBy(ctx, tx, d.connection, d.view.Now.Add(time.Minute))
	}
	return nil
}
