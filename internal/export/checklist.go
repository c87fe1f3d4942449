package export

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"slices"
	"strconv"

	"nightbook/channels"
	"nightbook/channels/feed"
	"nightbook/internal/infra/spreadsheet"
	"nightbook/master"
	"nightbook/master/night"
)

// Checklist is what a host must block by hand before our feeds stop.
type Checklist []Listing

// Listing is a room on one site.
type Listing struct {
	Property, Room, Site string
	Several              bool // The room has several units, so a stay lowers a count.
	ReadsFeed            bool
	Pushed               bool // It is sent counts, so it should have the closures already.
	Closures             []Closure
}

// Closure is nights that the site does not know of by itself.
type Closure struct {
	Dates night.Range
	Stay  master.Stay // Zero if they are closed for another reason.
}

// ReadChecklist works out an account's checklist.
func ReadChecklist(ctx context.Context, q master.Querier, account master.AccountID) (Checklist, error) {
	now, err := master.Now(ctx, q)
	if err != nil {
		return nil, err
	}
	properties, err := master.Properties(ctx, q, master.Scope{Account: account}, master.Page[master.Property]{})
	if err != nil {
		return nil, err
	}
	var all Checklist
	for _, p := range properties {
		part, err := propertyChecklist(ctx, q, p, p.Today(now))
		if err != nil {
			return nil, fmt.Errorf("list the closures of property %s: %w", p.ID, err)
		}
		all = append(all, part...)
	}
	return all, nil
}

func propertyChecklist(ctx context.Context, q master.Querier, p master.Property, today night.Night) (list Checklist, err error) {
	connections, err := channels.List(ctx, q, channels.Filter{Scope: master.Scope{Property: p.ID}}, master.Page[master.Connection]{})
	if err != nil || len(connections) == 0 {
		return nil, err
	}
	rooms, err := master.Rooms(ctx, q, p.ID, master.Page[master.Room]{})
	if err != nil {
		return nil, err
	}
	for _, room := range rooms {
		view, err := master.ReadView(ctx, q, p.ID, room.ID, night.SetOf(night.Range{From: today, To: p.Open.To}))
		if err != nil {
			return nil, err
		}
		for _, c := range connections {
			if c.Room == room.ID || c.Room.IsZero() {
				list = append(list, Listing{p.Name, room.Name, c.Site, room.Units > 1, c.Kind == feed.Kind, c.Room.IsZero(), closures(view, c)})
			}
		}
	}
	return list, nil
}

func closures(view *master.View, c channels.Connection) (all []Closure) {
	stays := view.Stays()
	var explained night.Set
	for _, s := range stays {
		standsForIt := func(lead master.Stay) bool { return lead.ID == s.MergedInto && s.Nights.Minus(lead.Nights).Empty() }
		if s.State != master.Confirmed || slices.ContainsFunc(stays, standsForIt) {
			continue
		}
		explained = explained.Union(s.Nights)
		if s.Connection == c.ID && s.SoldRoom == view.Room.ID {
			continue
		}
		for _, run := range s.Nights.From(view.Today()).Runs() {
			all = append(all, Closure{run, s})
		}
	}
	var closed []night.Night
	for _, n := range view.Nights() {
		if n.Closed || n.Units == 0 {
			closed = append(closed, n.Night)
		}
	}
	for _, run := range night.Collect(closed...).Minus(explained).Runs() {
		all = append(all, Closure{Dates: run})
	}
	slices.SortStableFunc(all, func(a, b Closure) int { return a.Dates.From.Sub(b.Dates.From) })
	return all
}

// Fingerprint changes when there is something else to block.
func (list Checklist) Fingerprint() string {
	sum := sha256.New()
	for _, l := range list {
		for _, c := range l.Closures {
			fmt.Fprintln(sum, l.Property, l.Room, l.Site, c.Dates, c.Stay.Units)
		}
	}
	return fmt.Sprintf("%x", sum.Sum(nil)[:16])
}

// Write writes the checklist as CSV.
func (list Checklist) Write(w io.Writer) error {
	rows := [][]string{{"property", "room", "block_on", "first_night", "last_night", "units", "guest", "sold_by", "sent_already"}}
	for _, l := range list {
		for _, c := range l.Closures {
			units := "all"
			if c.Stay.Units > 0 && l.Several {
				units = strconv.Itoa(c.Stay.Units)
			}
			rows = append(rows, []string{
				spreadsheet.Text(l.Property), spreadsheet.Text(l.Room), spreadsheet.Text(l.Site), c.Dates.From.String(), c.Dates.To.Add(-1).String(), units,
				spreadsheet.Text(c.Stay.Guest.Name), spreadsheet.Text(cmp.Or(c.Stay.App, c.Stay.Source)), spreadsheet.YesNo(l.Pushed),
			})
		}
	}
	return spreadsheet.Write(w, rows)
}
