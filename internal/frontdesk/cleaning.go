package frontdesk

import (
	"cmp"
	"slices"

	"nightbook/master"
	"nightbook/master/night"
)

// untickedDays is how long after a departure a room that nobody has ticked stays on the list.
const untickedDays = 3

// Cleaning is a room, or a unit of one, that a guest leaves.
type Cleaning struct {
	Room     master.RoomID
	RoomName string
	UnitName string
	Units    int         // More than one only for guests who were given no number.
	Vacated  night.Night // The day on which they leave it.
	Arrival  bool        // Somebody comes to it on the day of the list.
	Due      bool        // That day has come, so it can be ticked.
	Done     bool
}

// turnover is a place on a day when it is left.
type turnover struct {
	place

	day night.Night
}

// turnovers counts the units left in each.
func (h *house) turnovers() map[turnover]int {
	counts := map[turnover]int{}
	for _, bed := range h.beds {
		if bed.left > 0 && bed.dates.To >= h.today.Add(-untickedDays) {
			counts[turnover{bed.place, bed.dates.To}] += bed.left
		}
	}
	return counts
}

// cleaningOn lists a day's cleaning, first where somebody arrives. A tick moves nothing in the list.
func (h *house) cleaningOn(day night.Night) (list []Cleaning) {
	for t, departures := range h.turnovers() {
		if t.day == day || day == h.today && h.carriedOver(t, departures) {
			list = append(list, h.describe(t, departures, day))
		}
	}
	rank := map[bool]int{true: 0, false: 1}
	slices.SortFunc(list, func(a, b Cleaning) int {
		return cmp.Or(rank[a.Arrival]-rank[b.Arrival], a.Room.Compare(b.Room),
			len(a.UnitName)-len(b.UnitName), cmp.Compare(a.UnitName, b.UnitName), a.Vacated.Sub(b.Vacated))
	})
	return list
}

// carriedOver reports whether an earlier day's cleaning is on today's list. It is until the
// day after its tick, or until another guest has slept there, for whom it must have been done.
func (h *house) carriedOver(t turnover, departures int) bool {
	if done := h.ticks[t]; t.day >= h.today || done.departures >= departures && night.At(done.at, h.Zone) < h.today {
		return false
	}
	return h.isUnnumbered(t.place) || !slices.ContainsFunc(h.beds, func(next occupancy) bool {
		return next.place == t.place && next.dates.Overlaps(night.Range{From: t.day, To: h.today})
	})
}

func (h *house) isUnnumbered(at place) bool { return at.unit == "" && h.rooms[at.room].Units > 1 }

func (h *house) describe(t turnover, departures int, day night.Night) Cleaning {
	room := h.rooms[t.room]
	c := Cleaning{
		Room: room.ID, RoomName: room.Name, UnitName: t.unit, Units: 1, Vacated: t.day,
		Due: t.day <= h.today, Done: h.ticks[t].departures >= departures,
	}
	if h.isUnnumbered(t.place) {
		c.Units = min(departures, room.Units)
	}
	// A guest who has no number yet may be given any unit.
	c.Arrival = slices.ContainsFunc(h.beds, func(next occupancy) bool {
		return next.dates.From == day && !next.dates.Empty() && next.room == t.room && (next.unit == t.unit || next.unit == "" || t.unit == "")
	})
	return c
}
