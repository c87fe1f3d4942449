package app

import (
	"context"
	"net/http"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"nightbook/channels"
	"nightbook/channels/channex"
	"nightbook/channels/partner"
	"nightbook/internal/account"
	"nightbook/internal/infra/jobs"
	"nightbook/master"
	"nightbook/master/refusal"
)

// unreadListed is how many unread connections a [Pause] names.
const unreadListed = 50

// jobsDespitePause tell nobody anything that rests on the calendar.
var jobsDespitePause = []string{"reap-holds", "roll-nights", "mail-links"}

// PauseRestored readies a database that tx has just filled from a backup taken at
// that time. It has forgotten the sales since, so it stays paused until [App.EndPause].
func PauseRestored(ctx context.Context, tx pgx.Tx, taken time.Time) error {
	for _, step := range []func(context.Context, pgx.Tx) error{master.JumpVersions, channels.ResetAfterRestore, channex.Restart, jobs.Restart} {
		if err := step(ctx, tx); err != nil {
			return err
		}
	}
	// A backup of a paused installation is no fresher than the one before.
	_, err := tx.Exec(ctx, `UPDATE installation SET restored_from = least(restored_from, $1), backed_up_at = $1`, taken)
	return err
}

// Paused reports whether the installation awaits an operator after a restore. No
// daemon runs during a restore, so once the answer has been no, it costs no query.
func (a *App) Paused(ctx context.Context) bool {
	if a.running.Load() {
		return false
	}
	var paused bool
	if a.db(ctx).QueryRow(ctx, `SELECT restored_from IS NOT NULL FROM installation`).Scan(&paused) != nil {
		return true
	}
	if !paused && keyedIn(ctx) == nil { // A request's own transaction may yet be undone.
		a.running.Store(true)
	}
	return paused
}

func (a *App) refuseIfPaused(ctx context.Context) error {
	if a.Paused(ctx) {
		return refusal.New(refusal.Paused, "restore.sales_paused")
	}
	return nil
}

// unlessPaused answers 503 in a feed's place, on which sites keep what they last read.
func (a *App) unlessPaused(feeds http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if !a.Paused(r.Context()) {
			feeds.ServeHTTP(w, r)
			return
		}
		w.Header().Set("Retry-After", "300")
		http.Error(w, "The calendar is being checked after a restore. Try again shortly.", http.StatusServiceUnavailable)
	})
}

// pausing makes the jobs do nothing during a pause.
func (a *App) pausing(all []jobs.Job) []jobs.Job {
	for i, job := range all {
		if slices.Contains(jobsDespitePause, job.Name) {
			continue
		}
		all[i].Run = func(ctx context.Context) error {
			if a.Paused(ctx) {
				return nil
			}
			return job.Run(ctx)
		}
	}
	return all
}

// Pause is what an operator weighs before resuming.
type Pause struct {
	channels.RestoreProgress

	// From is the moment that the restored backup showed. It is nil if there is no pause.
	From *time.Time
	// Partners counts the connections that cannot be read, and must send their bookings again.
	Partners int
}

// Pause says whether the installation is paused, and what it is waiting for.
func (a *App) Pause(ctx context.Context, who account.Token) (p Pause, err error) {
	if err := mayOperate.check(who); err != nil {
		return p, err
	}
	err = a.db(ctx).QueryRow(ctx, `SELECT restored_from FROM installation`).Scan(&p.From)
	if err != nil || p.From == nil {
		return p, err
	}
	if err := a.db(ctx).QueryRow(ctx, `SELECT count(*) FROM connections WHERE kind = $1`, partner.Kind).Scan(&p.Partners); err != nil {
		return p, err
	}
	p.RestoreProgress, err = channels.GetRestoreProgress(ctx, a.db(ctx), unreadListed)
	return p, err
}

// EndPause resumes, once every connection has been read again or force says not to
// wait. It reports whether there was a pause.
func (a *App) EndPause(ctx context.Context, who account.Token, force bool) (bool, error) {
	p, err := a.Pause(ctx, who)
	if err != nil || p.From == nil {
		return false, err
	}
	if p.Unread > 0 && !force {
		return false, refusal.New(refusal.Conflict, "restore.connections_unread", "Unread", p.Unread, "Polled", p.Polled).At("force")
	}
	return write(ctx, a, func(tx pgx.Tx) (bool, error) {
		if _, err := tx.Exec(ctx, `UPDATE installation SET restored_from = NULL`); err != nil {
			return false, err
		}
		a.log.Info("resuming after a restore", "by", who.Actor(), "unread", p.Unread)
		return true, jobs.Restart(ctx, tx) // Their runs during the pause did nothing.
	})
}
