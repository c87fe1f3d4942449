package feed

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"

	"nightbook/ical"
	"nightbook/master"
	"nightbook/master/night"
	"nightbook/reconcile"
)

// namesGuestsFor is how long after a check-out date began in UTC a stored body may still name that
// guest: the date itself and the next morning, in the zone that is farthest west.
const namesGuestsFor = 48 * time.Hour

// storedBody returns the poll's body without the guests who have left, so that its age bounds theirs.
func (p polled) storedBody() []byte {
	if p.meaning == nil { // It was refused, so there is no telling who has.
		return ical.WithoutGuests(p.body)
	}
	return p.feed.WithoutPastGuests(p.body)
}

// EraseGuests implements [channels.Eraser]. A feed that loses its stored body is next fetched whole.
func (*Service) EraseGuests(ctx context.Context, tx pgx.Tx, before night.Night) error {
	storedBefore := before.Add(-1).Start(time.UTC).Add(namesGuestsFor)
	_, err := tx.Exec(ctx, `UPDATE feeds SET etag = '', last_modified = '', body = NULL WHERE body IS NOT NULL AND body_at < $1`, storedBefore)
	if err == nil {
		err = erasePolls(ctx, tx, storedBefore, before)
	}
	if err == nil {
		err = eraseMemories(ctx, tx, before)
	}
	if err != nil {
		return fmt.Errorf("erase from feeds the guests who left before %s: %w", before, err)
	}
	return nil
}

// erasePolls deletes the old saved polls. Those that an open case may need only lose the guests who have left.
func erasePolls(ctx context.Context, tx pgx.Tx, storedBefore time.Time, leftBefore night.Night) error {
	if _, err := tx.Exec(ctx, `DELETE FROM polls t WHERE at < $1 AND `+master.NoOpenCaseSQL, storedBefore); err != nil {
		return err
	}
	rows, _ := tx.Query(ctx, `SELECT connection_id, ticket FROM polls WHERE at < $1 FOR UPDATE`, storedBefore)
	kept, err := pgx.CollectRows(rows, pgx.RowToStructByPos[savedPoll])
	if err != nil {
		return err
	}
	for _, p := range kept {
		if err := p.eraseGuests(ctx, tx, leftBefore); err != nil {
			return err
		}
	}
	return nil
}

type savedPoll struct {
	Connection master.ConnectionID
	Ticket     int64
}

func (p savedPoll) eraseGuests(ctx context.Context, tx pgx.Tx, before night.Night) error {
	const where = ` WHERE connection_id = $1 AND ticket = $2`
	var body []byte
	if err := tx.QueryRow(ctx, `SELECT body FROM polls`+where, p.Connection, p.Ticket).Scan(&body); err != nil {
		return err
	}
	erased, err := ical.WithoutGuestsBefore(body, before)
	switch {
	case err != nil: // It is no calendar, so there is no telling whom it names.
		_, err = tx.Exec(ctx, `DELETE FROM polls`+where, p.Connection, p.Ticket)
	case !bytes.Equal(erased, body):
		_, err = tx.Exec(ctx, `UPDATE polls SET body = $3`+where, p.Connection, p.Ticket, erased)
	}
	return err
}

// eraseMemories is for the feeds that are no longer read. A poll forgets a stay soon after it ends.
func eraseMemories(ctx context.Context, tx pgx.Tx, before night.Night) error {
	var id master.ConnectionID
	var revision int64
	var stored []byte
	writes := &pgx.Batch{}
	rows, _ := tx.Query(ctx, `SELECT connection_id, revision, memory::text FROM feeds`)
	_, err := pgx.ForEachRow(rows, []any{&id, &revision, &stored}, func() error {
		var memory reconcile.Memory
		if err := json.Unmarshal(stored, &memory); err != nil {
			return err
		}
		memory, erased := memory.WithoutGuestsBefore(before)
		if !erased {
			return nil
		}
		text, err := json.Marshal(memory)
		writes.Queue(`UPDATE feeds SET memory = $3, revision = revision + 1 WHERE connection_id = $1 AND revision = $2`, id, revision, text)
		return err
	})
	if err != nil {
		return err
	}
	return tx.SendBatch(ctx, writes).Close()
}
