package master

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"nightbook/master/night"
	"nightbook/master/terms"
)

// View is one room's calendar over some nights, as it stood at one version of
// its property. Lapsed holds are left out.
type View struct {
	Property Property
	Room     Room
	Now      time.Time
	snapshot *snapshot
}

// ReadView reads a room's calendar without locking it. If q is a transaction
// that holds the lock, the view includes its changes.
func ReadView(ctx context.Context, q Querier, property PropertyID, room RoomID, nights night.Set) (*View, error) {
	// The reads are separate statements, so they are repeated until no writer
	// came between them. A reader that keeps losing waits its turn instead.
	const attempts = 3
	for attempt := 1; ; attempt++ {
		v, whole, err := readView(ctx, q, property, room, nights, attempt >= attempts)
		if err != nil {
			return nil, wrap(err, "read the calendar of property", property)
		}
		if whole {
			return v, nil
		}
	}
}

func readView(ctx context.Context, q Querier, property PropertyID, room RoomID, nights night.Set, wait bool) (*View, bool, error) {
	rooms, err := Rooms(ctx, q, property, Page[Room]{})
	if err != nil {
		return nil, false, err
	}
	family, err := newLayout(rooms).around(room)
	if err != nil {
		return nil, false, err
	}
	v := &View{snapshot: &snapshot{rooms: newLayout(rooms), nights: nights}}
	first := selectProperty
	if wait {
		first += ` FOR SHARE`
	}
	var version int64
	batch := &pgx.Batch{}
	batch.Queue(first, property).QueryRow(func(row pgx.Row) (err error) {
		v.Property, err = scanProperty(row)
		return err
	})
	batch.Queue(selectRooms, property).Query(into(&rooms, scanRoom))
	v.snapshot.load(batch, property, family)
	batch.Queue(`SELECT version, nightbook_now() FROM properties WHERE id = $1`, property).
		QueryRow(func(row pgx.Row) error { return row.Scan(&version, &v.Now) })
	if err := q.SendBatch(ctx, batch).Close(); err != nil {
		return nil, false, err
	}
	v.snapshot.rooms = newLayout(rooms)
	v.snapshot.readNoticeAt(v.Now, v.Property.Zone)
	needed, err := v.snapshot.rooms.around(room)
	if err != nil {
		return nil, false, err
	}
	v.Room = v.snapshot.rooms[room]
	v.snapshot.dropLapsed(v.Now)
	unread := func(id RoomID) bool { return !slices.Contains(family, id) }
	readEnough := !slices.ContainsFunc(needed, unread) && v.snapshot.rooms.longestPreparation(needed) <= v.snapshot.reach
	return v, version == v.Property.Version && readEnough, nil
}

// around returns the rooms that a view of one room must read, or all of them for [everyRoom].
func (l layout) around(room RoomID) ([]RoomID, error) {
	if room == everyRoom {
		return l.ids(), nil
	}
	_, err := l.get(room)
	return l.family(room), err
}

// Today returns the date at the property when the view was read.
func (v *View) Today() night.Night { return v.Property.Today(v.Now) }

// Tonight returns the earliest night that still needed a bed when the view was read.
func (v *View) Tonight() night.Night { return v.Property.Tonight(v.Now) }

// forSale returns the view's nights that are neither past nor beyond the horizon.
func (v *View) forSale() night.Set {
	return v.snapshot.nights.Within(v.Property.Open).From(v.Tonight())
}

// Linked returns the rooms that have a bed in common with this one, itself included.
func (v *View) Linked() []RoomID { return v.snapshot.rooms.sharing(v.Room.ID) }

// Stays returns the live stays that take any of this room's beds, oldest first.
func (v *View) Stays() []Stay { return v.snapshot.staysOn(v.Room.ID, v.snapshot.nights) }

// ComingStays reads the confirmed stays that take any of this room's beds from tonight
// on, or whose gaps may, whether or not they are on the view's nights.
func (v *View) ComingStays(ctx context.Context, q Querier) ([]Stay, error) {
	return collect(ctx, q, scanStay, selectLiveStays+` AND s.state = 'confirmed' AND upper(s.nights) > $2`, v.Linked(), v.Tonight().Add(-v.snapshot.reach))
}

// WithoutHolds returns the view as it would be if every hold were released.
func (v *View) WithoutHolds() *View {
	firm, s := *v, *v.snapshot
	s.stays = slices.DeleteFunc(slices.Clone(s.stays), func(stay Stay) bool { return stay.State == Held })
	firm.snapshot = &s
	return &firm
}

// TreatingAsUnknown returns the view as it would be if nobody had called some stays guests.
func (v *View) TreatingAsUnknown(which func(Stay) bool) *View {
	changed, s := *v, *v.snapshot
	s.stays = slices.Clone(s.stays)
	for i, stay := range s.stays {
		if which(stay) {
			s.stays[i].Kind = Unknown
		}
	}
	changed.snapshot = &s
	return &changed
}

// NightState is one night of a room.
type NightState struct {
	terms.Rate

	Night     night.Night
	Available int // Units that a direct guest could book now.
	Units     int
	Closed    bool
	TooSoon   bool // It is inside the notice period, so only a host can book it.
	// Allotment covers some of the room's beds that night. It is nil if none does.
	Allotment *Allotment
}

// Nights returns every night of the view, in order.
func (v *View) Nights() []NightState {
	return v.snapshot.states(v.Room, v.snapshot.nights, v.forSale(), v.snapshot.demand(ConnectionID{}))
}

func (s *snapshot) states(room Room, nights, forSale night.Set, total map[roomNight]demand) []NightState {
	states := make([]NightState, 0, nights.Len())
	for n := range nights.All() {
		state := NightState{Night: n, Units: room.Units, Rate: terms.Rate{Price: room.Price, MinStay: room.MinStay}}
		if c, ok := s.rows[roomNight{room.ID, n}]; ok {
			state.Units, state.Rate, state.Closed = c.units, c.Rate, c.closed
		}
		state.MaxStay, state.TooSoon = cmp.Or(state.MaxStay, room.MaxStay), forSale.Contains(n) && room.tooSoon(n)
		if on := s.allotmentsOn(room.ID, n); len(on) > 0 {
			state.Allotment = &on[0]
		}
		if forSale.Contains(n) && !state.TooSoon {
			state.Available = s.left(room.ID, n, total)
		}
		states = append(states, state)
	}
	return states
}

// dropLapsed takes off the snapshot the holds that have run out.
func (s *snapshot) dropLapsed(now time.Time) {
	s.stays = slices.DeleteFunc(s.stays, func(stay Stay) bool { return stay.State == Held && !stay.Expires.After(now) })
}

// ClosedFor returns the nights on which nothing is left for a seller, live holds, preparation nights,
// allotments and the notice period included. The seller's own stays help to fill a room of several units, but
// never close a night alone, nor does the same reservation in another feed. Stays of a seller in omit that are not bookings
// are left out on the nights given there.
func (v *View) ClosedFor(seller ConnectionID, omit map[ConnectionID]night.Set) night.Set {
	s := v.snapshot
	var all, others []Stay
	for _, stay := range s.stays {
		if stay.Kind != Booking && stay.Room == stay.SoldRoom {
			stay.Nights = stay.Nights.Minus(omit[stay.Connection])
		}
		all = append(all, stay)
		if stay.Connection != seller {
			stay.Nights = stay.Nights.Minus(s.ownNightsOf(seller, stay))
			others = append(others, stay)
		}
	}
	withOwn, withoutOwn := s.sold(all, seller), s.sold(others, seller)
	var closed []night.Night
	for n := range v.forSale().All() {
		sharedWithOthers := slices.ContainsFunc(v.Room.parts, func(part RoomID) bool { return withoutOwn[roomNight{part, n}].taken() > 0 })
		if s.left(v.Room.ID, n, withoutOwn) == 0 || sharedWithOthers && s.left(v.Room.ID, n, withOwn) == 0 {
			closed = append(closed, n)
		}
	}
	return night.Collect(closed...).Union(v.allottedAway(seller, omit[seller])).Union(v.noticeFor(seller)).
		Union(v.closedForPreparation(seller, omit[seller]))
}

// KeptEmptyFor returns the nights that preparation or the notice period may close to a seller.
func (v *View) KeptEmptyFor(seller ConnectionID) night.Set {
	return v.noticeFor(seller).Union(v.closedForPreparation(seller, night.Set{}))
}

// StableUntil returns when the view will change even if nobody writes: at the
// next hold's expiry, at the room's cut-off, or at midnight or noon.
func (v *View) StableUntil() time.Time {
	until := night.NextMidnightOrNoon(v.Now, v.Property.Zone)
	if at := v.Room.noticeMovesAt; at != nil && at.Before(until) {
		until = *at
	}
	for _, s := range v.snapshot.stays {
		if s.State == Held && s.Expires.Before(until) {
			until = *s.Expires
		}
	}
	return until
}

// TakesWhole reports whether a stay takes this room by being in it, or in a room
// around it. Otherwise it is only in one of the rooms inside.
func (v *View) TakesWhole(s Stay) bool {
	return s.Room == v.Room.ID || slices.Contains(v.snapshot.rooms.inside(s.Room), v.Room.ID)
}
