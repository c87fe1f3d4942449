package master

import (
	"context"

	"github.com/jackc/pgx/v5"

	"nightbook/master/night"
)

// This file alone says how many units a night has left. It says so in SQL too,
// because a claim is one conditional UPDATE and a search is one query.

// counts are the columns of a night row that stays decide.
type counts struct {
	units, booked, held, overflow, blocked, guarded, allotted, preparing int
}

// unsold returns the units that no stay takes. Blocks can make it negative.
func (c counts) unsold() int { return c.units - c.booked - c.held - c.blocked }

// unguarded returns the unsold units that no echo guards and that are set aside for nobody.
func (c counts) unguarded() int { return c.unsold() - c.guarded }

// left returns the unguarded units that no allotment keeps from sale.
func (c counts) left() int { return c.unguarded() - c.allotted }

// vacant returns the unsold units that are not kept empty before or after a guest.
func (c counts) vacant() int { return c.unsold() - c.preparing }

// forSale returns the units that a new guest could have. A guest who is there
// already may have their own gaps too, so a claim looks at those apart.
func (c counts) forSale() int { return c.left() - c.preparing }

// The first four, for a row n of the nights table.
const (
	unsoldSQL    = `(n.units - n.booked - n.held - n.blocked)`
	unguardedSQL = `(` + unsoldSQL + ` - n.guarded)`
	leftSQL      = `(` + unguardedSQL + ` - n.allotted)`
	vacantSQL    = `(` + unsoldSQL + ` - n.preparing)`
)

// countsAt returns the counts that a night would have under that demand.
func (s *snapshot) countsAt(at roomNight, total map[roomNight]demand) counts {
	units, d := s.rows[at].units, total[at]
	booked := min(d.guests, units)
	return counts{
		units: units, booked: booked, overflow: d.guests - booked, held: d.held, blocked: d.blocked, guarded: d.guarded, allotted: d.allotted,
		preparing: min(d.preparing, max(0, units-booked-d.held)),
	}
}

// left returns how many units of a room are for sale under that demand. A room that
// contains others needs the whole of each.
func (s *snapshot) left(room RoomID, n night.Night, total map[roomNight]demand) int {
	own := s.rows[roomNight{room, n}]
	if own.closed {
		return 0
	}
	left := own.units - total[roomNight{room, n}].preparing
	for _, part := range s.rooms[room].parts {
		at := roomNight{part, n}
		if s.rows[at].closed {
			return 0
		}
		left = min(left, s.countsAt(at, total).forSale()/s.rooms.takes(room, part, 1))
	}
	return max(0, left)
}

// UnsoldNightsSQL stands in a query for a table of (property_id, room_id, night, units):
// the units of each room that are open and vacant, whoever may sell them.
const UnsoldNightsSQL = `(
	SELECT r.property_id, r.id AS room_id, own.night, CASE WHEN own.closed OR own.preparing = own.units THEN 0 ELSE (
		SELECT greatest(0, min(CASE WHEN n.closed THEN 0 WHEN n.room_id = r.id THEN ` + vacantSQL + ` ELSE (` + vacantSQL + ` = n.units)::int END))
		FROM nights n WHERE n.room_id = ANY(r.parts) AND n.night = own.night) END AS units
	FROM rooms r JOIN nights own ON own.room_id = r.id) unsold_nights`

// Unsold returns how many units each room has left on each of those nights,
// whoever may sell them. It leaves out the nights that have none.
func Unsold(ctx context.Context, q Querier, property PropertyID, dates night.Range) (map[RoomID]map[night.Night]int, error) {
	rows, _ := q.Query(ctx, `SELECT room_id, night, units FROM `+UnsoldNightsSQL+`
		WHERE property_id = $1 AND night >= $2 AND night < $3 AND units > 0`,
		property, dates.From, dates.To)
	unsold := map[RoomID]map[night.Night]int{}
	var at roomNight
	var units int
	_, err := pgx.ForEachRow(rows, []any{&at.room, &at.night, &units}, func() error {
		if unsold[at.room] == nil {
			unsold[at.room] = map[night.Night]int{}
		}
		unsold[at.room][at.night] = units
		return nil
	})
	return unsold, err
}
