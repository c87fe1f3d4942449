package master

import (
	"context"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"
)

// StampUpdates gives its time to each change of a stay that has been committed since the last call.
// That is when it was made, unless its commit came after a later call: it is then stamped just after
// that one. So a change is never listed behind a time that a reader has seen, or has asked at.
// The transaction must be READ COMMITTED. It makes no writer of the calendar wait.
func StampUpdates(ctx context.Context, tx pgx.Tx) error {
	var last time.Time
	if err := tx.QueryRow(ctx, `SELECT up_to FROM stay_updates_stamped FOR UPDATE`).Scan(&last); err != nil {
		return fmt.Errorf("wait to stamp the changes of stays: %w", err)
	}
	// A change reaches all the stays that share its balance.
	_, err := tx.Exec(ctx, `
		WITH RECURSIVE taken AS (DELETE FROM stay_changes RETURNING stay_id, at),
		sharing AS (
			SELECT s.id, s.property_id, s.merged_into, s.group_id, s.replaces, t.at
			FROM (SELECT stay_id, max(at) AS at FROM taken GROUP BY stay_id) t JOIN stays s ON s.id = t.stay_id
			UNION SELECT o.*, x.at FROM sharing x, `+sharesDirectly+`),
		stamped AS (
			INSERT INTO stay_updates SELECT id, greatest(max(at), $1::timestamptz + '1 microsecond') FROM sharing GROUP BY id
			ON CONFLICT (stay_id) DO UPDATE SET at = excluded.at RETURNING at)
		UPDATE stay_updates_stamped SET up_to = greatest(up_to, nightbook_now(), (SELECT max(at) FROM stamped))`, last)
	if err != nil {
		return fmt.Errorf("stamp the changes of stays: %w", err)
	}
	return nil
}

// UpdateMark is a place in the order in which stays last changed.
type UpdateMark struct {
	At   time.Time
	Stay StayID // Zero is before all those that changed at that time.
}

// UpdatedStay is a stay, with when it last changed.
type UpdatedStay struct {
	Stay

	Updated time.Time
}

// UpdatedStays lists the stays whose last stamped change is after the mark, the earliest first.
func UpdatedStays(ctx context.Context, q Querier, f StayFilter, after UpdateMark, limit int) ([]UpdatedStay, error) {
	args, err := f.args()
	if err != nil {
		return nil, err
	}
	return list(ctx, q, func(row pgx.Row) (s UpdatedStay, err error) {
		err = row.Scan(append(s.columns().fields(), &s.Updated)...)
		return s, err
	}, `SELECT `+readStayColumns+`, u.at FROM stay_updates u JOIN stays s ON s.id = u.stay_id JOIN properties p ON p.id = s.property_id
		WHERE `+inStayFilter+` AND u.at >= $16 AND (u.at > $16 OR $14::uuid IS NULL OR u.stay_id > $14)
		ORDER BY u.at, u.stay_id LIMIT $15`, append(args, after.Stay, limit, after.At)...)
}

// MarkAllStaysChanged is for a restored backup, whose stays may be older than those that readers have.
func MarkAllStaysChanged(ctx context.Context, tx pgx.Tx) error {
	_, err := tx.Exec(ctx, `
		WITH stamped AS (UPDATE stay_updates_stamped SET up_to = greatest(up_to + '1 microsecond', nightbook_now()) RETURNING up_to)
		UPDATE stay_updates SET at = up_to FROM stamped`)
	return err
}
