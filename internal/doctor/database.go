package doctor

import (
	"context"
	"time"

	"nightbook/internal/auth"
	"nightbook/internal/daemon"
	"nightbook/internal/settings"
)

const (
	maxClockGap  = time.Minute
	maxLateness  = 10 * time.Minute
	maxBackupAge = 48 * time.Hour
)

func checkDatabase(ctx context.Context, d *daemon.Daemon) Report {
	var version, size string
	var durable, vacuumed, constrained, followed bool
	var now time.Time
	err := d.Pool.QueryRow(ctx, `
		SELECT split_part(current_setting('server_version'), ' ', 1), pg_size_pretty(pg_database_size(current_database())), clock_timestamp(),
			'off' NOT IN (current_setting('fsync'), current_setting('synchronous_commit')), current_setting('autovacuum')::boolean,
			EXISTS (SELECT FROM pg_constraint WHERE conrelid = 'nights'::regclass AND conname = 'never_sold_twice' AND convalidated),
			EXISTS (SELECT FROM pg_trigger WHERE tgrelid = 'properties'::regclass AND tgname = 'follow_version' AND tgenabled IN ('O', 'A'))`).
		Scan(&version, &size, &now, &durable, &vacuumed, &constrained, &followed)
	if err != nil {
		return unchecked("database", err)
	}
	var r Report
	const rebuild = "Stop the daemon, back up, and restore into an empty installation, which makes the schema afresh."
	if !constrained {
		r.add(Fail, "database.constraint", rebuild, "The constraint never_sold_twice is gone, so a fault could sell a night twice.")
	}
	if !followed {
		r.add(Fail, "database.trigger", rebuild, "The trigger follow_version is off, so partners hear of changes late.")
	}
	if !durable {
		r.add(Warn, "database.durability", "Turn fsync and synchronous_commit on in postgresql.conf.", "A crash can lose bookings that were confirmed.")
	}
	if !vacuumed {
		r.add(Warn, "database.vacuum", "Turn autovacuum on in postgresql.conf.", "Nothing reclaims dead rows, so the database will grow and slow.")
	}
	if gap := time.Since(now).Abs(); gap > maxClockGap {
		r.add(Warn, "database.clock", "Run NTP on both machines.", "The database's clock and this machine's are %s apart.", gap.Round(time.Second))
	}
	return r.orOK("database", "PostgreSQL %s, %s. The schema is current and the secret key fits.", version, size)
}

// checkWork looks at what the daemons have been doing.
func checkWork(ctx context.Context, d *daemon.Daemon) Report {
	s, err := d.App.Status(ctx, auth.Admin)
	if err != nil {
		return unchecked("work", err)
	}
	var work, backups Report
	switch {
	case s.RestoredFrom != nil:
		work.add(Fail, "work.paused", "Let the daemon read every connection, then run `nightbook resume`.", "It is paused after a restore, so nothing is sold.")
	case !s.Working():
		work.add(Fail, "work.daemon", "Start `nightbook serve`.", "No daemon is at work, so no site is being read.")
	default:
		if s.PollLateness > maxLateness {
			work.add(Warn, "work.polls", "Raise host_rate or poll_every.", "A poll is %s late.", s.PollLateness.Round(time.Second))
		}
		if s.UnsentFor > maxLateness {
			work.add(Warn, "work.pushes", "The Health page shows which partner, and why.", "A change has been unsent for %s.", s.UnsentFor.Round(time.Second))
		}
	}
	for _, job := range s.Jobs {
		if job.Failures > 0 {
			work.add(Fail, "work.job", "The daemon's log has the cause, under job="+job.Name+".", "The job %s is failing.", job.Name)
		}
	}
	switch {
	case s.BackedUp != nil && s.Now.Sub(*s.BackedUp) <= maxBackupAge:
		backups.add(OK, "backups", "", "The newest is %s old.", s.Now.Sub(*s.BackedUp).Round(time.Second))
	case d.Settings.BackupDir == "" || d.Settings.BackupSchedule == settings.Off:
		backups.add(Warn, "backups", "Set backup_dir and backup_schedule, unless the database is backed up by other means.", "None is recent, and none is scheduled.")
	default:
		backups.add(Warn, "backups", "Run `nightbook backup`, and see that the daemon can write to "+d.Settings.BackupDir+".", "There is none from the last two days.")
	}
	return append(work.orOK("work", "A daemon is at work, and keeping up."), backups...)
}
