package web

import (
	"cmp"
	"nightbook/master/night"
	"nightbook/master/refusal"
	"slices"
)

// demoFortnight is how many nights of each site's calendar are shown.
const demoFortnight = 14

// demoView is the pretend sites' side of one room.
type demoView struct {
	Path        string
	Room        DemoListing // Its first listing, for the names.
	Rooms       []link
	Listings    []DemoListing
	Sales       []DemoSale    // Those that have not ended, by date.
	Unconnected []DemoListing // Of every room.

	Shown          night.Range
	Earlier, Later string
	FirstFree      night.Night // On every site.
}

// demoCell is one night of a site's calendar.
type demoCell struct {
	Day   int
	State string // "open", "closed", or "sold" if the site's own guest closes it.
}

// path is the page of the listing's room.
func (l DemoListing) path() string { return joined(demoPath, "/rooms/", l.Room) }

// demoRoom gathers the room in the path, or else the first, and reads dates in its zone.
func (s *server) demoRoom(v *visit) (view demoView, err error) {
	all := s.Demo.Listings(v.Now)
	wanted := cmp.Or(v.r.PathValue("room"), all[0].Room.String())
	for i, l := range all {
		here := l.Room.String() == wanted
		if i == 0 || l.Room != all[i-1].Room {
			view.Rooms = append(view.Rooms, link{Section: l.Property, Path: l.path(), Label: l.RoomName, Current: here})
		}
		if l.Unread || l.NeedsLink {
			view.Unconnected = append(view.Unconnected, l)
		}
		if here {
			view.Listings, view.Sales = append(view.Listings, l), append(view.Sales, l.Sales...)
		}
	}
	if len(view.Listings) == 0 {
		return view, refusal.Missing("room")
	}
	view.Room = view.Listings[0]
	view.Path, v.Zone = view.Room.path(), view.Room.Zone
	view.Sales = slices.DeleteFunc(view.Sales, func(sale DemoSale) bool { return sale.Dates.To <= v.Today() })
	slices.SortStableFunc(view.Sales, func(a, b DemoSale) int { return a.Dates.From.Sub(b.Dates.From) })
	return view, nil
}

func (s *server) showDemo(v *visit) error {
	view, err := s.demoRoom(v)
	if err != nil {
		return err
	}
	today := v.Today()
	from, _ := night.Parse(v.r.URL.Query().Get("from")) // Anything else is today.
	view.Shown = night.Span(min(max(from, today), today.Add(demoFurthestDay)), demoFortnight)
	if view.Shown.From > today {
		view.Earlier = view.pathShowing(view.Shown.From.Add(-demoFortnight), today)
	}
	if view.Shown.To <= today.Add(demoFurthestDay) {
		view.Later = view.pathShowing(view.Shown.To, today)
	}
	view.FirstFree = view.Shown.From
	for slices.ContainsFunc(view.Listings, func(l DemoListing) bool { return l.Closed.Contains(view.FirstFree) }) {
		view.FirstFree++
	}
	return v.render("demo", view)
}

// pathShowing returns the room's page at the fortnight that holds a night.
func (view demoView) pathShowing(n, today night.Night) string {
	if fortnights := n.Sub(today) / demoFortnight; fortnights > 0 {
		return joined(view.Path, "?from=", today.Add(fortnights*demoFortnight))
	}
	return view.Path
}

// ShownNights is the fortnight as a set, which is how nights are named.
func (view demoView) ShownNights() night.Set { return night.SetOf(view.Shown) }

// Cells returns the fortnight as a listing's site has it.
func (view demoView) Cells(l DemoListing) (cells []demoCell) {
	for n := range view.Shown.All() {
		cell := demoCell{State: "open"}
		_, _, cell.Day = n.Date()
		switch {
		case l.Closed.Contains(n) && l.Sold.Contains(n):
			cell.State = "sold"
		case l.Closed.Contains(n):
			cell.State = "closed"
		}
		cells = append(cells, cell)
	}
	return cells
}
