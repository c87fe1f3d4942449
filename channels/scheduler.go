package channels

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"math/rand/v2"
	"runtime/debug"
	"slices"
	"sync"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"nightbook/master"
)

const (
	maxPollsInFlight = 128
	idleCheck        = 250 * time.Millisecond
	// routinePatience is how long a worker waits for its host's budget. Past
	// that the poll is put back, so that one busy host cannot hold every worker.
	routinePatience = 2 * time.Second
	maxPutBack      = 15 * time.Second
	leaseLength     = routinePatience + turnLength
)

// Poller reads connections of one kind.
type Poller interface {
	// Poll reads the site once, in a [Turn] of its own. A [*Failure] means that
	// the site was at fault, and that this has been recorded.
	Poll(ctx context.Context, id master.SellerID) error
}

// Scheduler polls connections as they come due. Any number may share a database.
type Scheduler struct {
	Pool    *pgxpool.Pool
	Budget  Budget
	Pollers map[Kind]Poller
	Log     *slog.Logger
}

// Run polls until ctx ends, then waits for the polls in flight to stop.
func (s Scheduler) Run(ctx context.Context) {
	var workers sync.WaitGroup
	defer workers.Wait()
	busy := make(chan struct{}, maxPollsInFlight)
	start := func(due []Connection, patience time.Duration) {
		for _, c := range due {
			busy <- struct{}{}
			workers.Go(func() {
				defer func() { <-busy }()
				s.poll(ctx, c, patience)
			})
		}
	}
	var checkedExtra time.Time
	for failing := false; ctx.Err() == nil; {
		room := cap(busy) - len(busy)
		due, err := s.lease(ctx, room)
		start(due, routinePatience)
		if err == nil && time.Since(checkedExtra) >= extraCheck {
			var extra []Connection
			checkedExtra = time.Now()
			extra, err = s.leaseExtra(ctx, maxExtraInFlight-len(busy))
			start(extra, 0)
		}
		if err != nil && !failing && ctx.Err() == nil {
			s.Log.Error("cannot lease polls; still trying", "error", err)
		}
		failing = err != nil
		pause := idleCheck
		if len(due) == room {
			pause /= 10 // More are waiting for a worker.
		}
		select {
		case <-ctx.Done():
		case <-time.After(pause):
		}
	}
}

// PollDue polls what is due now, one at a time, and returns how many that was.
func (s Scheduler) PollDue(ctx context.Context) (int, error) {
	due, err := s.lease(ctx, maxPollsInFlight)
	for _, c := range due {
		s.poll(ctx, c, routinePatience)
	}
	if err != nil {
		return len(due), err
	}
	extra, err := s.leaseExtra(ctx, maxExtraInFlight)
	for _, c := range extra {
		s.poll(ctx, c, 0)
	}
	return len(due) + len(extra), err
}

func (s Scheduler) kinds() []Kind { return slices.Collect(maps.Keys(s.Pollers)) }

func (s Scheduler) lease(ctx context.Context, limit int) ([]Connection, error) {
	return scanConnections(s.Pool.Query(ctx, `
		WITH due AS MATERIALIZED (
			SELECT id FROM connections WHERE poll_at <= nightbook_now() AND kind = ANY($3)
			ORDER BY poll_at LIMIT $1 FOR NO KEY UPDATE SKIP LOCKED)
		UPDATE connections c SET poll_at = nightbook_now() + $2::interval, leased_at = nightbook_now() FROM due WHERE c.id = due.id
		RETURNING `+connectionColumns, limit, leaseLength, s.kinds()))
}

// poll waits that long for the budget. An extra poll has no patience, and has left
// the ordinary one due as it was.
func (s Scheduler) poll(ctx context.Context, c Connection, patience time.Duration) {
	log := s.Log.With("connection", c.ID, "site", c.Site)
	err := s.Budget.Wait(ctx, c.RemoteHost, Routine, patience)
	if err == nil {
		err = safely(func() error { return s.Pollers[c.Kind].Poll(ctx, c.ID) })
	}
	_, siteAtFault := errors.AsType[*Failure](err)
	switch {
	case err == nil && c.Health.Failures > 0:
		log.Info("connection recovered", "failures", c.Health.Failures)
	case err == nil, master.CodeOf(err) != "": // It has been deleted, or has lost its link.
	case siteAtFault:
		log.Warn("poll failed", "reason", err, "failures", c.Health.Failures+1)
	case patience == 0 && errors.Is(err, ErrOverBudget):
		s.putBackExtra(ctx, c)
	case errors.Is(err, ErrOverBudget):
		s.putBack(ctx, c, rand.N(maxPutBack))
	case ctx.Err() != nil:
		s.putBack(ctx, c, 0)
	default:
		log.Error("poll not applied; it is tried again when its lease ends", "error", err)
	}
}

// safely keeps one malformed answer from stopping the daemon.
func safely(f func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("panic: %v\n%s", cause, debug.Stack())
		}
	}()
	return f()
}

// putBack ends a lease early, unless something else has rescheduled the poll.
func (s Scheduler) putBack(ctx context.Context, c Connection, wait time.Duration) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), time.Second)
	defer cancel()
	_, err := s.Pool.Exec(ctx, `UPDATE connections SET poll_at = nightbook_now() + $3::interval WHERE id = $1 AND poll_at = $2`,
		c.ID, c.Health.NextPoll, wait)
	if err != nil {
		s.Log.Debug("a lease is left to run out", "connection", c.ID, "error", err)
	}
}
