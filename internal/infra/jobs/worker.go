package jobs

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/robfig/cron/v3"

	"nightbook/internal/infra/queue"
)

const (
	// A lease outlasts the timeout by this, for the run to wind up and be recorded.
	leaseMargin   = 15 * time.Second
	recordTimeout = 5 * time.Second

	firstRetryWait = 10 * time.Second
	maxRetryWait   = 5 * time.Minute
)

// worker runs one job for one daemon. It is not safe for concurrent use.
type worker struct {
	Job
	schedule cron.Schedule
	pool     *pgxpool.Pool
	log      *slog.Logger

	registered bool
	cutOff     bool // The last check could not use the database.
}

// lease is the right to make one run.
type lease struct {
	run      int64
	failures int
	takenAt  time.Time
}

// check runs the job if it is due. It reports an outage once, not every second.
func (w *worker) check(ctx context.Context) {
	_, err := w.runIfDue(ctx)
	if err != nil && !w.cutOff && ctx.Err() == nil {
		w.log.Warn("job is waiting for the database", "error", err)
	}
	w.cutOff = err != nil
}

// runIfDue returns the job's own failure, which it has logged, apart from any
// error in keeping its books.
func (w *worker) runIfDue(ctx context.Context) (failure, err error) {
	held, err := w.claim(ctx)
	if errors.Is(err, pgx.ErrNoRows) {
		return nil, nil
	}
	if err != nil {
		return nil, fmt.Errorf("see whether it is due: %w", err)
	}
	failure = w.call(ctx)
	if err := w.record(ctx, held, failure); err != nil {
		return failure, fmt.Errorf("record its run: %w", err)
	}
	return failure, nil
}

// claim returns pgx.ErrNoRows unless the job is due and nobody is running it.
func (w *worker) claim(ctx context.Context) (held lease, err error) {
	if !w.registered {
		_, err := w.pool.Exec(ctx, `
			INSERT INTO jobs (name, schedule, due_at) VALUES ($1, $2, nightbook_now())
			ON CONFLICT (name) DO UPDATE SET schedule = excluded.schedule, due_at = excluded.due_at
			WHERE jobs.schedule <> excluded.schedule`,
			w.Name, w.Schedule)
		if err != nil {
			return lease{}, err
		}
		w.registered = true
	}
	err = w.pool.QueryRow(ctx, `
		UPDATE jobs SET run = run + 1, leased_until = nightbook_now() + $2
		WHERE name = $1 AND due_at <= nightbook_now()
		  AND (leased_until IS NULL OR leased_until <= nightbook_now())
		RETURNING run, failures, nightbook_now()`,
		w.Name, w.Timeout+leaseMargin).Scan(&held.run, &held.failures, &held.takenAt)
	return held, err
}

func (w *worker) call(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, w.Timeout)
	defer cancel()
	return queue.Recover(func() error { return w.Run(ctx) })
}

// record gives up the lease and sets the next due time, even during shutdown.
// It changes nothing if another run has begun since.
func (w *worker) record(ctx context.Context, held lease, failure error) error {
	interrupted := ctx.Err() != nil
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), recordTimeout)
	defer cancel()

	// From the run's start, so that a time that passed during it is not skipped.
	next := w.schedule.Next(held.takenAt.UTC())
	var err error
	switch {
	case failure == nil:
		_, err = w.pool.Exec(ctx, `
			UPDATE jobs SET leased_until = NULL, due_at = $3, failures = 0, succeeded_at = nightbook_now()
			WHERE name = $1 AND run = $2`,
			w.Name, held.run, next)
	case interrupted: // Still due, for whichever daemon looks next.
		_, err = w.pool.Exec(ctx, `UPDATE jobs SET leased_until = NULL WHERE name = $1 AND run = $2`, w.Name, held.run)
	default:
		w.log.Error("job failed and will be tried again", "failures", held.failures+1, "error", failure)
		_, err = w.pool.Exec(ctx, `
			UPDATE jobs SET leased_until = NULL, due_at = least($3, nightbook_now() + $4), failures = failures + 1
			WHERE name = $1 AND run = $2`,
			w.Name, held.run, next, queue.Backoff(firstRetryWait, maxRetryWait, held.failures))
	}
	return err
}
