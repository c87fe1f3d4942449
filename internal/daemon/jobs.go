package daemon

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"nightbook/channels"
	"nightbook/internal/account"
	"nightbook/internal/app"
	"nightbook/internal/bill"
	"nightbook/internal/frontdesk"
	"nightbook/internal/importer"
	"nightbook/internal/infra/backup"
	"nightbook/internal/infra/jobs"
	"nightbook/internal/infra/prune"
	"nightbook/internal/installation"
	"nightbook/internal/settings"
	"nightbook/master"
	"nightbook/master/night"
	"nightbook/reconcile/rescue"
)

// jobsDespitePause tell nobody anything that rests on the calendar.
var jobsDespitePause = []string{"reap-holds", "roll-nights", "mail-links"}

// Jobs returns the periodic work. Their names are stored, and are labels of metrics.
func (d *Daemon) Jobs() []jobs.Job {
	a, s := d.App, d.services
	handoverEvery := min(max(d.Settings.EchoGrace/60, time.Second), 30*time.Second).Round(time.Second)
	all := append(s.Drivers.Jobs(), []jobs.Job{
		{Name: "reap-holds", Schedule: "@every 2s", Run: a.ReapHolds},
		{Name: "follow-notice", Schedule: "@every 5s", Timeout: 10 * time.Minute, Run: a.FollowNotice},
		{Name: "remind-of-holds", Schedule: "@every 10s", Run: a.RemindOfHolds},
		{Name: "watch-pushes", Schedule: "@every 15s", Run: d.Sender().AlertStuckPushes},
		{Name: "watch-exposure", Schedule: "@every 3s", Run: s.Exposure.Watch},
		{Name: "set-pace", Schedule: "@every 30s", Run: s.Exposure.SetPaces},
		{Name: "compare", Schedule: "* * * * *", Timeout: 5 * time.Minute, Run: d.Sender().CompareDue},
		{Name: "import-uploads", Schedule: "@every 2s", Timeout: importer.UploadLeaseTime, Run: a.WorkOnUploads},
		{Name: "mail-links", Schedule: "@every 2s", Run: func(ctx context.Context) error { return s.Accounts.MailLinks(ctx, d.Pool) }},
		{Name: "chase-cases", Schedule: "@every 10s", Run: a.EscalateCases},
		{Name: "follow-rescues", Schedule: "@every 5s", Run: a.CatchUpCases},
		{Name: "stamp-updates", Schedule: "@every 30s", Timeout: 10 * time.Minute, Run: a.StampUpdates},
		{Name: "erase-guests", Schedule: "37 21 * * *", Timeout: 10 * time.Minute, Run: d.eraseGuests},
		// Midnight falls on some quarter of an hour in every zone.
		{Name: "roll-nights", Schedule: "*/15 * * * *", Timeout: 10 * time.Minute, Run: a.RollNights},
		{Name: "prune", Schedule: "7 * * * *", Timeout: 10 * time.Minute, Run: d.pruneHourly},
		{Name: "prune-records", Schedule: "52 21 * * *", Timeout: time.Hour, Run: d.pruneNightly},
		{Name: "hand-over", Schedule: "@every " + handoverEvery.String(), Timeout: 5 * time.Minute, Run: a.AdvanceHandovers},
		{Name: "tend-festivals", Schedule: "*/30 * * * *", Timeout: 10 * time.Minute, Run: a.RebalanceFestivals},
	}...)
	all = append(all, s.Notify.Jobs()...)
	all = append(all, jobs.Job{Name: "check-calendar", Schedule: "17 22 * * *", Timeout: time.Hour, Run: d.checkCalendar})
	if d.Settings.BackupDir != "" && d.Settings.BackupSchedule != settings.Off {
		all = append(all, jobs.Job{Name: "back-up", Schedule: d.Settings.BackupSchedule, Timeout: time.Hour, Run: d.backUp})
	}
	for i, job := range all {
		if !slices.Contains(jobsDespitePause, job.Name) {
			all[i].Run = d.unlessPaused(job.Run)
		}
	}
	return all
}

func (d *Daemon) unlessPaused(run func(context.Context) error) func(context.Context) error {
	return func(ctx context.Context) error {
		if d.App.Paused(ctx) {
			return nil
		}
		return run(ctx)
	}
}

// eraseGuests forgets who the guests were, once the retention time has passed.
func (d *Daemon) eraseGuests(ctx context.Context) error {
	now, err := master.Now(ctx, d.Pool)
	if err != nil {
		return err
	}
	before := now.Add(-d.Settings.GuestRetention)
	return errors.Join(
		pgx.BeginFunc(ctx, d.Pool, func(tx pgx.Tx) error { return master.EraseGuests(ctx, tx, night.At(before, time.UTC)) }),
		pgx.BeginFunc(ctx, d.Pool, func(tx pgx.Tx) error { return bill.EraseBuyers(ctx, tx, night.At(before, time.UTC)) }),
		pgx.BeginFunc(ctx, d.Pool, func(tx pgx.Tx) error { return rescue.EraseNotes(ctx, tx, before) }),
		pgx.BeginFunc(ctx, d.Pool, func(tx pgx.Tx) error { return d.services.Drivers.EraseGuests(ctx, tx, night.At(before, time.UTC)) }))
}

func (d *Daemon) pruneHourly(ctx context.Context) error {
	return errors.Join(
		prune.Run(ctx, d.Pool, app.PruneIdempotencyKeys, frontdesk.PruneTicks, channels.PruneBudgets, rescue.PruneNews),
		pgx.BeginFunc(ctx, d.Pool, func(tx pgx.Tx) error { return account.Prune(ctx, tx) }),
		importer.PruneUploads(ctx, d.Pool))
}

func (d *Daemon) pruneNightly(ctx context.Context) error {
	inUse := master.InUse{HistoryLine: channels.UnsentLineSQL, Stay: rescue.StayInUseSQL, AlertsConnection: channels.AlertsConnectionSQL}
	return prune.Run(ctx, d.Pool, append(d.services.Drivers.PruneRules(d.Settings.GuestRetention), master.PruneRules(inUse)...)...)
}

func (d *Daemon) checkCalendar(ctx context.Context) error {
	return installation.CheckCalendar(ctx, d.Pool, d.Log)
}

func (d *Daemon) backUp(ctx context.Context) error {
	return installation.BackUpInto(ctx, d.Pool, d.services.Box, d.backups())
}

func (d *Daemon) backups() backup.Folder {
	return backup.Folder{Path: d.Settings.BackupDir, Keep: d.Settings.BackupKeep}
}
