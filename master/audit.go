package master

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"nightbook/master/night"
)

// CalendarBroken says that [Audit] has found a fault somewhere in the installation.
const CalendarBroken AlertKind = "calendar_broken"

// Invariant is something that every write leaves true, from tonight to the horizon.
type Invariant string

// The invariants. That no night has more guests and holds than beds is the
// database's own constraint on the counts.
const (
	RowsComplete   Invariant = "rows"     // Every room has a row for every night.
	CountsMatch    Invariant = "counts"   // A night's counts are what its stays add up to.
	OverflowInCase Invariant = "cases"    // A night with more guests than beds has an open case, if it needs one.
	VersionsInPast Invariant = "versions" // No night has a version that its property has yet to reach.
)

// Fault is an invariant that does not hold on some nights of a room.
type Fault struct {
	Invariant Invariant
	Property  Property
	Room      Room
	Nights    night.Set
}

// Audit checks a property's invariants, and locks nothing. The transaction must be
// REPEATABLE READ, so that what it compares belongs to one version.
func Audit(ctx context.Context, tx pgx.Tx, id PropertyID) ([]Fault, error) {
	var p Property
	var now time.Time
	var rooms []Room
	var open []Case
	var ahead []roomNight
	batch := &pgx.Batch{}
	batch.Queue(selectProperty, id).QueryRow(func(row pgx.Row) (err error) {
		p, err = scanProperty(row)
		return err
	})
	batch.Queue(`SELECT nightbook_now()`).QueryRow(func(row pgx.Row) error { return row.Scan(&now) })
	batch.Queue(selectRooms, id).Query(into(&rooms, scanRoom))
	batch.Queue(selectCases+`WHERE c.property_id = $1 AND c.closed_at IS NULL AND NOT c.by_hand`, id).Query(into(&open, scanCase))
	batch.Queue(`
		SELECT n.room_id, n.night FROM properties p JOIN rooms r ON r.property_id = p.id JOIN nights n ON n.room_id = r.id
		WHERE p.id = $1 AND n.night >= nightbook_now()::date - 2 AND greatest(n.version, n.rate_version) > p.version`, id).Query(into(&ahead, scanRoomNight))
	if err := tx.SendBatch(ctx, batch).Close(); err != nil {
		return nil, wrap(err, "audit property", id)
	}
	s := &snapshot{rooms: newLayout(rooms), nights: night.SetOf(p.Open).From(p.Tonight(now))}
	batch = &pgx.Batch{}
	s.load(batch, id, s.rooms.ids())
	if err := tx.SendBatch(ctx, batch).Close(); err != nil {
		return nil, wrap(err, "audit property", id)
	}
	total := tally(s.rooms.uses(s.stays), s.nights)
	s.addPreparing(total)
	var faults []Fault
	for _, room := range s.rooms.ids() {
		broken := map[Invariant][]night.Night{}
		for n := range s.nights.All() {
			if invariant := s.brokenAt(roomNight{room, n}, total, open, ahead); invariant != "" {
				broken[invariant] = append(broken[invariant], n)
			}
		}
		for _, invariant := range slices.Sorted(maps.Keys(broken)) {
			faults = append(faults, Fault{invariant, p, s.rooms[room], night.Collect(broken[invariant]...)})
		}
	}
	return faults, nil
}

// brokenAt returns the first invariant that fails on a room's night, if any does.
func (s *snapshot) brokenAt(at roomNight, total map[roomNight]demand, open []Case, ahead []roomNight) Invariant {
	row, exists := s.rows[at]
	d := total[at]
	covers := func(c Case) bool {
		return c.Nights.Contains(at.night) && slices.Contains(s.rooms.family(c.Room), at.room)
	}
	switch {
	case !exists:
		return RowsComplete
	case row.booked+row.overflow != d.guests || row.held != d.held || row.blocked != d.blocked, row.preparing != s.countsAt(at, total).preparing:
		return CountsMatch
	case row.overflow > 0 && !slices.ContainsFunc(open, covers) && s.needsCase(at, s.crowds([]roomNight{at})[at]):
		return OverflowInCase
	case slices.Contains(ahead, at):
		return VersionsInPast
	}
	return ""
}

// Repair makes the invariants hold again, taking the stays as the truth. A lost night
// comes back closed, since its price and the host's wishes are lost with it.
func (e *Editor) Repair(ctx context.Context) error {
	coming := night.Range{From: max(e.property.Open.From, e.tonight()), To: e.property.Open.To}
	rooms, nights := e.rooms.ids(), night.SetOf(coming)
	e.queue(`
		INSERT INTO nights (property_id, room_id, night, units, price, min_stay, version, rate_version, closed)
		SELECT r.property_id, r.id, $2::date + day, r.units, r.price, r.min_stay, 0, 0, true
		FROM rooms r, generate_series(0, $3::int - 1) day WHERE r.id = ANY($1) ON CONFLICT DO NOTHING`, rooms, coming.From, coming.Len())
	// Every night is stamped, since there is no knowing what partners were told.
	e.queue(`UPDATE nights SET version = $3, rate_version = $3 WHERE room_id = ANY($1) AND night >= $2`, rooms, coming.From, e.property.Version)
	e.record(HistoryLine{Action: ActionCalendarRepaired})
	return e.settle(ctx, change{rooms: rooms, nights: nights})
}
