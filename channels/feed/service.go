// Package feed connects a room to a site by iCalendar: it polls the site's feed
// and publishes one for the site to read. What a feed means is decided in
// package reconcile; this package fetches, stores and applies.
package feed

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"nightbook/channels"
	"nightbook/ical"
	"nightbook/internal/infra/gate"
	"nightbook/master"
	"nightbook/master/night"
	"nightbook/master/refusal"
	"nightbook/reconcile"
)

// Kind is the kind of connection that this package serves.
const Kind channels.Kind = "ical"

// Service polls and publishes feeds. All its state is in the database, but for a cache.
type Service struct {
	Pool      *pgxpool.Pool
	Client    *http.Client
	Vault     channels.Vault
	Budget    channels.Budget
	Sites     *ical.Sites
	Settings  reconcile.Settings
	PollEvery time.Duration
	PublicURL string // The base of our feed links, without a trailing slash.

	bodies        bodyCache
	lookups       gate.Batcher[[]byte, lookup]
	budgetWaiters gate.Gate[master.AccountID]
	composers     gate.Gate[master.ConnectionID]
	deciders      gate.Gate[master.PropertyID]
	composing     gate.Limit[master.AccountID]
}

// state is the part of a feed's row that decisions read and write.
type state struct {
	stored         []byte // The memory as JSON.
	memory         reconcile.Memory
	revision       int64
	ignoreBlocks   bool
	endIsLastNight bool
	meaning        []byte
	given          night.Set
	givenAt        *time.Time // When given last changed; nil before the first fetch.
}

const selectState = `SELECT memory::text, revision, ignore_blocks, end_is_last_night, meaning, given, given_at FROM feeds WHERE connection_id = $1`

func scanState(row pgx.Row) (state, error) {
	var s state
	if err := row.Scan(&s.stored, &s.revision, &s.ignoreBlocks, &s.endIsLastNight, &s.meaning, &s.given, &s.givenAt); err != nil {
		return s, orMissing(err)
	}
	return s, json.Unmarshal(s.stored, &s.memory)
}

// lockState reads a feed's state for a writer, who holds the property's lock.
func lockState(ctx context.Context, tx pgx.Tx, id master.ConnectionID) (state, error) {
	// Writers all lock the connection before its feed.
	if _, err := tx.Exec(ctx, `SELECT FROM connections WHERE id = $1 FOR NO KEY UPDATE`, id); err != nil {
		return state{}, err
	}
	return scanState(tx.QueryRow(ctx, selectState+` FOR NO KEY UPDATE`, id))
}

func orMissing(err error) error {
	if errors.Is(err, pgx.ErrNoRows) {
		return refusal.Missing("connection")
	}
	return err
}

// Window is the nights that feeds speak of: from the one in progress to the horizon.
func Window(now time.Time, zone *time.Location) night.Range {
	return night.Range{From: night.Tonight(now, zone), To: night.At(now, zone).Add(master.HorizonDays)}
}
