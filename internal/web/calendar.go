package web

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"nightbook/master"
	"nightbook/master/night"
)

const (
	calendarNights = 60
	calendarStep   = 28
)

type calendarView struct {
	Property             master.Property
	From, Earlier, Later night.Night
	Months               []monthSpan
	Days                 []calendarDay
	End                  calendarDay // The day after the last.
	Rooms                []calendarRoom
	Cases                []master.Case
	// Marked is the restrictions that some cell shows, for the legend.
	Marked struct{ Length, NoArrival, NoDeparture, Notice bool }
}

type monthSpan struct {
	Name   string
	Nights int
}

type calendarDay struct {
	Night         night.Night
	Number        int
	Weekday, Date string
	Class         string
}

type calendarRoom struct {
	master.Room

	Lanes [][]calendarCell
}

// calendarCell is one night, or a bar over several, or a gap in a lane of bars.
type calendarCell struct {
	Span               int
	ID, Link, Class    string
	Note               string // After the text, where there is room.
	Icon, Site         string
	Text, Small, Label string
	Marks              *restrictionMarks
}

// HasPreparation reports whether any of the rooms has preparation nights.
func (c calendarView) HasPreparation() bool {
	return slices.ContainsFunc(c.Rooms, func(r calendarRoom) bool { return r.PreparationNights > 0 })
}

func calendarPath(property master.PropertyID, showing night.Night) string {
	return fmt.Sprintf("%s/calendar?from=%s", propertyPath(property), showing.Add(-1))
}

func (s *server) calendarRoutes(r routes) {
	r.get("/properties/{property}/calendar", s.calendar)
}

func (s *server) calendar(v *visit) error {
	p, err := v.property()
	if err != nil {
		return err
	}
	from := min(max(cmp.Or(v.night("from"), v.Today().Add(-1)), night.Date(2000, 1, 1)), p.Open.To)
	dates := night.Span(from, calendarNights)
	grid, err := s.app.Grid(v.ctx, v.who, p.ID, dates)
	if err != nil {
		return err
	}
	view := calendarView{Property: p, From: from, Earlier: from.Add(-calendarStep), Later: from.Add(calendarStep), End: v.calendarDay(dates.To)}
	view.Cases, err = s.app.Cases(v.ctx, v.who, master.CaseFilter{Scope: master.Scope{Property: p.ID}, Open: true}, master.Page[master.Case]{})
	if err != nil {
		return err
	}
	view.Cases = slices.DeleteFunc(view.Cases, func(c master.Case) bool { return c.Ended })
	for n := range dates.All() {
		day := v.calendarDay(n)
		if n == from || day.Number == 1 {
			view.Months = append(view.Months, monthSpan{Name: v.Month(n)})
		}
		view.Months[len(view.Months)-1].Nights++
		view.Days = append(view.Days, day)
	}
	var sold []master.Stay
	for _, room := range grid.Rooms {
		sold = append(sold, soldByApps(room.Stays)...)
	}
	if v.balances, err = s.app.Balances(v.ctx, v.who, sold); err != nil {
		return err
	}
	for i, room := range grid.Rooms {
		view.Rooms = append(view.Rooms, calendarRoom{room.Room, roomDrawing{v, &view, room, dates, i}.lanes()})
	}
	return v.render("calendar", view)
}

func (v *visit) calendarDay(n night.Night) calendarDay {
	day := calendarDay{Night: n, Weekday: v.Weekday(n.Weekday()), Date: v.Date(n)}
	_, _, day.Number = n.Date()
	if n == v.Today() {
		day.Class = "today"
	} else if n.Weekday() == time.Friday || n.Weekday() == time.Saturday {
		day.Class = "weekend"
	}
	return day
}
