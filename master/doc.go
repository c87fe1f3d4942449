// Package master is the master calendar: properties, rooms, nights, stays and
// cases. It is the only writer of those tables.
//
// Reads are functions of a [Querier]. Writes are methods of an [Editor], which
// [Lock] returns once the caller's transaction holds the property's row. That
// one lock orders all writers of a property, so its version rises in commit
// order.
//
// A direct claim takes its nights with one conditional UPDATE, backed by a
// CHECK constraint. A stay that a site has already sold cannot be refused: it
// takes what is free and is overflow on the rest, which opens a [Case]; [Sale] has the two exceptions.
package master

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"
)

// HorizonDays is how far ahead nights are for sale.
const HorizonDays = 730

// Querier is a pool, a connection or a transaction.
type Querier interface {
	Query(ctx context.Context, sql string, args ...any) (pgx.Rows, error)
	QueryRow(ctx context.Context, sql string, args ...any) pgx.Row
	SendBatch(ctx context.Context, batch *pgx.Batch) pgx.BatchResults
}

// Now returns the time by the database's clock, which judges every expiry.
func Now(ctx context.Context, q Querier) (time.Time, error) {
	var now time.Time
	err := q.QueryRow(ctx, `SELECT nightbook_now()`).Scan(&now)
	return now, err
}
