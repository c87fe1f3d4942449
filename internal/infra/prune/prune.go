// Package prune deletes rows that have served their purpose, so that the database levels
// off. Which rows those are is for each table's owner to say.
package prune

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5/pgtype"
	"github.com/jackc/pgx/v5/pgxpool"
)

// Day is the unit of most lives.
const Day = 24 * time.Hour

// Rule selects the rows of a table to delete.
type Rule struct {
	Table string
	Life  time.Duration
	// Where is an SQL condition on a row t. In it, cutoff is now less Life.
	Where string
}

// batchPages is how much of a table one statement reads: 2 MB.
const batchPages = 256

// Run applies the rules in order. One that fails does not stop the others.
func Run(ctx context.Context, pool *pgxpool.Pool, rules ...Rule) error {
	var failures []error
	for _, r := range rules {
		if err := r.apply(ctx, pool); err != nil {
			failures = append(failures, fmt.Errorf("prune %s: %w", r.Table, err))
		}
	}
	return errors.Join(failures...)
}

// apply walks the table in the order in which it is stored. So it needs no index, each
// transaction is short, and it waits for no writer.
func (r Rule) apply(ctx context.Context, pool *pgxpool.Pool) error {
	var pages uint32
	err := pool.QueryRow(ctx, `SELECT pg_relation_size($1::text) / current_setting('block_size')::int`, r.Table).Scan(&pages)
	if err != nil {
		return err
	}
	for page := uint32(0); page < pages; page += batchPages {
		_, err := pool.Exec(ctx, `
			DELETE FROM `+r.Table+` WHERE ctid = ANY(ARRAY(
				SELECT t.ctid FROM `+r.Table+` t, (SELECT nightbook_now() - $3::interval AS cutoff) clock
				WHERE t.ctid >= $1 AND t.ctid < $2 AND `+r.Where+` FOR UPDATE OF t SKIP LOCKED))`,
			pgtype.TID{BlockNumber: page, Valid: true}, pgtype.TID{BlockNumber: page + batchPages, Valid: true}, r.Life)
		if err != nil {
			return err
		}
	}
	return nil
}
