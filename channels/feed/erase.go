package feed

import (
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
	_, err := tx.Exec(ctx, `
		WITH bodies AS (
			UPDATE feeds SET etag = '', last_modified = '', body = NULL
			WHERE body IS NOT NULL AND body_at < ($1::date::timestamp AT TIME ZONE 'UTC') + $2::interval)
		DELETE FROM polls WHERE at < ($1::date::timestamp AT TIME ZONE 'UTC') + $2::interval`, before.Add(-1), namesGuestsFor)
	if err == nil {
		err = eraseMemories(ctx, tx, before)
	}
	if err != nil {
		return fmt.Errorf("erase from feeds the guests who left before %s: %w", before, err)
	}
	return nil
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
