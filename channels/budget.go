package channels

import (
	"context"
	"errors"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"nightbook/master/refusal"
)

// ErrOverBudget says that a remote host's budget has no slot soon enough.
var ErrOverBudget = refusal.NewMessage("network.over_budget")

// Priority is who is waiting for a request.
type Priority int

// The priorities.
const (
	Routine Priority = iota
	Urgent           // Somebody is waiting. A quarter of the budget is kept for these.
)

const urgentShare = 0.25

// Budget limits requests to each remote host, across all daemons on a database.
type Budget struct {
	Pool *pgxpool.Pool
	Rate float64 // Requests a second to one host. Zero is no limit.
	// Burst is how much unused budget may be spent at once. Zero is a second's worth.
	Burst time.Duration
}

// Wait returns when a request to the host may start. If that is more than
// patience away it spends nothing and returns [ErrOverBudget].
func (b Budget) Wait(ctx context.Context, host string, priority Priority, patience time.Duration) error {
	wait, err := b.reserve(ctx, host, priority, patience)
	if err != nil || wait <= 0 {
		return err
	}
	select {
	case <-time.After(wait):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// lane returns the time between the slots of a share of the budget, and how far
// into the past unused slots still count. Both are zero if there is no limit.
func (b Budget) lane(share float64) (gap, credit time.Duration) {
	if b.Rate == 0 {
		return 0, 0
	}
	gap = time.Duration(float64(time.Second) / (b.Rate * share))
	return gap, max(0, max(b.Burst, time.Second)-gap)
}

// reserve takes the next slot and returns how far off it is. An urgent request
// may borrow a routine slot that is free now, but never books one ahead.
func (b Budget) reserve(ctx context.Context, host string, priority Priority, patience time.Duration) (time.Duration, error) {
	if b.Rate == 0 {
		return 0, nil
	}
	routineGap, routineCredit := b.lane(1 - urgentShare)
	urgentGap, urgentCredit := b.lane(urgentShare)
	var wait time.Duration
	batch := &pgx.Batch{}
	batch.Queue(`
		INSERT INTO host_budgets AS b VALUES ($1, nightbook_now() - $2::interval, nightbook_now() - $3::interval)
		ON CONFLICT (host) DO UPDATE SET routine_at = greatest(b.routine_at, excluded.routine_at),
			urgent_at = greatest(b.urgent_at, excluded.urgent_at)`,
		host, routineCredit, urgentCredit)
	batch.Queue(`
		WITH slot AS (
			SELECT urgent, CASE WHEN urgent THEN urgent_at ELSE routine_at END - nightbook_now() AS wait
			FROM host_budgets, LATERAL (SELECT $2 AND (urgent_at <= nightbook_now() OR routine_at > nightbook_now()) AS urgent) lane
			WHERE host = $1)
		UPDATE host_budgets SET
			routine_at = routine_at + CASE WHEN urgent THEN '0' ELSE $3::interval END,
			urgent_at = urgent_at + CASE WHEN urgent THEN $4::interval ELSE '0' END
		FROM slot WHERE host = $1 AND wait <= $5 RETURNING wait`,
		host, priority == Urgent, routineGap, urgentGap, patience).
		QueryRow(func(row pgx.Row) error { return row.Scan(&wait) })
	err := b.Pool.SendBatch(ctx, batch).Close()
	if errors.Is(err, pgx.ErrNoRows) {
		return 0, ErrOverBudget
	}
	return wait, err
}
