package account

import (
	"context"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"
)

// Limit allows a burst of tries, and then one at an interval.
type Limit struct {
	Burst int
	Every time.Duration
}

// Bucket is what is left of a limit for one key. It is kept in the database, so
// every daemon draws on the same one.
type Bucket struct {
	Limit

	Key []byte
}

// Throttled says that there have been too many tries.
type Throttled struct{ Wait time.Duration }

func (t *Throttled) Error() string {
	return fmt.Sprintf("too many tries; wait %s", t.Wait.Round(time.Second))
}

// Spend takes a try from each bucket, in the order given. If one is empty it
// returns [Throttled], and tx must be rolled back so that a refusal costs nothing.
func Spend(ctx context.Context, tx pgx.Tx, buckets ...Bucket) error {
	var wait time.Duration
	for _, b := range buckets {
		var refill time.Duration
		err := tx.QueryRow(ctx, `
			INSERT INTO throttles AS t (key, full_at) VALUES ($1, nightbook_now() + $2::interval)
			ON CONFLICT (key) DO UPDATE SET full_at = greatest(t.full_at, nightbook_now()) + $2::interval
			RETURNING full_at - nightbook_now()`, b.Key, b.Every).Scan(&refill)
		if err != nil {
			return err
		}
		wait = max(wait, refill-time.Duration(b.Burst)*b.Every)
	}
	if wait > 0 {
		return &Throttled{wait}
	}
	return nil
}

// Refund gives back a try that turned out to be honest.
func Refund(ctx context.Context, tx pgx.Tx, buckets ...Bucket) error {
	for _, b := range buckets {
		if _, err := tx.Exec(ctx, `UPDATE throttles SET full_at = full_at - $2::interval WHERE key = $1`, b.Key, b.Every); err != nil {
			return err
		}
	}
	return nil
}
