// Package notify tells hosts and support what needs them, by mail, ntfy and
// signed webhook.
//
// Nothing calls it when something goes wrong. Jobs compare the state of the
// installation with what has been announced, and queue the difference in the
// transaction that records it, so no crash loses a problem.
package notify

import (
	"context"
	"log/slog"
	"net/http"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"nightbook/ical"
	"nightbook/internal/infra/jobs"
	"nightbook/internal/infra/secret"
)

// Service finds problems and delivers messages. It is safe for concurrent use.
type Service struct {
	Pool   *pgxpool.Pool
	Client *http.Client // Must be guarded: hosts choose the addresses.
	Box    *secret.Box
	Sites  *ical.Sites
	Log    *slog.Logger
	// SMTP is the mail server's URL, or empty if there is none. From is the sender.
	SMTP, From string
	PublicURL  string // Where messages link to.
}

// Jobs returns the periodic work, each job feeding the next.
func (s *Service) Jobs() []jobs.Job {
	return []jobs.Job{
		{Name: "watch-feeds", Schedule: "@every 30s", Run: s.watchFeeds},
		{Name: "announce-problems", Schedule: "@every 2s", Run: s.announceProblems},
		{Name: "announce-bookings", Schedule: "@every 2s", Run: s.announceBookings},
		{Name: "announce-case-news", Schedule: "@every 2s", Run: s.announceNews},
		{Name: "stop-bad-topics", Schedule: "@every 1h", Run: s.stopBadTopics},
		{Name: "deliver-messages", Schedule: "@every 1s", Timeout: leaseFor + sendTimeout, Run: s.deliver},
		{Name: "prune-messages", Schedule: "11 * * * *", Timeout: 10 * time.Minute, Run: s.prune},
	}
}

// advisoryLock makes transactions that name the same thing run one after another.
func advisoryLock(ctx context.Context, tx pgx.Tx, name string) error {
	_, err := tx.Exec(ctx, `SELECT pg_advisory_xact_lock(hashtextextended('notify ' || $1::text, 0))`, name)
	return err
}

// query returns every row, its columns in the order of T's fields.
func query[T any](ctx context.Context, tx pgx.Tx, sql string, args ...any) ([]T, error) {
	rows, _ := tx.Query(ctx, sql, args...)
	return pgx.CollectRows(rows, pgx.RowToStructByPos[T])
}
