package master

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"nightbook/master/night"
)

// ChangeFilter selects the nights of a property that a seller must be told of.
type ChangeFilter struct {
	Property   PropertyID
	Connection ConnectionID // Whose availability to give.
	// CountsAfter selects the nights whose availability changed after that version, and
	// RatesAfter those whose price or restrictions did. Nil selects none.
	CountsAfter, RatesAfter *int64
	Also                    map[RoomID]night.Set // More nights, changed or not.
}

// Changes is the current state of some nights, from tonight on.
type Changes struct {
	Property Property // Its Version is the one that they were read at.
	Today    night.Night
	Rooms    map[RoomID]Room
	// Nights has each room's in order. A deleted room's have nothing available.
	Nights map[RoomID][]NightState
}

// ReadChanges reads what has changed. The transaction must be REPEATABLE READ, or
// hold the property's lock, so that the nights belong to one version.
func ReadChanges(ctx context.Context, tx pgx.Tx, f ChangeFilter) (Changes, error) {
	type stamped struct {
		room   RoomID
		nights night.Set
	}
	var c Changes
	var now time.Time
	var rooms, deleted []Room
	var counts, rates []stamped
	batch := &pgx.Batch{}
	batch.Queue(`SELECT `+propertyColumns+` FROM properties p WHERE id = $1`, f.Property).QueryRow(func(row pgx.Row) (err error) {
		c.Property, err = scanProperty(row)
		return err
	})
	batch.Queue(`SELECT nightbook_now()`).QueryRow(func(row pgx.Row) error { return row.Scan(&now) })
	batch.Queue(selectRooms, f.Property).Query(into(&rooms, scanRoom))
	batch.Queue(`SELECT `+roomColumns+` FROM rooms r WHERE property_id = $1 AND deleted_in > $2`, f.Property, f.CountsAfter).
		Query(into(&deleted, scanRoom))
	stampedAfter := func(column string, version *int64, dest *[]stamped) {
		if version == nil {
			return
		}
		batch.Queue(`
			SELECT r.id, n.nights FROM rooms r, LATERAL (
				SELECT range_agg(daterange(night, night + 1)) AS nights FROM nights
				WHERE room_id = r.id AND night >= nightbook_now()::date - 2 AND `+column+` > $2) n
			WHERE r.property_id = $1 AND n.nights IS NOT NULL`, f.Property, version).Query(into(dest, func(row pgx.Row) (stamped, error) {
			var s stamped
			err := row.Scan(&s.room, &s.nights)
			return s, err
		}))
	}
	stampedAfter("version", f.CountsAfter, &counts)
	stampedAfter("rate_version", f.RatesAfter, &rates)
	if err := tx.SendBatch(ctx, batch).Close(); err != nil {
		return c, wrap(err, "read the changes of property", f.Property)
	}
	c.Today, c.Nights = c.Property.Today(now), map[RoomID][]NightState{}
	s := &snapshot{rooms: newLayout(rooms)}
	s.readNoticeAt(now, c.Property.Zone)
	c.Rooms = s.rooms
	wanted := map[RoomID]night.Set{}
	maps.Copy(wanted, f.Also)
	for _, changed := range rates {
		wanted[changed.room] = wanted[changed.room].Union(changed.nights)
	}
	for _, changed := range counts {
		for id, room := range s.rooms {
			if id == changed.room || slices.Contains(room.parts, changed.room) {
				wanted[id] = wanted[id].Union(changed.nights)
			}
		}
	}
	for _, room := range deleted {
		c.Nights[room.ID] = s.states(room, night.SetOf(night.Range{From: c.Today, To: c.Property.Open.To}), night.Set{}, nil)
	}
	return c, c.fill(ctx, tx, s, wanted, f.Connection, now)
}

func (c *Changes) fill(ctx context.Context, tx pgx.Tx, s *snapshot, wanted map[RoomID]night.Set, seller ConnectionID, now time.Time) error {
	for id, nights := range wanted {
		wanted[id] = nights.Within(c.Property.Open).From(c.Property.Tonight(now))
		if _, exists := s.rooms[id]; !exists || wanted[id].Empty() {
			delete(wanted, id)
		}
		s.nights = s.nights.Union(wanted[id])
	}
	if len(wanted) == 0 {
		return nil
	}
	batch := &pgx.Batch{}
	s.load(batch, c.Property.ID, s.rooms.family(slices.Collect(maps.Keys(wanted))...))
	if err := tx.SendBatch(ctx, batch).Close(); err != nil {
		return wrap(err, "read the changed nights of property", c.Property.ID)
	}
	s.dropLapsed(now)
	total := s.demand(seller)
	for id, nights := range wanted {
		c.Nights[id] = s.states(s.rooms[id], nights, nights, total)
	}
	for _, r := range s.setAsides {
		if r.seller.ID == seller {
			unsold := s.unsold(r)
			for i, state := range c.Nights[r.room] {
				c.Nights[r.room][i].Available = min(state.Available, unsold[state.Night])
			}
		}
	}
	return nil
}
