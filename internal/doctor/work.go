package doctor

import (
	"context"
	"time"

	"nightbook/internal/daemon"
	"nightbook/internal/infra/backup"
	"nightbook/internal/installation"
	"nightbook/internal/settings"
)

const (
	maxLateness  = 10 * time.Minute
	maxBackupAge = 48 * time.Hour
	// Among many connections a few are always failing, and their hosts are told. Over one in this many is the operator's trouble.
	failingShare = 10
)

// checkWork looks at what the daemons have been doing.
func checkWork(ctx context.Context, d *daemon.Daemon) Report {
	s, err := d.Status(ctx)
	if err != nil {
		return unchecked("work", err)
	}
	var r Report
	if !d.AtWork(s) {
		r.add(Fail, "work.daemon", "Start `nightbook serve`.", "No daemon is at work, so no site is being read.")
	}
	if s.RestoredFrom != nil {
		r.add(Fail, "work.paused", "Let the daemon read every connection, then run `nightbook resume`.", "It is paused after a restore, so nothing is sold.")
	}
	if len(r) == 0 { // Otherwise a backlog is to be expected.
		if s.PollLateness > maxLateness {
			r.add(Warn, "work.polls", "Raise host_rate or poll_every.", "A poll is %s late.", s.PollLateness.Round(time.Second))
		}
		if s.UnsentFor > maxLateness {
			r.add(Warn, "work.pushes", "The Health page shows which partner, and why.", "A change has been unsent for %s.", s.UnsentFor.Round(time.Second))
		}
	}
	if s.Failing*failingShare > s.Connections {
		r.add(Warn, "work.connections", "The Health page shows which, and why.", "%d of %d connections are failing.", s.Failing, s.Connections)
	}
	for _, job := range s.Jobs {
		if job.Failures > 0 {
			r.add(Fail, "work.job", "The daemon's log has the cause, under job="+job.Name+".", "The job %s is failing.", job.Name)
		}
	}
	return append(r.orOK("work", "A daemon is at work, and keeping up."), checkBackups(ctx, d, s)...)
}

func checkBackups(ctx context.Context, d *daemon.Daemon, s installation.Status) Report {
	var r Report
	switch {
	case s.BackedUp != nil && s.Now.Sub(*s.BackedUp) <= maxBackupAge:
		r.add(OK, "backups", "", "The newest is %s old.", s.Now.Sub(*s.BackedUp).Round(time.Second))
	case d.Settings.BackupDir == "" || d.Settings.BackupSchedule == settings.Off:
		r.add(Warn, "backups", "Set backup_dir and backup_schedule, unless the database is backed up by other means.", "None is recent, and none is scheduled.")
	default:
		r.add(Warn, "backups", "Run `nightbook backup`, and see that the daemon can write to "+d.Settings.BackupDir+".", "There is none from the last two days.")
	}
	if paths := (backup.Folder{Path: d.Settings.BackupDir}).Unencrypted(); len(paths) > 0 {
		r.add(Warn, "backups.unencrypted", "Once you will not go back to the earlier nightbook, run `nightbook backup`, then delete them and their copies.",
			"Backups from an earlier nightbook hold guests' details in clear (files: %d, such as %s).", len(paths), paths[0])
	}
	stray, err := d.StrayBackup(ctx)
	if err != nil {
		return unchecked("backups", err)
	} else if stray != nil {
		r.add(Warn, "backups.stray", "If that database has been lost, stop the daemon and restore it. Otherwise move its backups away, since they are never deleted.",
			"%s is a backup of another database (properties: %d).", stray.Path, stray.Rows("properties"))
	}
	return r
}
