package channels

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"

	"nightbook/master"
	"nightbook/master/night"
)

// staleSQL is true of a polled connection, named c, that has not been read whole in
// the last 30 minutes, or ever. Its site may have sold any night unseen.
const staleSQL = `(c.poll_at IS NOT NULL AND coalesce(c.read_at <= (SELECT nightbook_now()) - interval '30 minutes', true))`

// Failing reports whether the last poll failed, or read only part of the feed.
func (h PollHealth) Failing() bool { return h.Failures > 0 || h.Partial }

// Source is a polled connection whose site can sell a room's beds.
type Source struct {
	Connection

	// Stale says that it has not been read whole in the last 30 minutes, or ever.
	Stale bool
	// Due says that it is stale, or was last read whole longer ago than was asked.
	Due bool
	// Coming is the property's nights from today to its horizon.
	Coming night.Range
	// RefuseUnchecked is the property's setting.
	RefuseUnchecked bool
}

// Sources returns, for each room, the polled connections of the rooms that share its
// beds. It adds the property's hubs that are stale, whichever rooms they carry.
func Sources(ctx context.Context, q master.Querier, rooms []master.RoomID, age time.Duration) (map[master.RoomID][]Source, error) {
	rows, _ := q.Query(ctx, `
		SELECT `+connectionColumns+`, asked.id, `+staleSQL+`, coalesce(c.read_at < nightbook_now() - $2::interval, true),
			p.refuse_unchecked, p.horizon, p.timezone, nightbook_now()
		FROM rooms asked JOIN properties p ON p.id = asked.property_id
		JOIN connections c ON c.property_id = p.id AND c.poll_at IS NOT NULL LEFT JOIN rooms r ON r.id = c.room_id
		WHERE asked.id = ANY($1) AND (r.parts && asked.parts OR c.room_id IS NULL AND `+staleSQL+`)`, rooms, age)
	all := map[master.RoomID][]Source{}
	var s Source
	var room master.RoomID
	var timezone string
	var now time.Time
	fields := append(s.fields(), &room, &s.Stale, &s.Due, &s.RefuseUnchecked, &s.Coming.To, &timezone, &now)
	_, err := pgx.ForEachRow(rows, fields, func() error {
		zone, err := master.LoadZone(timezone)
		if err != nil {
			return err
		}
		s.Coming.From, s.Due = night.At(now, zone), s.Due || s.Stale
		all[room], s = append(all[room], s), Source{}
		return nil
	})
	return all, err
}
