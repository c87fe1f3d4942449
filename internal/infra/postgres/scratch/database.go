package scratch

import (
	"context"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"
)

// settableClock has a schema of its own, so that public holds just what it
// does in production.
const settableClock = `
	CREATE SCHEMA scratch;
	CREATE TABLE scratch.clock AS SELECT NULL::timestamptz AS stopped_at;
	CREATE OR REPLACE FUNCTION nightbook_now() RETURNS timestamptz
		LANGUAGE sql STABLE PARALLEL SAFE
		AS 'SELECT coalesce(stopped_at, statement_timestamp()) FROM scratch.clock'`

// Database is one database of a Cluster.
type Database struct {
	Pool *pgxpool.Pool
	URL  string

	name  string
	admin *pgxpool.Pool
}

// ReplaceClock makes nightbook_now() settable, in a database that has just got its schema.
func (d *Database) ReplaceClock(ctx context.Context) error {
	if _, err := d.Pool.Exec(ctx, settableClock); err != nil {
		return fmt.Errorf("replace the clock: %w", err)
	}
	return nil
}

// SetNow stops nightbook_now() at the given instant, for every connection.
func (d *Database) SetNow(ctx context.Context, now time.Time) error { return d.setClock(ctx, &now) }

// Travel runs f, which may set the clock, and if it succeeds puts the clock back:
// following real time if it was, and otherwise stopped where it stood.
func (d *Database) Travel(ctx context.Context, f func() error) error {
	var stoppedAt *time.Time
	if err := d.Pool.QueryRow(ctx, `SELECT stopped_at FROM scratch.clock`).Scan(&stoppedAt); err != nil {
		return fmt.Errorf("read the clock: %w", err)
	}
	if err := f(); err != nil {
		return err
	}
	return d.setClock(ctx, stoppedAt)
}

func (d *Database) setClock(ctx context.Context, stoppedAt *time.Time) error {
	if _, err := d.Pool.Exec(ctx, `UPDATE scratch.clock SET stopped_at = $1`, stoppedAt); err != nil {
		return fmt.Errorf("set the clock: %w", err)
	}
	return nil
}

// Drop deletes the database and ends its sessions. It waits for connections
// taken from Pool to be released, until ctx ends.
func (d *Database) Drop(ctx context.Context) error {
	closed := make(chan struct{})
	go func() {
		d.Pool.Close()
		close(closed)
	}()
	if _, err := d.admin.Exec(ctx, "DROP DATABASE IF EXISTS "+d.name+" WITH (FORCE)"); err != nil {
		return fmt.Errorf("drop a scratch database: %w", err)
	}
	select {
	case <-closed:
		return nil
	case <-ctx.Done():
		return fmt.Errorf("a transaction or a result was left open: %w", ctx.Err())
	}
}
