package doctor

import (
	"context"
	"errors"
	"time"

	"nightbook/internal/daemon"
	"nightbook/internal/infra/postgres"
)

const maxClockGap = time.Minute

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
	r := checkEncoding(ctx, d)
	const rebuild = mendCommand + ". Then stop the daemon, back up, and restore into an empty installation, which makes the schema afresh."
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

func checkEncoding(ctx context.Context, d *daemon.Daemon) Report {
	err := postgres.CheckEncoding(ctx, d.Pool)
	if err == nil {
		return nil
	}
	wrong, ok := errors.AsType[*postgres.EncodingError](err)
	if !ok {
		return unchecked("database.encoding", err)
	}
	var r Report
	r.add(Fail, "database.encoding", "Stop the daemon and run `nightbook backup`. For a new database, "+wrong.Mend()+". Then restore.",
		"Its %s is %s, not UTF8. Other programs see Hindi and accents garbled, and searches can miss them.", wrong.Setting, wrong.Encoding)
	return r
}
