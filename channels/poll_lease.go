package channels

import (
	"context"
	"errors"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"nightbook/internal/infra/queue"
	"nightbook/master"
	"nightbook/master/refusal"
)

const (
	// FetchTimeout is the longest that one read of a site may take.
	FetchTimeout = 30 * time.Second
	// pollLeaseLength leaves time to apply the slowest fetch.
	pollLeaseLength = FetchTimeout + 10*time.Second
	// maxBackoff is how many poll intervals a failing connection waits at most.
	maxBackoff = 6
)

// ErrOvertaken says that a poll may not be applied: a later one has been, or
// the connection's link has changed.
var ErrOvertaken = errors.New("a later poll has been applied")

// ErrLeaseExpired says that a poll took so long that it may no longer write.
var ErrLeaseExpired = refusal.NewMessage("poll.lease_expired")

// PollLease is the right to apply one poll of a connection.
type PollLease struct {
	Connection Connection
	Ticket     int64 // Rises with every lease, so that old never overwrites new.
	Began      time.Time
	Partial    bool // Set by the poller if some of the answer could not be read.
}

// BeginPoll takes the connection's next ticket. Call it just before fetching.
func BeginPoll(ctx context.Context, q master.Querier, id master.ConnectionID) (PollLease, error) {
	return BeginPollWith(ctx, q, id, &pgx.Batch{})
}

// BeginPollWith is [BeginPoll] in the same round trip as the poller's own reads, which follow it.
func BeginPollWith(ctx context.Context, q master.Querier, id master.ConnectionID, reads *pgx.Batch) (PollLease, error) {
	var l PollLease
	batch := &pgx.Batch{}
	batch.Queue(`UPDATE connections c SET ticket = ticket + 1 WHERE id = $1 RETURNING `+connectionColumns+`, ticket, nightbook_now()`, id).
		QueryRow(func(row pgx.Row) (err error) {
			l.Connection, err = scanConnection(row, &l.Ticket, &l.Began)
			return err
		})
	batch.QueuedQueries = append(batch.QueuedQueries, reads.QueuedQueries...)
	err := q.SendBatch(ctx, batch).Close()
	return l, err
}

// Succeed claims the right to apply the poll in tx, records it as good and
// schedules the next. It reports whether the poll before it had failed.
func (l PollLease) Succeed(ctx context.Context, tx pgx.Tx, every time.Duration) (afterFailure bool, err error) {
	failures, now, err := l.lock(ctx, tx)
	if err != nil {
		return false, err
	}
	_, err = tx.Exec(ctx, `
		UPDATE connections SET applied_ticket = $2, succeeded_at = $3, poll_at = $4, failures = 0, failing_since = NULL,
			quiet_until = NULL, read_at = CASE WHEN $5 THEN read_at ELSE $6 END,
			partial_since = CASE WHEN $5 THEN coalesce(partial_since, $3) END
		WHERE id = $1`, l.Connection.ID, l.Ticket, now, now.Add(queue.Jitter(every)), l.Partial, l.Began)
	if err != nil || failures == 0 {
		return false, err
	}
	return true, l.Connection.Witness(tx).PollRecovered(ctx, now)
}

// SucceedUnchanged is Succeed in one round trip, for a healthy connection whose poll needs
// no applying. That is so if the query, with the connection as $1 and its own arguments
// from $7, gives the time by which to poll again. Otherwise it does nothing, and says so.
func (l PollLease) SucceedUnchanged(ctx context.Context, q master.Querier, every time.Duration, query string, args ...any) (done bool, err error) {
	batch := &pgx.Batch{}
	// A statement of its own, so that the next sees what the last holder of the lock committed.
	batch.Queue(`SELECT FROM connections WHERE id = $1 FOR NO KEY UPDATE`, l.Connection.ID)
	batch.Queue(`
		UPDATE connections SET applied_ticket = $2, succeeded_at = nightbook_now(), poll_at = least(nightbook_now() + $3::interval, idle.until),
			read_at = CASE WHEN $4 THEN read_at ELSE $5 END, partial_since = CASE WHEN $4 THEN coalesce(partial_since, $5) END
		FROM (`+query+`) idle (until) WHERE id = $1 AND applied_ticket < $2 AND failures = 0 AND nightbook_now() <= $6`,
		append([]any{l.Connection.ID, l.Ticket, queue.Jitter(every), l.Partial, l.Began, l.Began.Add(pollLeaseLength)}, args...)...).
		Exec(func(tag pgconn.CommandTag) error {
			done = tag.RowsAffected() == 1
			return nil
		})
	err = q.SendBatch(ctx, batch).Close()
	return done, err
}

// Failure is why a poll changed nothing.
type Failure struct {
	Reason     refusal.Message // In words for the host, free of credentials.
	RetryAfter time.Duration   // How long the site asked us to wait, if it did.
	// Pause says that nothing can succeed until the host acts, as with a bad key.
	Pause bool
}

func (f *Failure) Error() string { return f.Reason.String() }
func (f *Failure) Unwrap() error { return f.Reason }

// IsPollFailure reports whether a poll came to nothing because of its site or that site's budget, and not a fault of ours.
func IsPollFailure(err error) bool {
	_, failed := errors.AsType[*Failure](err)
	return failed || errors.Is(err, ErrOverBudget) || errors.Is(err, ErrLeaseExpired)
}

// Fail records a failed poll and backs off, but never gives up.
func (l PollLease) Fail(ctx context.Context, tx pgx.Tx, f *Failure, every time.Duration) error {
	failures, now, err := l.lock(ctx, tx)
	if err != nil {
		return err
	}
	wait := max(queue.Jitter(queue.Backoff(every, maxBackoff*every, failures)), f.RetryAfter)
	var hasOpenCase bool
	err = tx.QueryRow(ctx, `
		UPDATE connections t SET failed_at = $2, last_error = $3, failures = failures + 1,
			failing_since = coalesce(failing_since, $2), poll_at = $4, quiet_until = nullif($5::timestamptz, $2)
		WHERE id = $1 RETURNING `+master.HasOpenCaseSQL, l.Connection.ID, now, f.Reason, now.Add(wait), now.Add(f.RetryAfter)).Scan(&hasOpenCase)
	if err != nil || !hasOpenCase {
		return err
	}
	return l.Connection.Witness(tx).PollFailed(ctx, now, f.Reason)
}

func (l PollLease) lock(ctx context.Context, tx pgx.Tx) (failures int, now time.Time, err error) {
	var applied int64
	err = tx.QueryRow(ctx, `SELECT applied_ticket, failures, nightbook_now() FROM connections WHERE id = $1 FOR NO KEY UPDATE`,
		l.Connection.ID).Scan(&applied, &failures, &now)
	switch {
	case err != nil:
		return 0, now, orMissing(err)
	case l.Ticket <= applied:
		return 0, now, ErrOvertaken
	case now.Sub(l.Began) > pollLeaseLength:
		return 0, now, ErrLeaseExpired
	}
	return failures, now, nil
}

// SetRemote points the connection's polls at a remote host, or at none if host
// is empty. Polls in flight are void, and the next is due now.
func SetRemote(ctx context.Context, tx pgx.Tx, id master.ConnectionID, host string) error {
	_, err := tx.Exec(ctx, `
		UPDATE connections SET remote_host = $2, applied_ticket = ticket, failures = 0, failing_since = NULL,
			partial_since = NULL, quiet_until = NULL, poll_at = CASE WHEN $2 <> '' THEN nightbook_now() END
		WHERE id = $1`, id, host)
	return err
}

// PollBy brings the next poll of a healthy connection forward to at, if it is later.
func PollBy(ctx context.Context, tx pgx.Tx, id master.ConnectionID, at time.Time) error {
	_, err := tx.Exec(ctx, `UPDATE connections SET poll_at = $2 WHERE id = $1 AND poll_at > $2 AND failures = 0`, id, at)
	return err
}

// PollNow makes a polled connection due at once, even if it is backing off.
func PollNow(ctx context.Context, tx pgx.Tx, id master.ConnectionID) error {
	_, err := tx.Exec(ctx, `UPDATE connections SET poll_at = nightbook_now() WHERE id = $1 AND poll_at IS NOT NULL`, id)
	return err
}

// LastTicket returns the last ticket issued for a connection.
func LastTicket(ctx context.Context, q master.Querier, id master.ConnectionID) (int64, error) {
	var ticket int64
	_, err := scanConnection(q.QueryRow(ctx, `SELECT `+connectionColumns+`, ticket FROM connections c WHERE id = $1`, id), &ticket)
	return ticket, err
}
