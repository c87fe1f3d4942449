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

// tokenBucket is what is left of a limit for one key. It is kept in the database, so
// every daemon draws on the same one.
type tokenBucket struct {
	Limit

	Key []byte
}

// Throttled says that there have been too many tries.
type Throttled struct{ Wait time.Duration }

func (t *Throttled) Error() string {
	return fmt.Sprintf("too many tries; wait %s", t.Wait.Round(time.Second))
}

// spend takes a try from each bucket, in the order given. If one is empty it
// returns [Throttled], and tx must be rolled back so that a refusal costs nothing.
func spend(ctx context.Context, tx pgx.Tx, buckets ...tokenBucket) error {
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

// refund gives back a try that turned out to be honest.
func refund(ctx context.Context, tx pgx.Tx, buckets ...tokenBucket) error {
	for _, b := range buckets {
		if _, err := tx.Exec(ctx, `UPDATE throttles SET full_at = full_at - $2::interval WHERE key = $1`, b.Key, b.Every); err != nil {
			return err
		}
	}
	return nil
}

// One network cannot empty an address's bucket, since its own refills more slowly.
// Many together can, which is why a device that has signed in before draws on neither.
var (
	guessesByNetwork     = Limit{Burst: 50, Every: 10 * time.Second}
	guessesByPair        = Limit{Burst: 8, Every: 5 * time.Minute}
	guessesByEmail       = Limit{Burst: 30, Every: 2 * time.Minute}
	guessesByOwner       = Limit{Burst: 10, Every: 5 * time.Minute}
	resetsByNetwork      = Limit{Burst: 20, Every: time.Minute}
	resetsByEmail        = Limit{Burst: 3, Every: 20 * time.Minute}
	invitationsByAccount = Limit{Burst: 10, Every: time.Hour}
)

func (s Service) bucket(limit Limit, key ...any) tokenBucket {
	return tokenBucket{Limit: limit, Key: s.Box.Fingerprint(fmt.Appendln(nil, key...))}
}
