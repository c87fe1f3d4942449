package channels

import (
	"cmp"
	"context"
	"errors"
	"fmt"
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
	// budgetRetry is how long a push waits when its partner's budget is spent.
	budgetRetry = 2 * time.Second
	// eventSlice is how long a backlog of events may keep counts waiting.
	eventSlice = 30 * time.Millisecond
)

// step makes the connection's longest-waiting push, and reports whether there was
// one. News goes before whole calendars that are being sent again.
func (h *pushLease) step(ctx context.Context) (bool, error) {
	p := &Push{Connection: h.connection, lease: h}
	var failures int
	err := h.Pool.QueryRow(ctx, `
		SELECT d.stream, d.property_id, s.failures, coalesce(nightbook_now() - s.failing_since, '0')
		FROM due_pushes d JOIN streams s USING (connection_id, stream)
		LEFT JOIN cursors c ON (c.connection_id, c.stream, c.property_id) = (d.connection_id, d.stream, d.property_id)
		WHERE d.connection_id = $1 AND `+holding+`
		ORDER BY c.failed_at NULLS FIRST, d.bulk, d.ready_at, d.stream LIMIT 1`, h.connection.ID, h.number).Scan(&p.Stream, &p.property, &failures, &p.FailingFor)
	if errors.Is(err, pgx.ErrNoRows) {
		return false, nil
	}
	if err != nil {
		return false, fmt.Errorf("find the next push: %w", err)
	}
	err = h.readAndSend(ctx, p)
	failure, failed := errors.AsType[*Failure](err)
	switch {
	case err == nil:
		err = pgx.BeginFunc(ctx, h.Pool, func(tx pgx.Tx) error { return h.acknowledge(ctx, tx, p) })
	case errors.Is(err, ErrOverBudget):
		err = h.renew(ctx, p.Stream, budgetRetry)
	case failed && ctx.Err() == nil:
		h.Log.Warn("push failed", "connection", h.connection.ID, "stream", p.Stream, "reason", failure.Reason, "failures", failures+1)
		err = pgx.BeginFunc(ctx, h.Pool, func(tx pgx.Tx) error { return h.fail(ctx, tx, p, failure, failures) })
	case errors.Is(err, pgx.ErrNoRows), refusal.CodeOf(err) == refusal.NotFound:
		err = errLeaseLost // The connection or its stream has been deleted.
	}
	if err != nil {
		return false, fmt.Errorf("push %s of property %s: %w", p.Stream, p.property, err)
	}
	return true, nil
}

func (h *pushLease) readAndSend(ctx context.Context, p *Push) error {
	if err := h.read(ctx, p); err != nil {
		return err
	}
	if len(p.Events) > 0 {
		return h.sendEvents(ctx, p)
	}
	if len(p.Runs) > 0 {
		return h.send(ctx, p)
	}
	return nil
}

func (h *pushLease) send(ctx context.Context, p *Push) error {
	return queue.Recover(func() error { return h.pusher(h.connection).Send(ctx, p) })
}

// sendEvents sends a version's events at a time, for a short while. Those that
// went before a failure are acknowledged, so that a flaky partner makes progress.
func (h *pushLease) sendEvents(ctx context.Context, p *Push) error {
	backlog, began := p.Events, time.Now()
	for sent := 0; sent < len(backlog) && (sent == 0 || time.Since(began) < eventSlice); sent += len(p.Events) {
		end := sent
		for end < len(backlog) && backlog[end].Version == backlog[sent].Version {
			end++
		}
		p.Events = backlog[sent:end]
		if err := h.send(ctx, p); err != nil {
			if sent > 0 {
				err = cmp.Or(pgx.BeginFunc(ctx, h.Pool, func(tx pgx.Tx) error { return h.acknowledge(ctx, tx, p) }), err)
			}
			return err
		}
		p.version = backlog[sent].Version
	}
	return nil
}

// read fills a push with the current values of all that its stream lacks.
func (h *pushLease) read(ctx context.Context, p *Push) error {
	return pgx.BeginTxFunc(ctx, h.Pool, snapshotTx, func(tx pgx.Tx) error {
		var acked int64
		err := tx.QueryRow(ctx, `SELECT acked, wanted, changed_at, nightbook_now() FROM cursors WHERE connection_id = $1 AND stream = $2 AND property_id = $3`,
			h.connection.ID, p.Stream, p.property).Scan(&acked, &p.version, &p.Changed, &p.readAt)
		if err != nil {
			return err
		}
		if p.Stream == Stays {
			p.Property.ID = p.property
			p.Events, err = h.events(ctx, tx, h.connection, p.property, acked)
			return err
		}
		since := master.ChangeFilter{Property: p.property, CountsAfter: &acked, Also: map[master.RoomID]night.Set{}}
		if p.Stream == Rates {
			since.CountsAfter, since.RatesAfter = nil, &acked
		}
		var id int64
		var room master.RoomID
		var nights night.Set
		var due bool
		p.redos = nil
		rows, _ := tx.Query(ctx, `
			WITH queued AS (SELECT * FROM redos WHERE connection_id = $1 AND stream = $2 AND property_id = $3)
			SELECT id, room_id, nights, due_at <= nightbook_now() OR EXISTS (SELECT FROM queued WHERE room_id IS NULL AND due_at <= nightbook_now())
			FROM queued ORDER BY id`, h.connection.ID, p.Stream, p.property)
		_, err = pgx.ForEachRow(rows, []any{&id, &room, &nights, &due}, func() error {
			if !due {
				p.hasRefused = true
				return nil
			}
			p.Repeat = id
			p.redos = append(p.redos, id)
			if room.IsZero() { // The whole calendar.
				acked = 0
			}
			since.Also[room] = since.Also[room].Union(nights)
			return nil
		})
		if err != nil {
			return err
		}
		p.Snapshot, err = readSnapshot(ctx, tx, h.connection, since)
		return err
	})
}

func (s Sender) events(ctx context.Context, q master.Querier, c Connection, property master.PropertyID, after int64) ([]master.Event, error) {
	pusher, ok := DriverAs[EventPusher](s.Drivers, c.Kind)
	if !ok {
		return nil, nil
	}
	filter := pusher.Events(c)
	filter.Property, filter.After = property, after
	return master.NextEvents(ctx, q, filter)
}

// acknowledge records only the version that was read, so that a change made
// meanwhile still goes out.
func (h *pushLease) acknowledge(ctx context.Context, tx pgx.Tx, p *Push) error {
	id := h.connection.ID
	// A lost acknowledgement only repeats a push, and bookings wait on this row.
	if _, err := tx.Exec(ctx, `SET LOCAL synchronous_commit = off`); err != nil {
		return err
	}
	tag, err := tx.Exec(ctx, `
		UPDATE cursors SET acked = greatest(acked, $5), failed_at = NULL, waiting_since = CASE WHEN wanted > $5 THEN greatest(waiting_since, $6) END
		WHERE connection_id = $1 AND stream = $3 AND property_id = $4 AND `+holding,
		id, h.number, p.Stream, p.property, p.version, p.readAt)
	if err != nil {
		return err
	}
	if tag.RowsAffected() == 0 {
		return errLeaseLost
	}
	batch := &pgx.Batch{}
	if p.began {
		batch.Queue(`UPDATE streams SET sent_at = nightbook_now(), failures = 0, failing_since = NULL WHERE connection_id = $1 AND stream = $2`, id, p.Stream)
	}
	if len(p.redos) == 0 && len(p.refusals) == 0 && !p.hasRefused {
		return tx.SendBatch(ctx, batch).Close()
	}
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
	alert := h.connection.Alert(AlertRefused, string(p.Stream), refusal.Message{})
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

// fail makes the stream wait. A wait that the partner asked for binds every stream.
func (h *pushLease) fail(ctx context.Context, tx pgx.Tx, p *Push, f *Failure, failures int) error {
	if f.Pause {
		if err := Pause(ctx, tx, h.connection, f.Reason); err != nil {
			return err
		}
	}
	wait := queue.Backoff(time.Second, eagerRetry, failures)
	if h.connection.Property.IsZero() {
		// It may be only this property that the app refuses, so the others must not wait long.
		_, err := tx.Exec(ctx, `UPDATE cursors SET failed_at = nightbook_now() WHERE connection_id = $1 AND stream = $2 AND property_id = $3`,
			h.connection.ID, p.Stream, p.property)
		if err != nil {
			return err
		}
	} else if p.FailingFor > eagerFor {
		wait = min(p.FailingFor/10, patientRetry)
	}
	_, err := tx.Exec(ctx, `
		UPDATE streams SET failures = failures + 1, failing_since = coalesce(failing_since, nightbook_now()), failed_at = nightbook_now(),
			last_error = $4, not_before = greatest(not_before, nightbook_now() + $5::interval)
		WHERE connection_id = $1 AND stream = $3 AND EXISTS (SELECT FROM pushers WHERE connection_id = $1 AND lease = $2)`,
		h.connection.ID, h.number, p.Stream, f.Reason, queue.Jitter(wait))
	if err != nil || f.RetryAfter == 0 {
		return err
	}
	return DelayPushes(ctx, tx, h.connection.ID, f.RetryAfter)
}

// DelayPushes makes all of a connection's streams wait, as its partner has asked.
func DelayPushes(ctx context.Context, tx pgx.Tx, id master.ConnectionID, wait time.Duration) error {
	_, err := tx.Exec(ctx, `UPDATE streams SET not_before = greatest(not_before, nightbook_now() + $2::interval) WHERE connection_id = $1`, id, wait)
	return err
}
