package web

import (
	"context"
	"slices"
	"strconv"
	"time"

	"nightbook/internal/account"
	"nightbook/master"
	"nightbook/master/night"
	"nightbook/master/refusal"
)

const (
	demoPath        = "/demo"
	demoLongestStay = 30
	demoFurthestDay = 330 // Within what every site exports.
)

// Demo is all that the pages know of the demo. With one, anybody can sign in.
type Demo interface {
	// Person returns whom a visitor signs in as, or zero if the role has nobody.
	Person(account.Role) account.PersonID
	Listings(now time.Time) []DemoListing
	// Sell has the listings sell the same nights at the same moment.
	Sell(ctx context.Context, listings []int, dates night.Range) error
	Cancel(ctx context.Context, sale int) error
	// Import gives a listing one of our feeds to fetch.
	Import(ctx context.Context, listing int, link string) error
}

// DemoListing is a room on a pretend site, as that site believes it to be.
type DemoListing struct {
	Number             int
	Site, SiteName     string
	Pushed, Echoes     bool
	Room               master.RoomID
	RoomName, Property string
	Zone               *time.Location

	Sales        []DemoSale
	Sold, Closed night.Set // The nights of its own guests, and those that it would not sell.
	Heard        time.Time // When it last fetched or was pushed to; zero if never.

	ExportURL string
	Unread    bool // Nothing is reading its export.
	NeedsLink bool // It has no feed of ours that works.
}

// DemoSale is a guest of a pretend site.
type DemoSale struct {
	Number         int
	Site, SiteName string
	Dates          night.Range
	Guest          string
}

func (s *server) demoRoutes(r routes) {
	if s.Demo == nil {
		return
	}
	const room = demoPath + "/rooms/{room}"
	r = r.public()
	r.get(demoPath, s.showDemo)
	r.get(demoPath+"/as/{role}", s.demoSignIn)
	r.get(room, s.showDemo)
	r.post(room+"/sales", s.demoSell, s.showDemo)
	r.post(room+"/sales/{number}/cancel", s.demoCancel, s.showDemo)
	r.post(room+"/listings/{number}/import", s.demoImport, s.showDemo)
}

func (s *server) demoSignIn(v *visit) error {
	person := s.Demo.Person(account.Role(v.r.PathValue("role")))
	if person.IsZero() {
		return refusal.Missing("person")
	}
	if person != v.who.Person {
		secret, err := s.app.StartSession(v.ctx, person)
		if err != nil {
			return err
		}
		v.keepSession(secret)
	}
	return v.redirect(v.next("/"), "")
}

func (s *server) demoSell(v *visit) error {
	view, err := s.demoRoom(v)
	if err != nil {
		return err
	}
	var numbers []int
	var names []string
	for _, l := range view.Listings {
		if slices.Contains(v.typed["site"], l.Site) {
			numbers, names = append(numbers, l.Number), append(names, l.SiteName)
		}
	}
	if len(numbers) == 0 {
		_ = v.mistake("site", v.T("demo.choose_site"))
	}
	checkIn, nights, today := v.night("check_in"), v.number("nights"), v.Today()
	if err := v.valid("check_in", "nights"); err != nil {
		return err
	}
	if last := today.Add(demoFurthestDay); checkIn < today || checkIn > last {
		return v.mistake("check_in", v.T("demo.choose_date", "Last", v.Day(last)))
	}
	if nights < 1 || nights > demoLongestStay {
		return v.mistake("nights", v.T("demo.choose_nights", "Most", demoLongestStay))
	}
	dates := night.Span(checkIn, nights)
	if err := s.Demo.Sell(v.ctx, numbers, dates); err != nil {
		return err
	}
	return v.redirect(view.pathShowing(checkIn, today), v.T("demo.did_sell", "Sites", v.List(names), "Nights", v.Nights(night.SetOf(dates))))
}

func (s *server) demoCancel(v *visit) error {
	view, err := s.demoRoom(v)
	if err != nil {
		return err
	}
	i := slices.IndexFunc(view.Sales, func(sale DemoSale) bool { return strconv.Itoa(sale.Number) == v.r.PathValue("number") })
	if i < 0 {
		return v.redirect(view.Path, "") // It has been cancelled already.
	}
	sale := view.Sales[i]
	if err := s.Demo.Cancel(v.ctx, sale.Number); err != nil {
		return err
	}
	return v.redirect(view.pathShowing(sale.Dates.From, v.Today()), v.T("demo.did_cancel", "Site", sale.SiteName, "Nights", v.Nights(night.SetOf(sale.Dates))))
}

func (s *server) demoImport(v *visit) error {
	number, _ := strconv.Atoi(v.r.PathValue("number")) // No listing is numbered zero.
	view, err := s.demoRoom(v)
	if err != nil {
		return err
	}
	if err := v.valid("link"); err != nil {
		return err
	}
	if err := s.Demo.Import(v.ctx, number, v.text("link")); err != nil {
		return err
	}
	return v.redirect(view.Path, v.T("demo.did_import"))
}
