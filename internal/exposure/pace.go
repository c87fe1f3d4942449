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

// SetPaces brings up to date the pace of the properties that have changed, as each does
// at its midnight, and of those whose sales may have stopped counting.
func (s *Service) SetPaces(ctx context.Context) error {
	rows, _ := s.Pool.Query(ctx, `
		SELECT p.id, p.version, nightbook_now() FROM properties p LEFT JOIN sale_cursors c ON c.property_id = p.id
		WHERE p.version > coalesce(c.paced, 0) OR p.id IN (
			SELECT property_id FROM sold_rooms WHERE grace_until > '-infinity' UNION SELECT property_id FROM exposures)`)
	var ids []master.PropertyID
	var versions []int64
	var id master.PropertyID
	var version int64
	var began time.Time
	_, err := pgx.ForEachRow(rows, []any{&id, &version, &began}, func() error {
		ids, versions = append(ids, id), append(versions, version)
		return nil
	})
	if err != nil || len(ids) == 0 {
		return err
	}
	unfinished, err := s.setPace(ctx, ids)
	if err != nil {
		return err
	}
	// A row that Watch is moving on is left, and its property is looked at again.
	_, err = s.Pool.Exec(ctx, `
		WITH done AS (
			SELECT * FROM unnest($1::uuid[], $2::bigint[]) seen (property_id, version) WHERE property_id NOT IN (SELECT unnest($3::uuid[]))
		), ended AS MATERIALIZED (
			SELECT room_id FROM sold_rooms s JOIN done USING (property_id)
			WHERE s.grace_until > '-infinity' AND s.grace_until <= $4 FOR NO KEY UPDATE OF s SKIP LOCKED
		), forgotten AS (
			UPDATE sold_rooms s SET grace_until = '-infinity' FROM ended WHERE s.room_id = ended.room_id
		), free AS MATERIALIZED (
			SELECT property_id, done.version FROM sale_cursors c JOIN done USING (property_id)
			WHERE c.paced < done.version FOR NO KEY UPDATE OF c SKIP LOCKED)
		UPDATE sale_cursors c SET paced = free.version FROM free WHERE c.property_id = free.property_id`,
		pgx.QueryExecModeCacheDescribe, ids, versions, unfinished, began)
	return err
}

// setPace says which feeds of the properties get extra polls. They are those of a room
// that has sold, until every site has heard and the grace has passed, and those of a
// room with pressing nights still open. It skips a feed that is being polled, and
// returns the properties of those.
func (s *Service) setPace(ctx context.Context, properties []master.PropertyID) ([]master.PropertyID, error) {
	pressing, err := channels.HighRiskNights(ctx, s.Pool, properties...)
	if err != nil {
		return nil, err
	}
	var ids []master.PropertyID
	var runs []night.Range
	for id, set := range pressing {
		for _, run := range set.Runs() {
			ids, runs = append(ids, id), append(runs, run)
		}
	}
	// Without the max, the planner hopes to meet an open night early, and scans all the rooms for each.
	rows, _ := s.Pool.Query(ctx, `
		WITH sold AS MATERIALIZED (
			SELECT linked.id, bool_or(s.sold_at > nightbook_now() - $3::interval) AS fresh
			FROM sold_rooms s JOIN rooms r ON r.id = s.room_id JOIN rooms linked ON linked.property_id = r.property_id AND linked.parts && r.parts
			WHERE s.property_id = ANY($1) AND (s.grace_until > nightbook_now() OR s.room_id IN (SELECT room_id FROM exposures))
			GROUP BY linked.id
		), paces AS MATERIALIZED (
			SELECT r.id, CASE WHEN sold.fresh THEN $4::smallint WHEN sold.id IS NOT NULL OR EXISTS (
				SELECT FROM unnest(p.nights) run
				WHERE (SELECT max(units) FROM `+master.UnsoldNightsSQL+`
					WHERE room_id = r.id AND night >= lower(run) AND night < upper(run)) > 0) THEN $5 ELSE $6 END AS pace
			FROM (SELECT id, range_agg(run) FROM unnest($1::uuid[], $2::daterange[]) risky (id, run) GROUP BY id) p (id, nights)
			JOIN rooms r ON r.property_id = p.id AND r.deleted_in IS NULL
			LEFT JOIN sold ON sold.id = r.id
		)
		SELECT c.id, p.pace FROM connections c JOIN paces p ON p.id = c.room_id WHERE c.pace <> p.pace`,
		pgx.QueryExecModeCacheDescribe, ids, runs, freshFor, channels.JustSoldPace, channels.FastPace, channels.NormalPace)
	changes, err := pgx.CollectRows(rows, pgx.RowToStructByPos[channels.PaceChange])
	if err != nil {
		return nil, err
	}
	return channels.ChangePaces(ctx, s.Pool, changes)
}
