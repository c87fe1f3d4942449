package channels

import (
	"context"
	"errors"
	"log/slog"
	"math/rand/v2"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"nightbook/internal/infra/postgres"
	"nightbook/internal/infra/queue"
	"nightbook/master/refusal"
)

const (
	idleCheck = 250 * time.Millisecond
	// routinePatience is how long a poll waits for its host's budget. It is put back
	// if others took the slots that were free when it was leased.
	routinePatience = 2 * time.Second
	maxPutBack      = 15 * time.Second
	leaseLength     = routinePatience + pollLeaseLength
)

// Scheduler polls connections as they come due. Any number may share a database.
type Scheduler struct {
	Pool    *pgxpool.Pool
	Budget  Budget
	Drivers Registry
	Log     *slog.Logger
}

// Run polls until ctx ends, then waits for the polls in flight to stop.
func (s Scheduler) Run(ctx context.Context) {
	var workers pollWorkers
	var checkedFast time.Time
	lease := func(ctx context.Context, room int) ([]queue.Task, bool, error) {
		var tasks []queue.Task
		add := func(due []leased, patience time.Duration) {
			for _, l := range due {
				tasks = append(tasks, workers.task(l, func() { s.poll(postgres.For(ctx, "polls", postgres.Half), l.Connection, patience) }))
			}
		}
		due, more, err := s.lease(ctx, workers.stalled(), min(room, workers.free()))
		add(due, routinePatience)
		if err != nil || time.Since(checkedFast) < fastPollCheck {
			return tasks, more, err
		}
		checkedFast = time.Now()
		fast, err := s.leaseFast(ctx, workers.stalled(), min(room-len(due), workers.free())-(maxWorkers-maxFastInFlight))
		add(fast, 0)
		return tasks, more, err
	}
	queue.Queue{Lanes: []queue.Lane{{Width: maxPollsInFlight, Lease: lease}}, Every: idleCheck}.Run(ctx, s.Log.With("queue", "polls"))
}

// PollDue polls what is due now, one at a time, and returns how many that was.
func (s Scheduler) PollDue(ctx context.Context) (int, error) {
	due, _, err := s.lease(ctx, nil, maxWorkers)
	for _, c := range due {
		s.poll(ctx, c.Connection, routinePatience)
	}
	if err != nil {
		return len(due), err
	}
	fast, err := s.leaseFast(ctx, nil, maxFastInFlight)
	for _, c := range fast {
		s.poll(ctx, c.Connection, 0)
	}
	return len(due) + len(fast), err
}

// lease takes the connections that have been due longest, as many for each host as its
// budget has slots soon. The rest keep their place. It reports whether more may be due.
func (s Scheduler) lease(ctx context.Context, stalled []string, limit int) (due []leased, more bool, err error) {
	if limit <= 0 {
		return nil, true, nil
	}
	gap, credit := s.Budget.lane(1 - urgentShare)
	rows, _ := s.Pool.Query(ctx, `
		WITH oldest AS MATERIALIZED (
			SELECT id, remote_host, poll_at FROM connections c WHERE poll_at <= nightbook_now() AND kind = ANY($4) AND `+notStalled+`
				AND remote_host <> ALL(ARRAY(SELECT host FROM host_budgets WHERE $5::interval > '0' AND routine_at > nightbook_now() + $7::interval))
			ORDER BY poll_at LIMIT $2 FOR NO KEY UPDATE SKIP LOCKED
		), slots AS (
			SELECT id, greatest((SELECT routine_at FROM host_budgets WHERE host = remote_host), nightbook_now() - $6::interval)
				+ (row_number() OVER (PARTITION BY remote_host ORDER BY poll_at) - 1) * $5::interval AS at FROM oldest)
		UPDATE connections c SET poll_at = nightbook_now() + $3::interval, leased_at = nightbook_now()
		WHERE c.id = ANY(ARRAY(SELECT id FROM slots WHERE $5::interval = '0' OR at <= nightbook_now() + $7::interval))
		RETURNING `+leasedColumns+`, (SELECT count(*) = $2 FROM oldest)`,
		pgx.QueryExecModeCacheDescribe, stalled, limit, leaseLength, KindsOf[Poller](s.Drivers), gap, credit, routinePatience)
	due, err = scanLeased(rows, &more)
	return due, more, err
}

const leasedColumns = connectionColumns + `, (SELECT account_id FROM properties WHERE id = c.property_id)`

func scanLeased(rows pgx.Rows, extra ...any) ([]leased, error) {
	return pgx.CollectRows(rows, func(row pgx.CollectableRow) (l leased, err error) {
		l.Connection, err = scanConnection(row, append([]any{&l.account}, extra...)...)
		return l, err
	})
}

// poll waits that long for the budget. A fast poll has no patience, and has left
// the routine one due as it was.
func (s Scheduler) poll(ctx context.Context, c Connection, patience time.Duration) {
	log := s.Log.With("connection", c.ID, "site", c.Site)
	err := queue.Recover(func() error {
		if err := s.Budget.Wait(ctx, c.RemoteHost, Routine, patience); err != nil {
			return err
		}
		poller, _ := DriverAs[Poller](s.Drivers, c.Kind) // Only such kinds are leased.
		return poller.Poll(ctx, c.ID)
	})
	_, siteAtFault := errors.AsType[*Failure](err)
	switch {
	case err == nil && c.Health.Failures > 0:
		log.Info("connection recovered", "failures", c.Health.Failures)
	case err == nil, refusal.CodeOf(err) != "": // It has been deleted, or has lost its link.
	case siteAtFault:
		log.Warn("poll failed", "reason", err, "failures", c.Health.Failures+1)
	case patience == 0 && errors.Is(err, ErrOverBudget):
		s.putBackFast(ctx, c)
	case errors.Is(err, ErrOverBudget):
		s.putBack(ctx, c, rand.N(maxPutBack))
	case ctx.Err() != nil:
		s.putBack(ctx, c, 0)
	default:
		log.Error("poll not applied; it is tried again when its lease ends", "error", err)
	}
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
