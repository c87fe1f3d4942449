package app

import (
	"context"
	"net/http"

	"github.com/jackc/pgx/v5"

	"nightbook/internal/account"
	"nightbook/internal/installation"
	"nightbook/master/refusal"
)

// Paused reports whether the installation awaits an operator after a restore. No
// daemon runs during a restore, so once the answer has been no, it costs no query.
func (a *App) Paused(ctx context.Context) bool {
	if a.running.Load() {
		return false
	}
	paused, err := installation.Paused(ctx, a.db(ctx))
	if err != nil {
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

// Pause says whether the installation is paused, and what it is waiting for.
func (a *App) Pause(ctx context.Context, who account.Token) (installation.Pause, error) {
	if err := mayOperate.check(who); err != nil {
		return installation.Pause{}, err
	}
	return installation.GetPause(ctx, a.db(ctx))
}

// EndPause resumes, once every connection has been read again or force says not to
// wait. It reports whether there was a pause.
func (a *App) EndPause(ctx context.Context, who account.Token, force bool) (bool, error) {
	p, err := a.Pause(ctx, who)
	if err != nil || p.From == nil {
		return false, err
	}
	if err := a.inTransaction(ctx, func(ctx context.Context, tx pgx.Tx) error { return p.End(ctx, tx, force) }); err != nil {
		return false, err
	}
	a.log.Info("resuming after a restore", "by", who.Actor(), "unread", p.Unread)
	return true, nil
}
