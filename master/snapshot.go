package master

import (
	"context"
	"slices"

	"github.com/jackc/pgx/v5"

	"nightbook/master/night"
	"nightbook/master/terms"
)

// nightRow is a row of the nights table.
type nightRow struct {
	counts
	terms.Rate // Its MaxStay is zero where the room's applies.

	closed bool
	// ownUnits says that its units were set on the night, and do not follow the room's.
	ownUnits bool
}

// echoGuard is a row of the guards table; see [Editor.SetEchoGuard].
type echoGuard struct {
	seller Seller
	room   RoomID
	nights night.Set
}

// snapshot is some nights of some linked rooms, in memory, with what lies on them.
// All reasoning about counts is done on one.
type snapshot struct {
	rooms      layout
	nights     night.Set
	rows       map[roomNight]nightRow
	stays      []Stay
	guards     []echoGuard
	setAsides  []setAside
	allotments []Allotment
	// reach is the rooms' most preparation nights. Stays are read that far beyond
	// nights, along with the guests who have since been moved to another room.
	reach       int
	earlierLegs []Stay
}

// load queues the reads that fill the snapshot for a family of rooms.
func (s *snapshot) load(batch *pgx.Batch, property PropertyID, family []RoomID) {
	bounds := s.nights.Bounds()
	s.rows = make(map[roomNight]nightRow, len(family)*s.nights.Len())
	batch.Queue(`
		SELECT room_id, night, units, booked, held, overflow, blocked, guarded, allotted, preparing, price, min_stay, closed, own_units,
			max_stay, closed_to_arrival, closed_to_departure
		FROM nights WHERE room_id = ANY($1) AND night >= $2 AND night < $3 AND night <@ $4::datemultirange`,
		family, bounds.From, bounds.To, s.nights).Query(func(rows pgx.Rows) error {
		var at roomNight
		var c nightRow
		_, err := pgx.ForEachRow(rows, []any{&at.room, &at.night, &c.units, &c.booked, &c.held, &c.overflow, &c.blocked,
			&c.guarded, &c.allotted, &c.preparing, &c.Price, &c.MinStay, &c.closed, &c.ownUnits, &c.MaxStay, &c.ClosedToArrival, &c.ClosedToDeparture}, func() error {
			s.rows[at] = c
			return nil
		})
		return err
	})
	s.reach = s.rooms.longestPreparation(family)
	around := s.nights.Widen(s.reach, s.reach)
	if s.reach > 0 {
		s.loadEarlierLegs(batch, property, family, around.Bounds())
	}
	batch.Queue(selectLiveStays+` AND upper(s.nights) > $2 AND s.nights && $3::datemultirange ORDER BY s.id`,
		family, around.Bounds().From, around).Query(into(&s.stays, scanStay))
	batch.Queue(`SELECT seller_id, source, room_id, nights FROM guards WHERE property_id = $1 AND room_id = ANY($2)`,
		property, family).Query(into(&s.guards, func(row pgx.Row) (echoGuard, error) {
		var g echoGuard
		err := row.Scan(&g.seller.ID, &g.seller.Site, &g.room, &g.nights)
		return g, err
	}))
	batch.Queue(selectSetAsides+` AND room_id = ANY($2)`, property, family).Query(into(&s.setAsides, scanSetAside))
	batch.Queue(selectAllotments+`AND a.room_id = ANY($2) AND a.nights && $3 ORDER BY a.id`, property, family, s.nights).
		Query(into(&s.allotments, scanAllotment))
}

// snapshot sends the pending writes, then reads those nights of the rooms' family.
func (e *Editor) snapshot(ctx context.Context, rooms []RoomID, nights night.Set) (*snapshot, error) {
	s := &snapshot{rooms: e.rooms, nights: nights.Within(e.property.Open)}
	s.load(e.pending, e.property.ID, e.rooms.family(rooms...))
	return s, e.flush(ctx)
}

// sold returns what some stays ask of each night, with the units set aside for
// every seller but one.
func (s *snapshot) sold(stays []Stay, except ConnectionID) map[roomNight]demand {
	total := tally(s.rooms.uses(stays), s.nights)
	for _, r := range s.setAsides {
		if r.seller.ID == except {
			continue
		}
		for n, units := range s.unsold(r) {
			d := total[roomNight{r.room, n}]
			d.guarded += units
			total[roomNight{r.room, n}] = d
		}
	}
	return total
}

// demand returns what the stays, their gaps, set-aside units, echo guards and allotments ask of each
// night, as a seller sees it; or a direct guest, if seller is zero.
func (s *snapshot) demand(seller ConnectionID) map[roomNight]demand {
	total := s.sold(s.stays, seller)
	s.addPreparing(total)
	type claim struct {
		at    roomNight
		units int
	}
	var active []claim
	for _, g := range s.guards {
		for n := range g.nights.Intersect(s.nights).All() {
			if s.guarding(g, n, total) {
				for _, part := range s.rooms[g.room].parts {
					active = append(active, claim{roomNight{part, n}, s.rooms.takes(g.room, part, 1)})
				}
			}
		}
	}
	for _, c := range active {
		d := total[c.at]
		d.guarded += c.units
		total[c.at] = d
	}
	s.addAllotted(total, seller)
	return total
}

// guarding reports whether an echo guard counts on one of its nights. It does only while
// nothing else closes the room to its seller, so that an echo on the cottage never
// keeps one room closed for the sake of another, nor an allotment's echo the allotment, nor a
// notice period's echo the host's own walk-in.
func (s *snapshot) guarding(g echoGuard, n night.Night, total map[roomNight]demand) bool {
	return !s.rooms[g.room].tooSoon(n) && s.left(g.room, n, total) > 0 && !s.allotmentCloses(g.seller.ID, g.room, n, total)
}

// staysOn returns the stays that take a part of the room on any of those nights.
func (s *snapshot) staysOn(room RoomID, nights night.Set) []Stay {
	return slices.DeleteFunc(slices.Clone(s.stays), func(stay Stay) bool {
		return !stay.Nights.Overlaps(nights) || !s.rooms.share(room, stay.Room)
	})
}
