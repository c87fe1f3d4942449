package channels

import (
	"context"
	"errors"
	"time"

	"github.com/jackc/pgx/v5"

	"nightbook/internal/infra/queue"
	"nightbook/master"
	"nightbook/master/night"
	"nightbook/master/refusal"
)

const (
	// For the first few minutes of a failure, retries stay close together.
	eagerFor     = 5 * time.Minute
	eagerRetry   = 15 * time.Second
	patientRetry = 5 * time.Minute
)

// acknowledge records only the version that was read, so that a change made
// meanwhile still goes out.
func (l *pushLease) acknowledge(ctx context.Context, tx pgx.Tx, p *Push) error {
	id := l.connection.ID
	// A lost acknowledgement only repeats a push, and bookings wait on this row.
	if _, err := tx.Exec(ctx, `SET LOCAL synchronous_commit = off`); err != nil {
		return err
	}
	tag, err := tx.Exec(ctx, `
		UPDATE cursors SET acked = greatest(acked, $5), failed_at = NULL, waiting_since = CASE WHEN wanted > $5 THEN greatest(waiting_since, $6) END
		WHERE connection_id = $1 AND stream = $3 AND property_id = $4 AND `+holding,
		id, l.number, p.Stream, p.property, p.version, p.readAt)
	if err != nil {
		return err
	}
	if tag.RowsAffected() == 0 {
		return errLeaseLost
	}
	if p.began {
		if err := l.recordSent(ctx, tx, p); err != nil {
			return err
		}
	}
	if len(p.redos) == 0 && len(p.refusals) == 0 && !p.hasRefused {
		return nil
	}
	batch := &pgx.Batch{}
	if p.hasRefused { // What has now been sent again is no longer refused.
		for _, run := range p.Runs {
			batch.Queue(`UPDATE redos SET nights = nights - $4 WHERE connection_id = $1 AND stream = $2 AND room_id = $3 AND refusal <> ''`,
				id, p.Stream, run.Room, night.SetOf(run.Dates))
		}
	}
	batch.Queue(`DELETE FROM redos WHERE id = ANY($1) OR connection_id = $2 AND room_id IS NOT NULL AND isempty(nights)`, p.redos, id)
	for _, r := range p.refusals {
		batch.Queue(`
			INSERT INTO redos (connection_id, stream, property_id, room_id, nights, refusal, due_at)
			VALUES ($1, $2, $3, $4, $5, $6, nightbook_now() + $7::interval)`, id, p.Stream, p.property, r.room, night.SetOf(r.dates), r.reason, r.retry)
	}
	if len(p.refusals) > 0 {
		batch.Queue(`UPDATE streams SET last_error = $3, failed_at = nightbook_now() WHERE connection_id = $1 AND stream = $2`, id, p.Stream, p.refusals[0].reason)
	}
	alert := l.connection.Alert(AlertRefused, string(p.Stream), refusal.Message{})
	batch.Queue(`SELECT coalesce(range_agg(nights), '{}'), coalesce(max(refusal), '') FROM redos WHERE connection_id = $1 AND stream = $2 AND refusal <> ''`,
		id, p.Stream).QueryRow(func(row pgx.Row) error { return row.Scan(&alert.Nights, &alert.Detail) })
	if err := tx.SendBatch(ctx, batch).Close(); err != nil {
		return err
	}
	if alert.Detail.IsZero() {
		return master.ClearAlert(ctx, tx, alert)
	}
	return master.RaiseAlert(ctx, tx, alert)
}

// recordSent keeps the stream's last 16 pushes for a case that may yet open, and tells the cases that are open.
// Opening one locks the cursor too, so a case either finds this push on record or is told of it here.
func (l *pushLease) recordSent(ctx context.Context, tx pgx.Tx, p *Push) error {
	var now time.Time
	var hasOpenCase bool
	err := tx.QueryRow(ctx, `
		UPDATE streams t SET sent_at = nightbook_now(), failures = 0, failing_since = NULL,
			push_versions = push_versions[cardinality(push_versions) - 14:] || $3::bigint,
			push_times = push_times[cardinality(push_times) - 14:] || $4::timestamptz,
			ack_times = ack_times[cardinality(ack_times) - 14:] || nightbook_now()
		WHERE connection_id = $1 AND stream = $2 RETURNING nightbook_now(), `+master.HasOpenCaseSQL,
		l.connection.ID, p.Stream, p.version, p.readAt).Scan(&now, &hasOpenCase)
	if errors.Is(err, pgx.ErrNoRows) {
		return errLeaseLost
	}
	if err != nil || !hasOpenCase {
		return err
	}
	return l.witnessPush(ctx, tx, p, now, nil)
}

// fail makes the stream wait. A wait that the partner asked for binds every stream.
func (l *pushLease) fail(ctx context.Context, tx pgx.Tx, p *Push, f *Failure, failures int) error {
	if f.Pause {
		if err := Pause(ctx, tx, l.connection, f.Reason); err != nil {
			return err
		}
	}
	wait := queue.Backoff(time.Second, eagerRetry, failures)
	if l.connection.Property.IsZero() {
		// It may be only this property that the app refuses, so the others must not wait long.
		_, err := tx.Exec(ctx, `UPDATE cursors SET failed_at = nightbook_now() WHERE connection_id = $1 AND stream = $2 AND property_id = $3`,
			l.connection.ID, p.Stream, p.property)
		if err != nil {
			return err
		}
	} else if p.FailingFor > eagerFor {
		wait = min(p.FailingFor/10, patientRetry)
	}
	var now time.Time
	var hasOpenCase bool
	err := tx.QueryRow(ctx, `
		UPDATE streams t SET failures = failures + 1, failing_since = coalesce(failing_since, nightbook_now()), failed_at = nightbook_now(),
			last_error = $4, not_before = greatest(not_before, nightbook_now() + $5::interval)
		WHERE connection_id = $1 AND stream = $3 AND EXISTS (SELECT FROM pushers WHERE connection_id = $1 AND lease = $2)
		RETURNING nightbook_now(), `+master.HasOpenCaseSQL,
		l.connection.ID, l.number, p.Stream, f.Reason, queue.Jitter(wait)).Scan(&now, &hasOpenCase)
	if err != nil && !errors.Is(err, pgx.ErrNoRows) {
		return err
	}
	if hasOpenCase && p.began { // Or else it failed before anything was sent.
		if err := l.witnessPush(ctx, tx, p, now, f); err != nil {
			return err
		}
	}
	if f.RetryAfter == 0 {
		return nil
	}
	return DelayPushes(ctx, tx, l.connection.ID, f.RetryAfter)
}

// DelayPushes makes all of a connection's streams wait, as its partner has asked.
func DelayPushes(ctx context.Context, tx pgx.Tx, id master.ConnectionID, wait time.Duration) error {
	_, err := tx.Exec(ctx, `UPDATE streams SET not_before = greatest(not_before, nightbook_now() + $2::interval) WHERE connection_id = $1`, id, wait)
	return err
}
