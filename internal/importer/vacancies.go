package importer

import (
	"cmp"
	"slices"

	"nightbook/master"
	"nightbook/master/night"
)

type roomNight struct {
	room  master.RoomID
	night night.Night
}

// vacancies counts the units in which rows can be put, by room and night.
type vacancies struct {
	units map[master.RoomID]int // On a night that has no change.
	// changes may take a night below zero.
	changes map[roomNight]int
	// nightsOf gives the nights that a row needs.
	nightsOf func(*downloadRow) night.Range
}

func (v vacancies) add(room master.RoomID, dates night.Range, units int) {
	for n := range dates.All() {
		v.changes[roomNight{room, n}] += units
	}
}

// take puts a row in a room, whether or not it fits.
func (v vacancies) take(row *downloadRow, room master.RoomID) {
	row.said.Room = room
	v.add(room, v.nightsOf(row), -row.Units)
}

// lacking returns on how many of a row's nights the room has no place for it.
func (v vacancies) lacking(row *downloadRow, room master.RoomID) (nights int) {
	for n := range v.nightsOf(row).All() {
		if v.units[room]+v.changes[roomNight{room, n}] < row.Units {
			nights++
		}
	}
	return nights
}

func (v vacancies) roomsFor(row *downloadRow) []master.RoomID {
	return slices.DeleteFunc(slices.Clone(row.rooms), func(room master.RoomID) bool { return v.lacking(row, room) > 0 })
}

// fill puts rows in rooms that have all their nights, and returns those for which there is none.
func (v vacancies) fill(rows []*downloadRow) (left []*downloadRow) {
	rows = slices.DeleteFunc(slices.Clone(rows), func(row *downloadRow) bool {
		fitsNowhere := len(v.roomsFor(row)) == 0
		if fitsNowhere {
			left = append(left, row)
		}
		return fitsNowhere
	})
	slices.SortStableFunc(rows, func(a, b *downloadRow) int {
		return cmp.Or(cmp.Compare(a.Dates.From, b.Dates.From), len(a.rooms)-len(b.rooms))
	})
	for len(rows) > 0 {
		n := overlappingRun(rows)
		if tries := triesForEachRow * n; !v.fillAll(rows[:n], &tries) {
			left = append(left, v.fillInTurn(rows[:n])...)
		}
		rows = rows[n:]
	}
	return left
}

// overlappingRun returns how many of the rows, which are in order of arrival, come before a day on which all have left.
func overlappingRun(rows []*downloadRow) int {
	n, end := 1, rows[0].Dates.To
	for ; n < len(rows) && rows[n].Dates.From < end; n++ {
		end = max(end, rows[n].Dates.To)
	}
	return n
}

// triesForEachRow bounds the search, which could otherwise try every order of a hotel's rooms.
const triesForEachRow = 100

// fillAll finds a room for every row, or takes none. The first room that suits one guest may be the only one for the next.
func (v vacancies) fillAll(rows []*downloadRow, tries *int) bool {
	if len(rows) == 0 {
		return true
	}
	row := rows[0]
	for _, room := range v.roomsFor(row) {
		if *tries--; *tries < 0 {
			return false
		}
		if v.take(row, room); v.fillAll(rows[1:], tries) {
			return true
		}
		v.add(room, v.nightsOf(row), row.Units)
	}
	return false
}

func (v vacancies) fillInTurn(rows []*downloadRow) (left []*downloadRow) {
	for _, row := range rows {
		if rooms := v.roomsFor(row); len(rooms) > 0 {
			v.take(row, rooms[0])
		} else {
			left = append(left, row)
		}
	}
	return left
}
