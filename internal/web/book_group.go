package web

import (
	"cmp"
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"nightbook/internal/app"
	"nightbook/master"
	"nightbook/master/refusal"
	"nightbook/master/terms"
)

// groupFormView is the form that books several rooms, side by side or one after another.
type groupFormView struct {
	claimView

	Single  []choice // The rooms of one unit.
	Ticked  []master.RoomID
	Alike   []alikeRooms
	Changes []changeRow
	Quotes  []master.LegQuote
	Agreed  *terms.Money
}

// alikeRooms is the field for how many of a room's units are wanted.
type alikeRooms struct {
	master.Room

	Field  string
	Wanted int
}

// changeRow is the fields for one change of room.
type changeRow struct {
	master.RoomChange

	RoomField, FromField string
}

func unitsField(room master.RoomID) string { return "units." + room.String() }

func changeFields(row int) (room, from string) {
	return fmt.Sprintf("then[%d].room", row), fmt.Sprintf("then[%d].from", row)
}

// Total returns what the form will book at.
func (g groupFormView) Total() terms.Money { return *cmp.Or(g.Agreed, new(master.TotalOf(g.Quotes))) }

// Quoted names the fields on which the total depends.
func (g groupFormView) Quoted() string {
	names := []string{"check_in", "check_out", "rooms", "guest.party", "total"}
	for _, room := range g.Alike {
		names = append(names, room.Field)
	}
	for _, row := range g.Changes {
		names = append(names, row.RoomField, row.FromField)
	}
	return strings.Join(names, " ")
}

func (s *server) groupRoutes(r routes) {
	r.get("/properties/{property}/book-rooms", s.groupForm)
	r.post("/properties/{property}/book-rooms", s.bookGroup, s.groupForm)
}

// combinationPath leads to the form, filled in with what a search proposed.
func combinationPath(c master.Combination, s master.Search) string {
	query := url.Values{"check_in": {s.Dates.From.String()}, "check_out": {s.Dates.To.String()}, "guest.party": {strconv.Itoa(s.Guests)}}
	for _, r := range c.Rooms {
		query.Set(unitsField(r.Room), strconv.Itoa(r.Units))
		for row, next := range r.Then {
			room, from := changeFields(row)
			query.Set(room, next.Room.String())
			query.Set(from, next.From.String())
		}
	}
	if c.Restricted {
		query.Set("ignore_restrictions", "true")
	}
	return propertyPath(c.Property.ID) + "/book-rooms?" + query.Encode()
}

// groupClaim reads the form. A room is picked by a tick, or by a number of units.
func (v *visit) groupClaim(rooms []master.Room) (master.GroupClaim, []changeRow) {
	g := master.GroupClaim{Claim: master.Claim{
		Dates: v.stayDates(), StayDetails: v.stayDetails(), Pricing: v.pricing(), Waive: v.waiver(), OverrideAllotment: v.checked("override_allotment"),
	}}
	for _, id := range idFields[master.Room](v, "rooms") {
		g.Rooms = append(g.Rooms, master.GroupRoom{Room: id, Units: 1})
	}
	for _, room := range rooms {
		if units := v.number(unitsField(room.ID)); units < 0 {
			_ = v.mistake(unitsField(room.ID), v.T("form.number"))
		} else if units > 0 {
			g.Rooms = append(g.Rooms, master.GroupRoom{Room: room.ID, Units: units})
		}
	}
	rows := make([]changeRow, master.MaxProposedChanges)
	for i := range rows {
		row := &rows[i]
		row.RoomField, row.FromField = changeFields(i)
		row.Room, row.From = idField[master.Room](v, row.RoomField), v.night(row.FromField)
		switch {
		case row.RoomChange == master.RoomChange{}:
		case row.Room.IsZero() || row.From == 0:
			_ = v.valid(row.RoomField, row.FromField)
		case len(g.Rooms) != 1:
			_ = v.mistake(row.RoomField, v.T("group.change_needs_one_room"))
		default:
			g.Rooms[0].Then = append(g.Rooms[0].Then, row.RoomChange)
		}
	}
	return g, rows
}

func (s *server) groupForm(v *visit) (err error) {
	typed := *v // Its mistakes are for the form's action to report.
	typed.problems = nil
	var view groupFormView
	if view.claimView, err = s.claimForm(v, typed.stayDates()); err != nil {
		return err
	}
	rooms, err := v.rooms(view.Property.ID)
	if err != nil {
		return err
	}
	typed.here = v.here
	g, changes := typed.groupClaim(rooms)
	view.Changes, view.Guest.Party, view.Agreed = changes, g.Guest.Party, g.AgreedTotal
	for _, room := range rooms {
		var wanted int
		if i := slices.IndexFunc(g.Rooms, func(r master.GroupRoom) bool { return r.Room == room.ID }); i >= 0 {
			wanted, view.Ticked = g.Rooms[i].Units, append(view.Ticked, room.ID)
		}
		if room.Units > 1 {
			view.Alike = append(view.Alike, alikeRooms{room, unitsField(room.ID), wanted})
		} else {
			view.Single = append(view.Single, choice{room.ID.String(), room.Name, v.T("room.sleeps_n", "Count", room.Sleeps)})
		}
	}
	if len(typed.problems) == 0 {
		if view.Quotes, err = s.app.GroupQuote(v.ctx, v.who, view.Property.ID, g); err != nil && refusal.CodeOf(err) == "" {
			return err
		}
	}
	return v.render("book_rooms", view)
}

func (s *server) bookGroup(v *visit) error {
	p, err := v.property()
	if err != nil {
		return err
	}
	rooms, err := v.rooms(p.ID)
	if err != nil {
		return err
	}
	g, _ := v.groupClaim(rooms)
	g.Until = ifTyped(v, "until", v.localTime("until"))
	advance := v.payment()
	if err := v.valid("check_in", "check_out"); err != nil {
		return err
	}
	if v.checked("show_total") {
		return errForm
	}
	claim, notice := s.app.BookGroup, v.T("book.done")
	if v.checked("hold") || g.Until != nil {
		claim, notice = s.app.HoldGroup, v.T("book.held")
	}
	claimed, err := claim(v.ctx, v.who, p.ID, g)
	if err != nil {
		return v.showChangedTotal(err)
	}
	if err := s.takeAdvance(v, claimed.ID, advance); err != nil {
		return err
	}
	return v.showClaimed(claimed.Claimed, notice)
}

// bookOrAdd books the booking form's room, for the party of another booking if the form names one.
func (s *server) bookOrAdd(v *visit, c master.Claim, sameGuest []master.StayID) (app.Claimed, error) {
	if with, ok := parseID[master.Stay](v.text("with")); ok {
		return s.app.AddToGroup(v.ctx, v.who, with, c)
	}
	return s.app.Book(v.ctx, v.who, c, sameGuest)
}
