package channels

import (
	"context"
	"errors"
	"log/slog"
	"sync"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"nightbook/internal/infra/queue"
)

const (
	// maxPushesInFlight is far more than there are slow partners to wait on.
	maxPushesInFlight = 1024
	leaseBatch        = 32
	pushLeaseLength   = 20 * time.Second
	// timerCheck is how often to look for retries and prices whose wait is over.
	// A commit does not wait for it.
	timerCheck = 250 * time.Millisecond
)

// Sender pushes changes to connections. Any number may share a database. Each
// connection has one request in flight at most, and delays no other.
type Sender struct {
	Pool    *pgxpool.Pool
	Drivers Registry
	Log     *slog.Logger
	// Paused, if set, says when nothing may be sent to anybody.
	Paused func(context.Context) bool
}

// Run pushes until ctx ends, then waits for the pushes in flight to stop.
func (s Sender) Run(ctx context.Context) {
	var listener sync.WaitGroup
	defer listener.Wait()
	wake := make(chan struct{}, 1)
	listener.Go(func() { s.listen(ctx, wake) })
	lease := func(ctx context.Context, room int) ([]queue.Task, bool, error) {
		leases, err := s.lease(ctx, min(leaseBatch, room))
		tasks := make([]queue.Task, len(leases))
		for i, l := range leases {
			tasks[i] = func() error {
				l.work(ctx)
				return nil
			}
		}
		return tasks, len(leases) == leaseBatch, err
	}
	// Eager, since a commit may come just as a lease ends.
	pushes := queue.Queue{Lanes: []queue.Lane{{Width: maxPushesInFlight, Lease: lease}}, Every: timerCheck, Eager: true, Wake: wake}
	pushes.Run(ctx, s.Log.With("queue", "pushes"))
}

// PushDue sends all that is due now, and returns when it has been tried.
func (s Sender) PushDue(ctx context.Context) error {
	leases, err := s.lease(ctx, maxPushesInFlight)
	var workers sync.WaitGroup
	for _, l := range leases {
		workers.Go(func() { l.work(ctx) })
	}
	workers.Wait()
	return err
}

// listen signals wake whenever a commit, on any daemon, leaves something to push.
func (s Sender) listen(ctx context.Context, wake chan<- struct{}) {
	for {
		err := s.listenUntilError(ctx, wake)
		select {
		case <-ctx.Done():
			return
		case <-time.After(time.Second):
			s.Log.Debug("listening for commits again", "error", err)
		}
	}
}

func (s Sender) listenUntilError(ctx context.Context, wake chan<- struct{}) error {
	conn, err := pgx.ConnectConfig(ctx, s.Pool.Config().ConnConfig)
	if err != nil {
		return err
	}
	defer conn.Close(ctx)
	if _, err := conn.Exec(ctx, `LISTEN nightbook_push`); err != nil {
		return err
	}
	for {
		select { // The first is for what was committed while nobody listened.
		case wake <- struct{}{}:
		default:
		}
		if _, err := conn.WaitForNotification(ctx); err != nil {
			return err
		}
	}
}

func (s Sender) lease(ctx context.Context, limit int) ([]*pushLease, error) {
	if s.Paused != nil && s.Paused(ctx) {
		return nil, nil
	}
	asked := time.Now()
	rows, _ := s.Pool.Query(ctx, `
		WITH due AS MATERIALIZED (
			SELECT p.connection_id FROM pushers p JOIN connections c ON c.id = p.connection_id
			WHERE p.connection_id IN (SELECT connection_id FROM due_pushes) AND c.kind = ANY($3)
				AND p.paused = '' AND coalesce(p.lease_until <= nightbook_now(), true)
			LIMIT $1 FOR NO KEY UPDATE OF p SKIP LOCKED)
		UPDATE pushers p SET lease = lease + 1, lease_until = nightbook_now() + $2::interval
		FROM due JOIN connections c ON c.id = due.connection_id WHERE p.connection_id = due.connection_id
		RETURNING `+connectionColumns+`, p.lease`, limit, pushLeaseLength, KindsOf[Pusher](s.Drivers))
	return pgx.CollectRows(rows, func(row pgx.CollectableRow) (*pushLease, error) {
		l := &pushLease{Sender: s, renewed: asked}
		var err error
		l.connection, err = scanConnection(row, &l.number)
		return l, err
	})
}

// pusher returns the driver of a connection that has a row in pushers.
func (s Sender) pusher(c Connection) Pusher {
	pusher, _ := DriverAs[Pusher](s.Drivers, c.Kind)
	return pusher
}

var errLeaseLost = errors.New("the lease on the connection has ended")

// pushLease is the lease on one connection. Once that has run out it cannot write.
type pushLease struct {
	Sender

	connection Connection
	number     int64
	renewed    time.Time
}

// holding is the SQL condition that the connection $1 is still leased as $2.
const holding = `EXISTS (SELECT FROM pushers WHERE connection_id = $1 AND lease = $2 AND lease_until > nightbook_now() AND paused = '')`

// work sends until nothing is due, and ends the lease.
func (l *pushLease) work(ctx context.Context) {
	err := l.pushAll(ctx)
	if err != nil && ctx.Err() == nil && !errors.Is(err, errLeaseLost) {
		// Leaving the lease to run out keeps a fault of ours from becoming a busy loop.
		l.Log.Error("a push was not recorded; it is tried again when its lease ends", "connection", l.connection.ID, "error", err)
		return
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), time.Second)
	defer cancel()
	_, err = l.Pool.Exec(ctx, `UPDATE pushers SET lease_until = NULL WHERE connection_id = $1 AND lease = $2`, l.connection.ID, l.number)
	if err != nil {
		l.Log.Debug("a lease is left to run out", "connection", l.connection.ID, "error", err)
	}
}

func (l *pushLease) pushAll(ctx context.Context) error {
	for {
		pushed, err := l.step(ctx)
		if err != nil || !pushed {
			return err
		}
	}
}

func (l *pushLease) renew(ctx context.Context, stream Stream, gap time.Duration) error {
	if gap == 0 && time.Since(l.renewed) < (pushLeaseLength-PushTimeout)/2 {
		return nil // There is time for a whole request yet.
	}
	l.renewed = time.Now()
	tag, err := l.Pool.Exec(ctx, `
		WITH spaced AS (
			UPDATE streams SET not_before = nightbook_now() + $5::interval
			WHERE connection_id = $1 AND stream = $4 AND $5::interval > '0' AND `+holding+`)
		UPDATE pushers SET lease_until = nightbook_now() + $3::interval
		WHERE connection_id = $1 AND lease = $2 AND lease_until > nightbook_now() AND paused = ''`,
		l.connection.ID, l.number, pushLeaseLength, stream, gap)
	if err != nil {
		return err
	}
	if tag.RowsAffected() == 0 {
		return errLeaseLost
	}
	return nil
}
