package app

import (
	"context"
	"errors"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"nightbook/internal/infra/postgres"
	"nightbook/master"
	"nightbook/master/refusal"
)

const (
	deadlockDetected = "40P01"
	maxWriteAttempts = 3
)

// db returns what to read from: the request's transaction, if it has begun.
func (a *App) db(ctx context.Context) master.Querier {
	if k := keyedIn(ctx); k != nil && k.tx != nil {
		return k.tx
	}
	return a.pool
}

// write runs f all or nothing: in a transaction, or within a keyed request's.
// The pool refuses the context that f is given, so nothing that f calls can work beside
// the transaction, or wait for a second connection while it holds one.
func write[T any](ctx context.Context, a *App, f func(context.Context, pgx.Tx) (T, error)) (T, error) {
	var result T
	var db interface {
		Begin(ctx context.Context) (pgx.Tx, error)
	} = a.pool
	if k := keyedIn(ctx); k != nil {
		if err := k.begin(ctx, a.pool); err != nil {
			return result, err
		}
		db = k.tx
	}
	// Calendar writes lock in one order. A connection's own rows are also written by
	// its sender, so the rare loser of a deadlock there simply goes again.
	for attempt := 1; ; attempt++ {
		err := pgx.BeginFunc(ctx, db, func(tx pgx.Tx) (err error) {
			result, err = f(postgres.InTransaction(ctx), tx)
			return err
		})
		if pgErr, ok := errors.AsType[*pgconn.PgError](err); !ok || pgErr.Code != deadlockDetected || attempt == maxWriteAttempts {
			return result, err
		}
	}
}

// writersPerProperty is how many requests may hold or await one property's lock.
// The rest wait without a database connection, so that one busy property cannot
// take them all.
const writersPerProperty = 3

// edit runs f with the property locked.
func edit[T any](ctx context.Context, a *App, actor string, property master.PropertyID,
	f func(context.Context, pgx.Tx, *master.Editor) (T, error),
) (result T, err error) {
	locked := func() error {
		result, err = write(ctx, a, func(ctx context.Context, tx pgx.Tx) (T, error) {
			e, err := master.Lock(ctx, tx, property, actor)
			if err != nil {
				return result, err
			}
			return f(ctx, tx, e)
		})
		return err
	}
	// A keyed request that has written already may hold the very lock that the other writers await.
	if k := keyedIn(ctx); k != nil && k.tx != nil {
		err = locked()
	} else {
		err = a.writers.Do(ctx, property, locked)
	}
	return result, err
}

// inTransaction is [write] for an f that has no result.
func (a *App) inTransaction(ctx context.Context, f func(context.Context, pgx.Tx) error) error {
	_, err := write(ctx, a, func(ctx context.Context, tx pgx.Tx) (struct{}, error) { return struct{}{}, f(ctx, tx) })
	return err
}

// withLock is [edit] for an f that has no result.
func (a *App) withLock(ctx context.Context, actor string, property master.PropertyID, f func(context.Context, pgx.Tx, *master.Editor) error) error {
	_, err := edit(ctx, a, actor, property, func(ctx context.Context, tx pgx.Tx, e *master.Editor) (struct{}, error) {
		return struct{}{}, f(ctx, tx, e)
	})
	return err
}

// inSnapshot runs f in a read-only transaction that sees one moment.
func (a *App) inSnapshot(ctx context.Context, f func(context.Context, pgx.Tx) error) error {
	options := pgx.TxOptions{IsoLevel: pgx.RepeatableRead, AccessMode: pgx.ReadOnly}
	return pgx.BeginTxFunc(ctx, a.pool, options, func(tx pgx.Tx) error { return f(postgres.InTransaction(ctx), tx) })
}

// unlessGone drops the error of background work whose object has just been deleted.
func unlessGone(err error) error {
	if refusal.CodeOf(err) == refusal.NotFound {
		return nil
	}
	return err
}
