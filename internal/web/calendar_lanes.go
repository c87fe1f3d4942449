package web

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"nightbook/master"
	"nightbook/master/night"
	"nightbook/master/terms"
)

// roomDrawing lays out one room's rows of the calendar.
type roomDrawing struct {
	*visit

	view  *calendarView
	room  master.GridRoom
	dates night.Range
	index int
}

// bar is a stay over one run of its nights.
type bar struct {
	stay master.Stay
	run  night.Range
	// walked says that its guest sleeps elsewhere, though its site still closes the nights.
	walked bool
}

// lanes returns the room's rows. The first shows each night that no bar covers. A
// room of several units keeps that row free of bars, to show how many are left.
func (d roomDrawing) lanes() [][]calendarCell {
	packed := d.pack()
	if d.room.Units > 1 || len(packed) == 0 {
		packed = slices.Insert(packed, 0, nil)
	}
	lanes := make([][]calendarCell, len(packed))
	for lane, bars := range packed {
		for n := d.dates.From; n < d.dates.To; {
			var cell calendarCell
			switch {
			case len(bars) > 0 && bars[0].run.From == n:
				cell, bars = d.bar(bars[0]), bars[1:]
			case lane == 0:
				cell = d.night(n.Sub(d.dates.From))
			case len(bars) > 0:
				cell.Span = bars[0].run.From.Sub(n)
			default:
				cell.Span = d.dates.To.Sub(n)
			}
			cell.ID = fmt.Sprintf("c%d-%d-%d", d.index, lane, n.Sub(d.dates.From))
			lanes[lane], n = append(lanes[lane], cell), n.Add(cell.Span)
		}
	}
	return lanes
}

// pack puts each bar in the first lane that has room for it.
func (d roomDrawing) pack() (lanes [][]bar) {
	var bars []bar
	var occupied night.Set
	for _, stay := range d.room.Stays {
		here := stay.Nights.Minus(stay.Walked).Within(d.dates)
		for _, run := range here.Runs() {
			bars = append(bars, bar{stay: stay, run: run})
		}
		if d.room.Units == 1 {
			occupied = occupied.Union(here)
		}
	}
	for _, stay := range d.room.Stays { // A walked stay shows only where it is why a night is closed.
		for _, run := range stay.Nights.Intersect(stay.Walked).Within(d.dates).Minus(occupied).Runs() {
			bars = append(bars, bar{stay: stay, run: run, walked: true})
		}
	}
	slices.SortStableFunc(bars, func(a, b bar) int { return cmp.Compare(a.run.From, b.run.From) })
	for _, b := range bars {
		i := slices.IndexFunc(lanes, func(lane []bar) bool { return lane[len(lane)-1].run.To <= b.run.From })
		if i < 0 {
			i, lanes = len(lanes), append(lanes, nil)
		}
		lanes[i] = append(lanes[i], b)
	}
	return lanes
}

func (d roomDrawing) bar(b bar) calendarCell {
	look := d.look(b.stay)
	if b.walked {
		look = d.walkedLook(b.stay)
		look.Title = d.walkedLabel(b.stay)
	}
	cell := calendarCell{Span: b.run.Len(), Link: stayPath(b.stay.ID), Class: "bar " + look.Class, Icon: look.Icon, Site: b.stay.SoldBy(), Text: look.Title}
	if b.stay.Units > 1 {
		cell.Text += fmt.Sprintf(" ×%d", b.stay.Units)
	}
	if !b.walked && d.balanceOf(b.stay.ID).Prepaid {
		cell.Note = d.T("prepaid.label")
	}
	what := look.What
	if slices.ContainsFunc(d.view.Cases, func(c master.Case) bool {
		return !c.ByHand && slices.Contains(c.Stays, b.stay.ID) && c.Nights.Overlaps(night.SetOf(b.run))
	}) {
		cell.Class, cell.Icon, what = cell.Class+" clash", "warning", d.T("calendar.clash")+", "+what
	}
	cell.Label = fmt.Sprintf("%s, %s, %s, %s", cell.Text, what, d.room.Name, d.Stay(b.stay.Dates))
	return cell
}

var causeIcons = map[master.ClosureCause]string{
	master.CauseClosed: "lock", master.CauseStay: "connections", master.CauseEcho: "refresh", master.CauseSetAside: "lock",
	master.CausePreparation: "prepare",
}

func (d roomDrawing) night(i int) calendarCell {
	n, day := d.room.Nights[i], d.view.Days[i]
	cell := calendarCell{Span: 1, Link: nightPath(d.room.ID, n.Night), Class: "shut"}
	var what string
	switch {
	case n.Cause == "":
		cell.Class, cell.Text = "free "+day.Class, d.Amount(n.Price, d.view.Property.Currency)
		what = cell.Text + ", " + d.T("calendar.free")
		if d.room.Units > 1 {
			cell.Small = d.T("calendar.left", "Count", n.Available)
			what = cell.Small + " " + what
		}
	case n.Cause == master.CauseNotice: // The host can still pick it, for a walk-in.
		cell.Class, cell.Icon, cell.Text = "free soon", "today", d.Amount(n.Price, d.view.Property.Currency)
		what, d.view.Marked.Notice = cell.Text+", "+d.T("calendar.notice"), true
	case n.Cause == master.CauseStay && d.room.Units > 1:
		cell.Text = d.T("calendar.full")
		what = cell.Text
	case n.Cause == master.CauseAllotted && n.Allotment.Room != d.room.ID: // Its beds are on sale as a linked room.
		cell.Icon, what = causeIcons[master.CauseClosed], d.T("calendar.closed")
	case n.Cause == master.CauseAllotted:
		cell.Class, cell.Site = "allotted", n.Allotment.Seller.Site
		what = d.T("calendar.allotted_to", "Site", d.site(cell.Site).Name)
	case n.Cause == master.CausePast, n.Cause == master.CauseHorizon:
		cell.Class, what = "gone", d.T("calendar."+string(n.Cause))
	default:
		cell.Icon, what = causeIcons[n.Cause], d.T("calendar."+string(n.Cause))
	}
	cell.Label = fmt.Sprintf("%s, %s, %s", what, d.room.Name, day.Date)
	if n.Cause == "" || n.Cause == master.CauseNotice {
		d.addRestrictions(&cell, n.Rate)
	}
	return cell
}

func (d roomDrawing) addRestrictions(cell *calendarCell, rate terms.Rate) {
	marks, words := d.markRestrictions(rate)
	if marks == nil {
		return
	}
	cell.Marks, cell.Label = marks, cell.Label+", "+strings.Join(words, ", ")
	seen := &d.view.Marked
	seen.Length, seen.NoArrival, seen.NoDeparture = seen.Length || marks.Length != "", seen.NoArrival || marks.NoArrival, seen.NoDeparture || marks.NoDeparture
}
