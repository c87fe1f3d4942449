package app

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/jackc/pgx/v5"

	"nightbook/channels"
	"nightbook/channels/channex"
	"nightbook/channels/feed"
	"nightbook/channels/manual"
	"nightbook/channels/partner"
	"nightbook/internal/infra/jobs"
	"nightbook/internal/infra/prune"
	"nightbook/master"
	"nightbook/master/night"
	"nightbook/master/refusal"
	"nightbook/reconcile/rescue"
)

// Scheduler returns the poller of every kind of connection.
func (a *App) Scheduler() channels.Scheduler {
	return channels.Scheduler{Pool: a.pool, Budget: a.feeds.Budget, Log: a.log, Pollers: map[channels.Kind]channels.Poller{
		feed.Kind: a.feeds, manual.Kind: a.feeds, channex.Kind: a.channex,
	}}
}

// Sender returns the pusher of every kind of connection.
func (a *App) Sender() channels.Sender {
	return channels.Sender{Pool: a.pool, Log: a.log, Paused: a.Paused, Adapters: map[channels.Kind]channels.Adapter{
		partner.Kind: a.partners, partner.Subscription: a.partners, channex.Kind: a.channex,
	}}
}

// Jobs returns the periodic work.
func (a *App) Jobs() []jobs.Job { return a.pausing(append(a.calendarJobs(), a.upkeepJobs()...)) }

func (a *App) calendarJobs() []jobs.Job {
	return append([]jobs.Job{
		{Name: "reap-holds", Schedule: "@every 2s", Run: a.tidying(master.WithLapsedHolds)},
		{Name: "watch-pushes", Schedule: "@every 15s", Run: a.Sender().AlertStuckPushes},
		{Name: "review-tasks", Schedule: "@every 2s", Run: func(ctx context.Context) error { return a.manual.Review(ctx, master.Scope{}) }},
		{Name: "watch-exposure", Schedule: "@every 3s", Run: a.exposure.Watch},
		{Name: "set-pace", Schedule: "@every 30s", Run: a.exposure.SetPaces},
		{Name: "compare", Schedule: "* * * * *", Timeout: 5 * time.Minute, Run: a.Sender().CompareDue},
		{Name: "close-hubs", Schedule: "@every 15s", Timeout: 5 * time.Minute, Run: a.channex.CloseDue},
		{Name: "import-uploads", Schedule: "@every 2s", Timeout: uploadLease, Run: a.workOnUploads},
		{Name: "mail-links", Schedule: "@every 2s", Run: a.mailLinks},
		{Name: "chase-cases", Schedule: "@every 10s", Run: a.chaseCases},
		{Name: "follow-rescues", Schedule: "@every 5s", Run: func(ctx context.Context) error { return a.catchUpCases(ctx) }},
		{Name: "erase-guests", Schedule: "37 21 * * *", Timeout: 10 * time.Minute, Run: a.eraseGuests},
		// Midnight falls on some quarter of an hour in every zone.
		{Name: "roll-nights", Schedule: "*/15 * * * *", Timeout: 10 * time.Minute, Run: a.tidying(master.DueToRollForward)},
		{Name: "prune", Schedule: "7 * * * *", Timeout: 10 * time.Minute, Run: func(ctx context.Context) error {
			return errors.Join(prune.Hourly(ctx, a.pool), a.pruneAccess(ctx), a.pruneUploads(ctx))
		}},
		{Name: "prune-records", Schedule: "52 21 * * *", Timeout: time.Hour, Run: func(ctx context.Context) error {
			return prune.Nightly(ctx, a.pool, a.retention)
		}},
	}, append(a.allotmentJobs(), a.notify.Jobs()...)...)
}

// tidying returns a job that tidies the properties that find lists. One that
// fails does not hold up the rest.
func (a *App) tidying(find func(context.Context, master.Querier) ([]master.PropertyID, error)) func(context.Context) error {
	return func(ctx context.Context) error {
		properties, err := find(ctx, a.pool)
		for _, id := range properties {
			err = cmp.Or(err, a.tend(ctx, id, func(_ pgx.Tx, e *master.Editor) error { return e.RollForward(ctx) }))
		}
		return err
	}
}

// chaseCases escalates overdue cases and records lapsed offers.
func (a *App) chaseCases(ctx context.Context) error {
	overdue, err := master.Cases(ctx, a.pool, master.CaseFilter{Open: true, Unescalated: true}, master.Page[master.Case]{})
	if err != nil {
		return err
	}
	lapsed, err := rescue.Offers(ctx, a.pool, rescue.OfferFilter{Lapsed: true}, master.Page[rescue.Offer]{})
	chase := func(id master.CaseID) {
		_, failed := a.work(ctx, id, rescue.Agent{Name: master.Daemon}, func(_ pgx.Tx, w *rescue.Work) error { return w.Escalate(ctx) })
		if refusal.CodeOf(failed) == "" {
			err = errors.Join(err, failed)
		}
	}
	for _, c := range overdue {
		chase(c.ID)
	}
	for _, o := range lapsed {
		chase(o.Case)
	}
	return err
}

// eraseGuests forgets who the guests were, once the retention time has passed.
func (a *App) eraseGuests(ctx context.Context) error {
	now, err := master.Now(ctx, a.pool)
	if err != nil {
		return err
	}
	before := now.Add(-a.retention)
	return errors.Join(
		pgx.BeginFunc(ctx, a.pool, func(tx pgx.Tx) error { return master.EraseGuests(ctx, tx, night.At(before, time.UTC)) }),
		pgx.BeginFunc(ctx, a.pool, func(tx pgx.Tx) error { return rescue.EraseNotes(ctx, tx, before) }),
		a.channex.EraseGuests(ctx, night.At(before, time.UTC)))
}

// unlessGone drops the error of background work whose object has just been deleted.
func unlessGone(err error) error {
	if refusal.CodeOf(err) == refusal.NotFound {
		return nil
	}
	return err
}
