package importer

import (
	"cmp"
	"maps"
	"slices"

	"nightbook/master"
	"nightbook/master/night"
)

// roomChoice gives each row one of the rooms that its title stands for. Each ground is tried for all
// the rows before the next, so that no row takes a room to which a later one has the better claim.
type roomChoice struct {
	*downloadImport

	fates map[master.StayID]stayFate
}

// stayFate is what the files say of a stay that is here. Zero is nothing.
type stayFate int

const (
	staysPut stayFate = iota + 1
	changesDates
	isCalledOff
)

// roomsOf returns the rooms that a row may be in.
func (m *propertyImport) roomsOf(b Booking) (ids []master.RoomID) {
	for _, name := range b.listingRooms {
		if room, err := m.roomNamed("room", name); err == nil {
			ids = append(ids, room.ID)
		}
	}
	return ids
}

// hasNoPlaceFor reports whether the reservation's rows already fill a row's listing on its nights.
func (d *downloadImport) hasNoPlaceFor(r *codedRows, row *downloadRow) bool {
	taken, units := 0, 0
	for _, other := range r.rows {
		if !other.Cancelled && slices.Equal(other.rooms, row.rooms) && other.Dates.Overlaps(row.Dates) {
			taken += other.Units
		}
	}
	for _, room := range row.rooms {
		units += d.unitsOf(room)
	}
	return !row.Cancelled && row.noRoom == nil && taken > 0 && taken+row.Units > units
}

func (d *downloadImport) chooseRooms(reservations []*codedRows) {
	if !slices.ContainsFunc(d.planned.Bookings, func(b Booking) bool { return len(b.listingRooms) > 1 }) {
		return
	}
	c := roomChoice{d, map[master.StayID]stayFate{}}
	first := map[string]*codedRows{}
	var open []*downloadRow
	for _, r := range reservations {
		key := codeKey(r.site, r.code)
		if rows := c.byCode(r); first[key] == nil {
			first[key], open = r, append(open, rows...)
		}
	}
	open = c.bySitesClosedNights(c.bySameDates(open))
	c.byVacancy(slices.DeleteFunc(open, c.byDroppedEntry))
	for _, r := range reservations {
		if earlier := first[codeKey(r.site, r.code)]; earlier != r && !earlier.cancelled() {
			r.follow(earlier)
		}
	}
}

// follow puts a reservation that the files have twice in the same rooms both times.
func (r *codedRows) follow(earlier *codedRows) {
	rest := slices.Clone(earlier.rows)
	for _, row := range r.rows {
		if i := slices.IndexFunc(rest, func(other *downloadRow) bool { return slices.Contains(row.rooms, other.said.Room) }); i >= 0 {
			row.said.Room = rest[i].said.Room
			rest = slices.Delete(rest, i, i+1)
		}
	}
}

// byCode leaves each of a reservation's stays in its room, and returns the rows that have yet to be given one.
// A stay with other dates may have to change its room, but that comes first among equals.
func (c roomChoice) byCode(r *codedRows) (open []*downloadRow) {
	stays, rows := c.here.ofReservation(r), slices.Clone(r.rows)
	for _, fits := range []func(*downloadRow, master.Stay) bool{
		func(row *downloadRow, s master.Stay) bool {
			return s.Live() != row.Cancelled && c.sameDates(row.Dates, s.Dates)
		},
		func(_ *downloadRow, s master.Stay) bool { return s.Live() },
		func(*downloadRow, master.Stay) bool { return true },
	} {
		rows = slices.DeleteFunc(rows, func(row *downloadRow) bool {
			i := slices.IndexFunc(stays, func(s master.Stay) bool { return row.roomOf(s) >= 0 && fits(row, s) })
			if i < 0 {
				return false
			}
			if !c.keepsRoom(row, stays[i]) {
				open = append(open, row)
			}
			stays = slices.Delete(stays, i, i+1)
			return true
		})
	}
	return append(open, slices.DeleteFunc(rows, func(row *downloadRow) bool { return row.Cancelled || row.noRoom != nil })...)
}

// roomOf returns which of the row's rooms a stay was sold for or is in, or -1.
func (row *downloadRow) roomOf(s master.Stay) int {
	if i := slices.Index(row.rooms, s.SoldRoom); i >= 0 {
		return i
	}
	return slices.Index(row.rooms, s.Room)
}

// keepsRoom puts a row in its stay's room, and reports whether that is settled.
func (c roomChoice) keepsRoom(row *downloadRow, s master.Stay) bool {
	i := row.roomOf(s)
	row.said.Room = row.rooms[i]
	row.rooms = slices.Concat(row.rooms[i:i+1], row.rooms[:i], row.rooms[i+1:])
	if row.Cancelled {
		c.fates[s.ID] = isCalledOff
		return true
	}
	c.fates[s.ID] = staysPut
	if c.sameDates(row.Dates, s.Dates) || c.isReported(s, row.Dates) {
		return true
	}
	if older := slices.IndexFunc(row.rooms, func(room master.RoomID) bool { return s.WasDownloadedAt(room, row.Dates) }); older >= 0 {
		row.said.Room = row.rooms[older]
		return true
	}
	c.fates[s.ID] = changesDates
	return false
}

// bySameDates gives rows the stays that have just their dates: first those with a name, which must be their guest's.
func (c roomChoice) bySameDates(rows []*downloadRow) []*downloadRow {
	for _, named := range []bool{true, false} {
		rows = slices.DeleteFunc(rows, func(row *downloadRow) bool {
			for _, room := range row.rooms {
				for _, s := range c.here.soldOn(room, row.Dates) {
					if c.fates[s.ID] == 0 && c.mayBe(row, s) && c.sameDates(row.Dates, s.Dates) && named == (s.EnteredGuest().Name != "") {
						row.said.Room, c.fates[s.ID] = room, staysPut
						return true
					}
				}
			}
			return false
		})
	}
	return rows
}

// bySitesClosedNights puts rows where their site's calendar has closed their nights for nobody that we know.
func (c roomChoice) bySitesClosedNights(rows []*downloadRow) (left []*downloadRow) {
	today := c.property.Today(c.now)
	bySite := map[string][]*downloadRow{}
	for _, row := range rows {
		if row.Dates.To <= today {
			left = append(left, row)
		} else {
			bySite[row.Source] = append(bySite[row.Source], row)
		}
	}
	for _, site := range slices.Sorted(maps.Keys(bySite)) {
		closed := vacancies{changes: map[roomNight]int{}, nightsOf: func(row *downloadRow) night.Range {
			return night.Range{From: max(row.Dates.From, today), To: row.Dates.To}
		}}
		for id, s := range c.here.byID {
			unclaimed := c.fates[id] != staysPut && (c.fates[id] != 0 || s.Code == "")
			if _, onFeed := c.listings.of(s); onFeed && s.Live() && s.Source == site && s.Kind != master.Block && unclaimed {
				for _, run := range s.Nights.Minus(s.Leaving).Runs() {
					closed.add(s.SoldRoom, run, s.Units)
				}
			}
		}
		left = append(left, closed.fill(bySite[site])...)
	}
	return left
}

// byDroppedEntry puts a row where its entry has left the site's calendar, so that an old file does not bring it back elsewhere.
func (c roomChoice) byDroppedEntry(row *downloadRow) bool {
	for _, room := range row.rooms {
		there := *row
		if there.said.Room = room; c.hasLeftFeed(&there) {
			row.said.Room = room
			return true
		}
	}
	return false
}

// byVacancy puts rows in rooms that are free, or else that this import would free, or else that are taken on the fewest nights.
func (c roomChoice) byVacancy(rows []*downloadRow) {
	free := vacancies{units: map[master.RoomID]int{}, changes: map[roomNight]int{}, nightsOf: func(row *downloadRow) night.Range { return row.Dates }}
	sharing := map[master.RoomID][]master.RoomID{}
	for _, room := range c.rooms {
		free.units[room.ID] = room.Units
		for _, other := range c.rooms {
			if room.ID == other.ID || room.SharesBeds(other) {
				sharing[room.ID] = append(sharing[room.ID], other.ID)
			}
		}
	}
	count := func(s master.Stay, units int) {
		for _, room := range sharing[s.Room] {
			for _, run := range c.nightsTaken(s).Runs() {
				free.add(room, run, units)
			}
		}
	}
	for id, s := range c.here.byID {
		_, onFeed := c.listings.of(s) // Then its old nights stay closed, for whoever the site has sold them to.
		if s.Live() && s.MergedInto.IsZero() && (onFeed || c.fates[id] != changesDates) {
			count(s, -s.Units)
		}
	}
	rows = free.fill(rows)
	for id, s := range c.here.byID {
		if s.Live() && s.MergedInto.IsZero() && c.fates[id] == isCalledOff {
			count(s, s.Units)
		}
	}
	for _, row := range free.fill(rows) {
		free.take(row, slices.MinFunc(row.rooms, func(a, b master.RoomID) int { return cmp.Compare(free.lacking(row, a), free.lacking(row, b)) }))
	}
}

// nightsTaken has a past stay's nights too, since two guests did not share a bed then either.
func (c roomChoice) nightsTaken(s master.Stay) night.Set {
	return s.Nights.Union(night.SetOf(s.StayedDates()).Before(c.property.Tonight(c.now)))
}
