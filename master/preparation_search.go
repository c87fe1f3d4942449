package master

import (
	"context"

	"github.com/jackc/pgx/v5"

	"nightbook/master/night"
)

// recountedPreparation has, for some rooms, the units that are kept empty on each night of a search.
type recountedPreparation map[string][]int

// preparingSQL is a night row's units that are kept empty, given the parameters that hold
// a [recountedPreparation] and the search's first night.
func preparingSQL(recounted, first string) string {
	return `CASE WHEN ` + recounted + `::jsonb IS NULL THEN preparing
		ELSE coalesce((` + recounted + `::jsonb -> room_id::text ->> (night - ` + first + `::date))::int, preparing) END`
}

// readBeforeSearch returns what a search needs besides the night rows, usually in one round trip. A hold
// that has lapsed is still in their counts, and its gaps cannot simply be subtracted, since others may share them.
func readBeforeSearch(ctx context.Context, q Querier, s Search) (zoneDates, recountedPreparation, error) {
	var dates zoneDates
	var withLapsed []PropertyID
	batch := &pgx.Batch{}
	dates.load(batch)
	batch.Queue(`
		SELECT DISTINCT p.id FROM stays h JOIN properties p ON p.id = h.property_id
		WHERE h.state = 'held' AND h.expires_at <= nightbook_now() AND h.nights && $3 AND `+inScope+`
			AND EXISTS (SELECT FROM rooms WHERE property_id = p.id AND preparation_nights > 0)`,
		s.Account, s.Property, night.SetOf(s.Dates).Widen(maxPreparationNights, maxPreparationNights)).Query(into(&withLapsed, scanValue[PropertyID]))
	if err := q.SendBatch(ctx, batch).Close(); err != nil || len(withLapsed) == 0 {
		return dates, nil, err
	}
	recounted := recountedPreparation{}
	for _, id := range withLapsed {
		v, err := ReadView(ctx, q, id, everyRoom, night.SetOf(s.Dates))
		if err != nil {
			return dates, nil, err
		}
		total := v.snapshot.demand(ConnectionID{})
		for room := range v.snapshot.rooms {
			for n := range s.Dates.All() {
				recounted[room.String()] = append(recounted[room.String()], v.snapshot.countsAt(roomNight{room, n}, total).preparing)
			}
		}
	}
	return dates, recounted, nil
}
