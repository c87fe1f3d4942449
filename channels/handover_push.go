package channels

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"

	"nightbook/master"
	"nightbook/master/night"
)

// pushPatience is how late a push partner may be before a handover is stuck on it.
const pushPatience = 15 * time.Minute

// PushHoldups is [HandoverChecker] for a [Pusher]. Its site has stopped selling once it has
// acknowledged the closure, and its bookings were read, at readAt, at least saleDelay after that.
func PushHoldups(ctx context.Context, q master.Querier, c Connection, a master.AllotmentState, now, readAt time.Time, saleDelay time.Duration) ([]Holdup, error) {
	var acked, told, refusing bool
	var owed night.Set // Nights that the partner refused, or that are to be sent again.
	var ackedAt, behindSince time.Time
	err := q.QueryRow(ctx, `
		SELECT coalesce(k.acked >= $4, false), k.acked IS NOT NULL AND p.paused = '', coalesce(r.refusing, false), coalesce(r.nights, '{}'),
			coalesce((SELECT at FROM handover_acks WHERE allotment_id = $3 AND connection_id = $1), nightbook_now()),
			coalesce(least(k.waiting_since, r.since), nightbook_now())
		FROM pushers p LEFT JOIN cursors k ON k.connection_id = p.connection_id AND k.stream = $2,
		LATERAL (SELECT range_agg(CASE WHEN room_id IS NULL THEN $5 ELSE nights * $5 END) AS nights, min(created_at) AS since,
				bool_or(refusal <> '') AS refusing
			FROM redos WHERE connection_id = $1 AND stream = $2 AND (room_id IS NULL OR nights && $5::datemultirange)) r
		WHERE p.connection_id = $1`, c.ID, Counts, a.ID, a.Version, a.Pending).Scan(&acked, &told, &refusing, &owed, &ackedAt, &behindSince)
	if err != nil {
		return nil, orMissing(err)
	}
	if !acked || !owed.Empty() {
		refused := refusing && now.Sub(a.Created) > pushPatience // A refusal is renewed at each retry.
		return []Holdup{{Connection: c, Step: AwaitAck, Nights: a.Pending, Stuck: !told || refused || now.Sub(behindSince) > pushPatience}}, nil
	}
	due := ackedAt.Add(saleDelay)
	if !readAt.Before(due) {
		return nil, nil
	}
	return []Holdup{{Connection: c, Step: AwaitBookings, Nights: a.Pending, Due: due, Stuck: now.Sub(due) > pushPatience}}, nil
}

func noteAck(ctx context.Context, tx pgx.Tx, allotment master.AllotmentID, c Connection) error {
	_, err := tx.Exec(ctx, `
		INSERT INTO handover_acks (allotment_id, connection_id, property_id, at)
		SELECT id, $2, property_id, nightbook_now() FROM allotments WHERE id = $1 FOR KEY SHARE SKIP LOCKED ON CONFLICT DO NOTHING`, allotment, c.ID)
	return err
}
