package channels

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"

	"nightbook/master"
	"nightbook/master/night"
	"nightbook/master/refusal"
)

// The alerts that pushing raises.
const (
	AlertPaused         master.AlertKind = "push_paused"
	AlertStuck          master.AlertKind = "push_stuck"
	AlertUnacknowledged master.AlertKind = "booking_unacknowledged"
	AlertRefused        master.AlertKind = "push_refused"
	AlertDrift          master.AlertKind = "drift"
	AlertBookingsDiffer master.AlertKind = "bookings_differ"
)

// Alert returns an alert of that kind about the connection.
func (c Connection) Alert(kind master.AlertKind, subject string, detail refusal.Message) master.Alert {
	return master.Alert{Property: c.Property, Kind: kind, Seller: c.Seller(), Subject: subject, Detail: detail}
}

// CreatePusher stores a connection that can be pushed to. Nothing is sent until
// its streams are opened.
func CreatePusher(ctx context.Context, tx pgx.Tx, c Connection) (Connection, error) {
	c, err := Create(ctx, tx, c)
	if err != nil {
		return c, err
	}
	_, err = tx.Exec(ctx, `INSERT INTO pushers (connection_id) VALUES ($1)`, c.ID)
	return c, err
}

// OpenStreams starts following changes from now on. An open stream is left as it is.
func OpenStreams(ctx context.Context, tx pgx.Tx, c Connection, streams ...Stream) error {
	_, err := tx.Exec(ctx, `
		WITH opened AS (
			INSERT INTO streams (connection_id, stream, property_id) SELECT $1, unnest($3::text[]), $2
			ON CONFLICT DO NOTHING RETURNING stream)
		INSERT INTO cursors (connection_id, stream, property_id, acked, wanted, changed_at)
		SELECT $1, stream, p.id, p.version, p.version, nightbook_now() FROM opened, properties p
		WHERE (p.id = $2 OR $2 IS NULL) AND p.deleted_at IS NULL ON CONFLICT DO NOTHING`, c.ID, c.Property, streams)
	return err
}

// CloseStreams stops pushing to a connection, and forgets what was waiting.
func CloseStreams(ctx context.Context, tx pgx.Tx, id master.ConnectionID) error {
	_, err := tx.Exec(ctx, `WITH cursors AS (DELETE FROM cursors WHERE connection_id = $1) DELETE FROM streams WHERE connection_id = $1`, id)
	return err
}

// Resend queues every night on those streams, changed or not.
func Resend(ctx context.Context, tx pgx.Tx, id master.ConnectionID, streams ...Stream) error {
	_, err := tx.Exec(ctx, `
		INSERT INTO redos (connection_id, stream, property_id)
		SELECT connection_id, stream, c.property_id FROM cursors c JOIN streams USING (connection_id, stream)
		WHERE connection_id = $1 AND stream = ANY($2)`, id, streams)
	return err
}

// ResendToApps queues every night of the locked property for the connections that follow all properties.
func ResendToApps(ctx context.Context, tx pgx.Tx, property master.PropertyID) error {
	_, err := tx.Exec(ctx, `
		INSERT INTO redos (connection_id, stream, property_id)
		SELECT connection_id, stream, c.property_id FROM cursors c JOIN streams s USING (connection_id, stream)
		WHERE s.property_id IS NULL AND stream = $2 AND c.property_id = $1`, property, Counts)
	return err
}

// ResendNights queues some nights of a room, changed or not, if the stream is open.
func ResendNights(ctx context.Context, tx pgx.Tx, c Connection, stream Stream, room master.RoomID, nights night.Set) error {
	_, err := tx.Exec(ctx, `
		INSERT INTO redos (connection_id, stream, property_id, room_id, nights)
		SELECT connection_id, stream, property_id, $3, $4 FROM streams WHERE connection_id = $1 AND stream = $2`, c.ID, stream, room, nights)
	return err
}

// Pause stops pushing until [Resume], and tells the host why. What changes
// meanwhile is kept.
func Pause(ctx context.Context, tx pgx.Tx, c Connection, reason refusal.Message) error {
	tag, err := tx.Exec(ctx, `UPDATE pushers SET paused = $2 WHERE connection_id = $1 AND paused = ''`, c.ID, reason)
	if err != nil || tag.RowsAffected() == 0 {
		return err
	}
	return master.RaiseAlert(ctx, tx, c.Alert(AlertPaused, "", reason))
}

// Resume ends a pause or a long wait between retries.
func Resume(ctx context.Context, tx pgx.Tx, c Connection) error {
	batch := &pgx.Batch{}
	batch.Queue(`UPDATE pushers SET paused = '' WHERE connection_id = $1`, c.ID)
	batch.Queue(`UPDATE streams SET not_before = '-infinity', failures = 0, failing_since = NULL WHERE connection_id = $1 AND failures > 0`, c.ID)
	if err := tx.SendBatch(ctx, batch).Close(); err != nil {
		return err
	}
	return master.ClearAlert(ctx, tx, c.Alert(AlertPaused, "", refusal.Message{}))
}

// PushStatus is how pushing to a connection is going.
type PushStatus struct {
	Paused   refusal.Message // Why, if it is.
	Compared *time.Time
	Streams  []StreamStatus
}

// StreamStatus is what is waiting on one stream, and how its last push went.
type StreamStatus struct {
	Stream       Stream
	Behind       int64      // Versions of the calendar not yet acknowledged.
	WaitingSince *time.Time // Nil if nothing is waiting.
	Refused      int        // Nights that the partner would not take.
	LastSent     *time.Time
	Failing      bool
	LastError    refusal.Message
	LastFailure  *time.Time
}

// Overall takes the streams together. Its error is that of the first one that is failing.
func (p PushStatus) Overall() StreamStatus {
	var all StreamStatus
	for _, s := range p.Streams {
		if s.Failing && !all.Failing {
			all.Failing, all.LastError = true, s.LastError
		}
		if s.LastSent != nil && (all.LastSent == nil || s.LastSent.After(*all.LastSent)) {
			all.LastSent = s.LastSent
		}
		if s.WaitingSince != nil && (all.WaitingSince == nil || s.WaitingSince.Before(*all.WaitingSince)) {
			all.WaitingSince = s.WaitingSince
		}
		all.Refused = max(all.Refused, s.Refused)
	}
	return all
}

// GetPushStatus returns how pushing to a connection is going.
func GetPushStatus(ctx context.Context, q master.Querier, id master.ConnectionID) (PushStatus, error) {
	var s PushStatus
	if err := q.QueryRow(ctx, `SELECT paused, compared_at FROM pushers WHERE connection_id = $1`, id).Scan(&s.Paused, &s.Compared); err != nil {
		return s, orMissing(err)
	}
	rows, _ := q.Query(ctx, `
		SELECT s.stream, coalesce(c.behind, 0)::bigint, least(c.since, r.since), coalesce(r.refused, 0)::int, s.sent_at,
			s.failures > 0, s.last_error, s.failed_at
		FROM streams s,
		LATERAL (SELECT sum(wanted - acked) AS behind, min(waiting_since) AS since FROM cursors
			WHERE connection_id = s.connection_id AND stream = s.stream AND waiting_since IS NOT NULL) c,
		LATERAL (SELECT min(created_at) AS since, sum(upper(nights) - lower(nights)) FILTER (WHERE refusal <> '') AS refused FROM redos
			WHERE connection_id = s.connection_id AND stream = s.stream) r
		WHERE s.connection_id = $1 ORDER BY s.stream`, id)
	var err error
	s.Streams, err = pgx.CollectRows(rows, pgx.RowToStructByPos[StreamStatus])
	return s, err
}
