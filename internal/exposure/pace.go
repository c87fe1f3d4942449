package exposure

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"

	"nightbook/channels"
	"nightbook/master"
	"nightbook/master/night"
)

// freshFor is how long a sale goes before rooms that merely have pressing nights,
// so that a site that has stopped fetching does not keep its rooms ahead for ever.
const freshFor = 24 * time.Hour

// SetPace says which feeds of the properties, or of all if none is named, get extra
// polls. They are those of a room that has sold, until every site has heard and the
// grace has passed, and those of a room with pressing nights still open.
func (s *Service) SetPace(ctx context.Context, properties ...master.PropertyID) error {
	pressing, err := channels.Pressing(ctx, s.Pool, properties...)
	if err != nil {
		return err
	}
	var ids []master.PropertyID
	var nights []night.Set
	for id, set := range pressing {
		ids, nights = append(ids, id), append(nights, set)
	}
	// A connection that is being polled is skipped, and set on the next run. Without the
	// max, the planner hopes to meet an open night early, and scans all the rooms for each.
	_, err = s.Pool.Exec(ctx, `
		WITH sold AS MATERIALIZED (
			SELECT linked.id, bool_or(s.sold_at > nightbook_now() - $3::interval) AS fresh
			FROM sold_rooms s JOIN rooms r ON r.id = s.room_id JOIN rooms linked ON linked.property_id = r.property_id AND linked.parts && r.parts
			WHERE s.property_id = ANY($1) AND (s.grace_until > nightbook_now() OR s.room_id IN (SELECT room_id FROM exposures))
			GROUP BY linked.id
		), paces AS MATERIALIZED (
			SELECT r.id, CASE WHEN sold.fresh THEN $4::smallint WHEN sold.id IS NOT NULL OR EXISTS (
				SELECT FROM unnest(p.nights::datemultirange) run
				WHERE (SELECT max(units) FROM unsold_nights WHERE room_id = r.id AND night >= lower(run) AND night < upper(run)) > 0) THEN $5 ELSE $6 END AS pace
			FROM unnest($1::uuid[], $2::text[]) p (id, nights) JOIN rooms r ON r.property_id = p.id AND r.deleted_in IS NULL
			LEFT JOIN sold ON sold.id = r.id
		), wrong AS MATERIALIZED (
			SELECT c.id, p.pace FROM connections c JOIN paces p ON p.id = c.room_id WHERE c.pace <> p.pace FOR NO KEY UPDATE OF c SKIP LOCKED)
		UPDATE connections c SET pace = wrong.pace FROM wrong WHERE c.id = wrong.id`,
		pgx.QueryExecModeCacheDescribe, ids, nights, freshFor, channels.JustSold, channels.Brisk, channels.Ordinary)
	return err
}
