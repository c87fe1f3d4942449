// Package prune deletes the records that have served their purpose, so that the
// database levels off. It touches nothing that takes a night, and no case or ledger.
package prune

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5/pgtype"
	"github.com/jackc/pgx/v5/pgxpool"
)

const day = 24 * time.Hour

// rule deletes a table's rows, named t, that meet a condition. In it, cutoff is now less life.
type rule struct {
	table     string
	life      time.Duration
	condition string
}

const noOpenCase = ` AND NOT EXISTS (SELECT FROM clashes c WHERE c.property_id = t.property_id AND c.closed_at IS NULL)`

var hourly = []rule{
	{"idempotency_keys", 2 * day, `created_at < cutoff`},
	{"host_budgets", day, `greatest(routine_at, urgent_at) < cutoff`},
}

var nightly = []rule{
	{"fetches", 90 * day, `at < cutoff` + noOpenCase},
	{"tasks", 90 * day, `ended_at < cutoff`},
	{"partner_nights", 7 * day, `night < cutoff`},
	// A line explains its nights until they have passed, and is an event until every subscriber has had it.
	{"history", 180 * day, `at < cutoff AND coalesce(upper(nights) < cutoff, true)` + noOpenCase + ` AND NOT EXISTS (
		SELECT FROM cursors c WHERE c.property_id = t.property_id AND c.stream = 'stays' AND c.acked < t.version)`},
	// Holds that never became bookings.
	{"stays", 180 * day, `state IN ('released', 'lapsed', 'displaced') AND check_out < cutoff
		AND NOT EXISTS (SELECT FROM history h WHERE h.property_id = t.property_id AND h.stay_id = t.id)
		AND NOT EXISTS (SELECT FROM offers WHERE hold_id = t.id) AND NOT EXISTS (SELECT FROM stay_facts WHERE stay_id = t.id)`},
	// A connection's latest alert of a kind may be a dismissed one, which keeps it from being raised again.
	{"alerts", 90 * day, `closed_at < cutoff AND (NOT EXISTS (SELECT FROM connections WHERE id = t.seller_id)
		OR EXISTS (SELECT FROM alerts a WHERE (a.seller_id, a.kind) = (t.seller_id, t.kind) AND a.id > t.id))`},
}

// Hourly deletes what is kept for days.
func Hourly(ctx context.Context, pool *pgxpool.Pool) error {
	return sweep(ctx, pool, hourly)
}

// Nightly deletes what is kept for months. Saved polls can name guests, so they
// are kept no longer than guests' details are.
func Nightly(ctx context.Context, pool *pgxpool.Pool, guestRetention time.Duration) error {
	polls := rule{"polls", min(90*day, guestRetention), `at < cutoff` + noOpenCase}
	return sweep(ctx, pool, append([]rule{polls}, nightly...))
}

// batchPages is how much of a table one statement reads: 2 MB.
const batchPages = 256

func sweep(ctx context.Context, pool *pgxpool.Pool, rules []rule) (err error) {
	for _, r := range rules {
		if failed := r.apply(ctx, pool); failed != nil {
			err = errors.Join(err, fmt.Errorf("prune %s: %w", r.table, failed))
		}
	}
	return err
}

// apply walks the table in the order in which it is stored. So it needs no index, each
// transaction is short, and it waits for no writer.
func (r rule) apply(ctx context.Context, pool *pgxpool.Pool) error {
	var pages uint32
	err := pool.QueryRow(ctx, `SELECT pg_relation_size($1::text) / current_setting('block_size')::int`, r.table).Scan(&pages)
	for page := uint32(0); page < pages && err == nil; page += batchPages {
		_, err = pool.Exec(ctx, `
			DELETE FROM `+r.table+` WHERE ctid = ANY(ARRAY(
				SELECT t.ctid FROM `+r.table+` t, (SELECT nightbook_now() - $3::interval AS cutoff) clock
				WHERE t.ctid >= $1 AND t.ctid < $2 AND `+r.condition+` FOR UPDATE OF t SKIP LOCKED))`,
			pgtype.TID{BlockNumber: page, Valid: true}, pgtype.TID{BlockNumber: page + batchPages, Valid: true}, r.life)
	}
	return err
}
