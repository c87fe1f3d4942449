package channels

import (
	"context"
	"errors"
	"log/slog"
	"sync"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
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
	Pool     *pgxpool.Pool
	Adapters map[Kind]Adapter
	Log      *slog.Logger
	// Paused, if set, says when nothing may be sent to anybody.
	Paused func(context.Context) bool
}

// Run pushes until ctx ends, then waits for the pushes in flight to stop.
func (s Sender) Run(ctx context.Context) {
	var workers sync.WaitGroup
	defer workers.Wait()
	wake, busy := make(chan struct{}, 1), make(chan struct{}, maxPushesInFlight)
	poke := func() {
		select {
		case wake <- struct{}{}:
		default:
		}
	}
	workers.Go(func() { s.listen(ctx, poke) })
	for failing := false; ctx.Err() == nil; {
		holders, err := s.lease(ctx, min(leaseBatch, cap(busy)-len(busy)))
		if err != nil && !failing && ctx.Err() == nil {
			s.Log.Error("cannot lease pushes; still trying", "error", err)
		}
		failing = err != nil
		for _, h := range holders {
			busy <- struct{}{}
			workers.Go(func() {
				if h.work(ctx) {
					poke() // A commit may have come just as the lease ended.
				}
				<-busy
			})
		}
		if len(holders) < leaseBatch {
			select {
			case <-ctx.Done():
			case <-wake:
			case <-time.After(timerCheck):
			}
		}
	}
}

// PushDue sends all that is due now, and returns when it has been tried.
func (s Sender) PushDue(ctx context.Context) error {
	holders, err := s.lease(ctx, maxPushesInFlight)
	var workers sync.WaitGroup
	for _, h := range holders {
		workers.Go(func() { h.work(ctx) })
	}
	workers.Wait()
	return err
}

// listen calls poke whenever a commit, on any daemon, leaves something to push.
func (s Sender) listen(ctx context.Context, poke func()) {
	for {
		conn, err := pgx.ConnectConfig(ctx, s.Pool.Config().ConnConfig)
		if err == nil {
			for _, err = conn.Exec(ctx, `LISTEN nightbook_push`); err == nil; _, err = conn.WaitForNotification(ctx) {
				poke()
			}
			_ = conn.Close(ctx) // It is broken or no longer wanted.
		}
		select {
		case <-ctx.Done():
			return
		case <-time.After(time.Second):
			s.Log.Debug("listening for commits again", "error", err)
		}
	}
}

func (s Sender) lease(ctx context.Context, limit int) ([]*pushLease, error) {
	if s.Paused != nil && s.Paused(ctx) {
		return nil, nil
	}
	kinds := make([]Kind, 0, len(s.Adapters))
	for kind := range s.Adapters {
		kinds = append(kinds, kind)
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
		RETURNING `+connectionColumns+`, p.lease`, limit, pushLeaseLength, kinds)
	return pgx.CollectRows(rows, func(row pgx.CollectableRow) (*pushLease, error) {
		h := &pushLease{Sender: s, renewed: asked}
		var err error
		h.connection, err = scanConnection(row, &h.number)
		return h, err
	})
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

// work sends until nothing is due, and reports whether that is why it stopped.
func (h *pushLease) work(ctx context.Context) bool {
	more, err := true, error(nil)
	for more && err == nil {
		more, err = h.step(ctx)
	}
	if err != nil && ctx.Err() == nil && !errors.Is(err, errLeaseLost) {
		// Leaving the lease to run out keeps a fault of ours from becoming a busy loop.
		h.Log.Error("a push was not recorded; it is tried again when its lease ends", "connection", h.connection.ID, "error", err)
		return false
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), time.Second)
	defer cancel()
	_, err = h.Pool.Exec(ctx, `UPDATE pushers SET lease_until = NULL WHERE connection_id = $1 AND lease = $2`, h.connection.ID, h.number)
	return err == nil
}

func (h *pushLease) renew(ctx context.Context, stream Stream, gap time.Duration) error {
	if gap == 0 && time.Since(h.renewed) < (pushLeaseLength-PushTimeout)/2 {
		return nil // There is time for a whole request yet.
	}
	h.renewed = time.Now()
	tag, err := h.Pool.Exec(ctx, `
		WITH spaced AS (
			UPDATE streams SET not_before = nightbook_now() + $5::interval
			WHERE connection_id = $1 AND stream = $4 AND $5::interval > '0' AND `+holding+`)
		UPDATE pushers SET lease_until = nightbook_now() + $3::interval
		WHERE connection_id = $1 AND lease = $2 AND lease_until > nightbook_now() AND paused = ''`,
		h.connection.ID, h.number, pushLeaseLength, stream, gap)
	if err == nil && tag.RowsAffected() == 0 {
		return errLeaseLost
	}
	return err
}
