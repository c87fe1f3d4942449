// Package jobs runs periodic work once across all daemons. Due times are kept
// in the database and judged by its clock, so a run missed while every daemon
// was down happens at the next start.
package jobs

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/robfig/cron/v3"
)

const (
	defaultTimeout = time.Minute
	checkEvery     = time.Second
)

// Job is a piece of periodic work. It is due at once when it is new or its
// schedule has changed.
type Job struct {
	// Name identifies the job across daemons and restarts.
	Name string
	// Schedule is five cron fields in UTC, a name such as @daily, or @every
	// with a duration of a second or more.
	Schedule string
	// Timeout ends the context of a run; zero is one minute. It is also about
	// how long the job waits after its daemon is killed in the middle of one.
	Timeout time.Duration
	// Run must be safe to repeat: a run that fails, panics or is cut short is
	// tried again.
	Run func(ctx context.Context) error
}

// Run runs the jobs as they fall due, side by side, until ctx ends and those
// in progress have returned. It outlasts failures, the database's included, and
// returns an error only for a job that is declared wrongly.
func Run(ctx context.Context, pool *pgxpool.Pool, log *slog.Logger, jobs ...Job) error {
	workers, err := newWorkers(pool, log, jobs)
	if err != nil {
		return err
	}
	scheduler := cron.New(cron.WithLocation(time.UTC), cron.WithLogger(cron.DiscardLogger))
	var firstChecks sync.WaitGroup
	for _, w := range workers {
		// Cron remembers nothing, so it only prompts a look at the database.
		// The worker recovers panics itself: one that reached this wrapper
		// would leave the job marked as running for ever.
		check := cron.SkipIfStillRunning(cron.DiscardLogger)(cron.FuncJob(func() { w.check(ctx) }))
		scheduler.Schedule(cron.Every(checkEvery), check)
		firstChecks.Go(check.Run)
	}
	scheduler.Start()
	<-ctx.Done()
	<-scheduler.Stop().Done()
	firstChecks.Wait()
	return nil
}

// RunDue runs each job that is due now, in the order given, and returns their
// failures. With a clock that can be set, it lets a test pass days without waiting.
func RunDue(ctx context.Context, pool *pgxpool.Pool, log *slog.Logger, jobs ...Job) error {
	workers, err := newWorkers(pool, log, jobs)
	if err != nil {
		return err
	}
	var errs []error
	for _, w := range workers {
		failure, err := w.runIfDue(ctx)
		if err := errors.Join(failure, err); err != nil {
			errs = append(errs, fmt.Errorf("job %q: %w", w.Name, err))
		}
	}
	return errors.Join(errs...)
}

// Restart makes every job due, and ends any lease. It is for a restored database,
// whose runs belong to daemons that are gone.
func Restart(ctx context.Context, tx pgx.Tx) error {
	_, err := tx.Exec(ctx, `UPDATE jobs SET due_at = nightbook_now(), leased_until = NULL, run = run + 1`)
	return err
}

func newWorkers(pool *pgxpool.Pool, log *slog.Logger, jobs []Job) ([]*worker, error) {
	var workers []*worker
	named := map[string]bool{}
	for _, job := range jobs {
		if job.Name == "" || named[job.Name] || job.Run == nil || job.Timeout < 0 {
			return nil, fmt.Errorf("job %q needs a name of its own, a function, and a timeout that is not negative", job.Name)
		}
		named[job.Name] = true
		schedule, err := parseSchedule(job.Schedule)
		if err != nil {
			return nil, fmt.Errorf("job %q: schedule %q: %w", job.Name, job.Schedule, err)
		}
		if job.Timeout == 0 {
			job.Timeout = defaultTimeout
		}
		workers = append(workers, &worker{Job: job, schedule: schedule, pool: pool, log: log.With("job", job.Name)})
	}
	return workers, nil
}
