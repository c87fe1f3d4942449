package master

import (
	"cmp"
	"context"
	"time"

	"github.com/jackc/pgx/v5"

	"nightbook/master/night"
)

// settingUp is how long after a property came here a room that is added is taken to have been there all along.
const settingUp = 7 * 24 * time.Hour

// RoomCapacity is how many units a room had on each night of a range.
type RoomCapacity struct {
	Room

	Deleted bool
	// Existed is the nights on which it was part of the house. It is empty for a deleted room that never had a guest.
	Existed night.Range
	units   map[night.Night]int // Of the nights that still have rows.
}

// UnitsOn returns the units that the room had on a night. For one whose row is gone, that is as many as it has now.
func (c RoomCapacity) UnitsOn(n night.Night) int {
	if units, known := c.units[n]; known {
		return units
	}
	return c.Units
}

// Capacities lists a property's rooms, oldest first and the deleted ones too, with their units on the dates.
func Capacities(ctx context.Context, q Querier, p Property, dates night.Range) ([]RoomCapacity, error) {
	all, err := collect(ctx, q, func(row pgx.Row) (RoomCapacity, error) {
		c := RoomCapacity{Existed: dates}
		var created time.Time
		var deleted *time.Time
		var firstStay *night.Night
		err := row.Scan(append(c.columns().fields(), &created, &deleted, &firstStay, &c.units)...)
		if added := p.Today(created); created.Sub(p.Created) > settingUp {
			c.Existed.From = min(added, *cmp.Or(firstStay, &added))
		}
		if deleted != nil {
			c.Deleted, c.Existed.To = true, p.Today(*deleted)
		}
		if c.Deleted && firstStay == nil {
			c.Existed = night.Range{}
		}
		return c, err
	}, `
		SELECT `+roomColumns+`, r.created_at, r.deleted_at,
			(SELECT min(check_in) FROM stays WHERE room_id = r.id AND state = 'confirmed' AND kind = 'booking'),
			(SELECT jsonb_object_agg(night, units) FROM nights WHERE room_id = r.id AND night >= $2 AND night < $3 AND units <> r.units)
		FROM rooms r WHERE property_id = $1 ORDER BY id`, p.ID, dates.From, dates.To)
	return all, wrap(err, "read the capacity of property", p.ID)
}
