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
	// budgetRetry is how long a push waits when its partner's budget is spent.
	budgetRetry = 2 * time.Second
	// eventSlice is how long a backlog of events may keep counts waiting.
	eventSlice = 30 * time.Millisecond
)

// step makes the connection's longest-waiting push, and reports whether there was
// one. News goes before whole calendars that are being sent again.
func (l *pushLease) step(ctx context.Context) (bool, error) {
	p := &Push{Connection: l.connection, lease: l}
	var failures int
	err := l.Pool.QueryRow(ctx, `
		SELECT d.stream, d.property_id, s.failures, coalesce(nightbook_now() - s.failing_since, '0')
		FROM due_pushes d JOIN streams s USING (connection_id, stream)
		LEFT JOIN cursors c ON (c.connection_id, c.stream, c.property_id) = (d.connection_id, d.stream, d.property_id)
		WHERE d.connection_id = $1 AND `+holding+`
		ORDER BY c.failed_at NULLS FIRST, d.bulk, d.ready_at, d.stream LIMIT 1`, l.connection.ID, l.number).Scan(&p.Stream, &p.property, &failures, &p.FailingFor)
	if errors.Is(err, pgx.ErrNoRows) {
		return false, nil
	}
	if err != nil {
		return false, fmt.Errorf("find the next push: %w", err)
	}
	err = l.readAndSend(ctx, p)
	failure, failed := errors.AsType[*Failure](err)
	switch {
	case err == nil:
		err = pgx.BeginFunc(ctx, l.Pool, func(tx pgx.Tx) error { return l.acknowledge(ctx, tx, p) })
	case errors.Is(err, ErrOverBudget):
		err = l.renew(ctx, p.Stream, budgetRetry)
	case failed && ctx.Err() == nil:
		l.Log.Warn("push failed", "connection", l.connection.ID, "stream", p.Stream, "reason", failure.Reason, "failures", failures+1)
		err = pgx.BeginFunc(ctx, l.Pool, func(tx pgx.Tx) error { return l.fail(ctx, tx, p, failure, failures) })
	case errors.Is(err, pgx.ErrNoRows), refusal.CodeOf(err) == refusal.NotFound:
		err = errLeaseLost // The connection or its stream has been deleted.
	}
	if err != nil {
		return false, fmt.Errorf("push %s of property %s: %w", p.Stream, p.property, err)
	}
	return true, nil
}

func (l *pushLease) readAndSend(ctx context.Context, p *Push) error {
	if err := l.read(ctx, p); err != nil {
		return err
	}
	if len(p.Events) > 0 {
		return l.sendEvents(ctx, p)
	}
	if len(p.Runs) > 0 {
		return l.send(ctx, p)
	}
	return nil
}

func (l *pushLease) send(ctx context.Context, p *Push) error {
	return queue.Recover(func() error { return l.pusher(l.connection).Send(ctx, p) })
}

// sendEvents sends a version's events at a time, for a short while. Those that
// went before a failure are acknowledged, so that a flaky partner makes progress.
func (l *pushLease) sendEvents(ctx context.Context, p *Push) error {
	backlog, began := p.Events, time.Now()
	for sent := 0; sent < len(backlog) && (sent == 0 || time.Since(began) < eventSlice); sent += len(p.Events) {
		end := sent
		for end < len(backlog) && backlog[end].Version == backlog[sent].Version {
			end++
		}
		p.Events = backlog[sent:end]
		if err := l.send(ctx, p); err != nil {
			if sent > 0 {
				err = cmp.Or(pgx.BeginFunc(ctx, l.Pool, func(tx pgx.Tx) error { return l.acknowledge(ctx, tx, p) }), err)
			}
			return err
		}
		p.version = backlog[sent].Version
	}
	return nil
}

// read fills a push with the current values of all that its stream lacks.
func (l *pushLease) read(ctx context.Context, p *Push) error {
	return pgx.BeginTxFunc(ctx, l.Pool, snapshotTx, func(tx pgx.Tx) error {
		var acked int64
		err := tx.QueryRow(ctx, `SELECT acked, wanted, changed_at, nightbook_now() FROM cursors WHERE connection_id = $1 AND stream = $2 AND property_id = $3`,
			l.connection.ID, p.Stream, p.property).Scan(&acked, &p.version, &p.Changed, &p.readAt)
		if err != nil {
			return err
		}
		if p.Stream == Stays {
			p.Property.ID = p.property
			p.Events, err = l.events(ctx, tx, l.connection, p.property, acked)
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
			FROM queued ORDER BY id`, l.connection.ID, p.Stream, p.property)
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
		p.Snapshot, err = readSnapshot(ctx, tx, l.connection, since)
		return err
	})
}

func (s Sender) events(ctx context.Context, q master.Querier, c Connection, property master.PropertyID, after int64) ([]master.Event, error) {
	pusher, ok := DriverAs[EventPusher](s.Drivers, c.Kind)
	if !ok {
		return nil, nil
	}
	filter := pusher.Events(c)
	filter.Property, filter.After, filter.Connection = property, after, c.ID
	var err error
	if filter.Details, err = SharesGuests(ctx, q, c.ID); err != nil {
		return nil, err
	}
	return master.NextEvents(ctx, q, filter)
}
