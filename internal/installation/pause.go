package installation

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"

	"nightbook/channels"
	"nightbook/channels/partner"
	"nightbook/internal/infra/jobs"
	"nightbook/master"
	"nightbook/master/refusal"
)

// unreadListed is how many unread connections a [Pause] names.
const unreadListed = 50

// Pause is what an operator weighs before resuming.
type Pause struct {
	channels.RestoreProgress

	// From is the moment that the restored backup showed. It is nil if there is no pause.
	From *time.Time
	// Partners counts the connections that cannot be read, and must send their bookings again.
	Partners int
}

// BeginPause pauses a database that tx has just filled from a backup taken at that
// time, since it has forgotten the sales made later.
func BeginPause(ctx context.Context, tx pgx.Tx, taken time.Time) error {
	// A backup of a paused installation is no fresher than the one before.
	_, err := tx.Exec(ctx, `UPDATE installation SET restored_from = least(restored_from, $1), backed_up_at = $1`, taken)
	return err
}

// Paused reports whether the installation awaits an operator after a restore.
func Paused(ctx context.Context, q master.Querier) (paused bool, err error) {
	err = q.QueryRow(ctx, `SELECT restored_from IS NOT NULL FROM installation`).Scan(&paused)
	return paused, err
}

// GetPause says whether the installation is paused, and what it is waiting for.
func GetPause(ctx context.Context, q master.Querier) (p Pause, err error) {
	err = q.QueryRow(ctx, `SELECT restored_from FROM installation`).Scan(&p.From)
	if err != nil || p.From == nil {
		return p, err
	}
	if err := q.QueryRow(ctx, `SELECT count(*) FROM connections WHERE kind = $1`, partner.Kind).Scan(&p.Partners); err != nil {
		return p, err
	}
	p.RestoreProgress, err = channels.GetRestoreProgress(ctx, q, unreadListed)
	return p, err
}

// End resumes, if every connection has been read again or force says not to wait.
func (p Pause) End(ctx context.Context, tx pgx.Tx, force bool) error {
	if p.Unread > 0 && !force {
		return refusal.New(refusal.Conflict, "restore.connections_unread", "Unread", p.Unread, "Polled", p.Polled).At("force")
	}
	if _, err := tx.Exec(ctx, `UPDATE installation SET restored_from = NULL`); err != nil {
		return err
	}
	return jobs.Restart(ctx, tx) // Their runs during the pause did nothing.
}
