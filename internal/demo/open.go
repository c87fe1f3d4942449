package demo

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"nightbook/channels/feed"
	"nightbook/internal/account"
	"nightbook/internal/app"
	"nightbook/internal/demo/pretend"
	"nightbook/master"
	"nightbook/master/night"
)

const (
	timezone    = "Asia/Kolkata"
	pricedAhead = 180 // Nights that have weekend prices.
)

// place is a room that has been made.
type place struct {
	id       master.RoomID
	property master.PropertyID
	host     account.Token
	listings map[*pretend.Site]pretend.Listing
}

// addPerson returns what the person acts as. The first in each role is whom a visitor signs in as.
func (s *story) addPerson(ctx context.Context, p account.Person) (account.Token, error) {
	p.Email = strings.ReplaceAll(p.Name, " ", ".") + "@example.com"
	p, err := s.App.AddPerson(ctx, account.Admin, p)
	if err != nil {
		return account.Token{}, err
	}
	if _, has := s.People[p.Role]; !has {
		s.People[p.Role] = p
	}
	return p.Token(), nil
}

func (s *story) hireStaff(ctx context.Context) error {
	for _, p := range staff {
		if _, err := s.addPerson(ctx, p); err != nil {
			return err
		}
	}
	return nil
}

// openHomestays makes every account, as its host would have.
func (s *story) openHomestays(ctx context.Context) error {
	for _, a := range accounts {
		made, err := s.App.CreateAccount(ctx, account.Admin, a.name)
		if err != nil {
			return err
		}
		host, err := s.addPerson(ctx, account.Person{Name: a.host, Role: account.Host, Account: made.ID})
		if err != nil {
			return err
		}
		if _, hired := s.People[account.Staff]; !hired {
			if _, err := s.addPerson(ctx, account.Person{Name: "Kamla Negi", Role: account.Staff, Account: made.ID}); err != nil {
				return err
			}
		}
		for _, h := range a.homestays {
			if err := s.openHomestay(ctx, host, h); err != nil {
				return fmt.Errorf("%s: %w", h.name, err)
			}
		}
	}
	return nil
}

func (s *story) openHomestay(ctx context.Context, host account.Token, h homestay) error {
	s.homestays++
	p, err := s.App.CreateProperty(ctx, host, host.Account, master.PropertyDetails{
		Name: h.name, Timezone: timezone, Currency: "INR", Town: h.town, Phone: phone(100 + s.homestays),
		Latitude: &h.latitude, Longitude: &h.longitude, TakesRescues: !h.noRescues, PropertyTariff: h.tariff, Cancellation: h.cancellation,
	})
	if err != nil {
		return err
	}
	if h.plan != nil {
		if _, err := s.App.SetRescuePlan(ctx, account.Admin, p.ID, h.plan); err != nil {
			return err
		}
	}
	if slices.Contains(h.rooms[0].on, hillStays) {
		if err := s.connectPartner(ctx, host, p); err != nil {
			return err
		}
	}
	for _, r := range h.rooms {
		if err := s.openRoom(ctx, host, p, r); err != nil {
			return fmt.Errorf("%s: %w", r.name, err)
		}
	}
	return nil
}

func (s *story) connectPartner(ctx context.Context, host account.Token, p master.Property) error {
	c, err := s.App.ConnectPartner(ctx, host, p.ID, hillStays.ID, app.ConnectionSettings{Name: &hillStays.Name, Callback: new(s.Sites.CallbackURL())})
	s.Sites.Enrol(pretend.Credentials{Connection: c.ID, Token: c.Token, Secret: c.Secret})
	return err
}

func (s *story) openRoom(ctx context.Context, host account.Token, p master.Property, r room) error {
	details := master.RoomDetails{
		Name: r.name, Price: r.rupees * 100, MinStay: 1, Sleeps: r.sleeps, Units: max(1, r.units), Grade: r.grade, Features: r.features,
		UnitNames: r.unitNames, RoomTariff: r.tariff,
	}
	for _, name := range r.contains {
		details.Contains = append(details.Contains, s.places[name].id)
	}
	made, err := s.App.AddRoom(ctx, host, p.ID, details)
	if err != nil {
		return err
	}
	_, err = s.App.EditNights(ctx, host, made.ID, master.NightsEdit{
		Dates: s.days(-pastDays, pricedAhead), Weekdays: []time.Weekday{time.Friday, time.Saturday},
		NightValues: master.NightValues{Price: new(r.rupees * 5 / 4 / 100 * 100 * 100)}, // A quarter more, in round hundreds.
	})
	if err != nil {
		return err
	}
	at := place{made.ID, p.ID, host, map[*pretend.Site]pretend.Listing{}}
	for _, site := range slices.Concat(r.on, r.spare) {
		at.listings[site] = s.Sites.List(site, pretend.Room{ID: made.ID, Property: p.Name, Name: r.name, Zone: p.Zone})
	}
	s.places[r.name] = at
	if r.stays == nil {
		r.stays = monthOfStays(r, uint64(len(s.places)))
	}
	for _, st := range r.stays {
		if err := s.book(ctx, at, st); err != nil {
			return err
		}
	}
	for _, site := range r.on {
		if err := s.connectFeed(ctx, at, site); err != nil {
			return err
		}
	}
	return nil
}

// book makes a stay by phone, or sells it on its site.
func (s *story) book(ctx context.Context, at place, st stay) error {
	dates := s.days(st.from, st.to)
	if st.site != nil {
		return s.Sites.Sell(ctx, pretend.Order{Listing: at.listings[st.site].Number, Dates: dates, Guest: s.nextGuest()})
	}
	_, err := s.App.Book(ctx, at.host, master.Claim{Room: at.id, Dates: dates, Units: 1, StayDetails: master.StayDetails{Guest: s.nextGuest(), Note: st.note}}, nil)
	return err
}

// connectFeed pastes each side's link into the other.
func (s *story) connectFeed(ctx context.Context, at place, site *pretend.Site) error {
	if site.Pushed() {
		return nil
	}
	l := at.listings[site]
	c, err := s.App.ConnectFeed(ctx, at.host, at.id, site.ID, app.ConnectionSettings{Feed: feed.Options{ImportURL: &l.ExportURL}})
	if err != nil {
		return err
	}
	if _, err := s.App.Sync(ctx, at.host, c.ID); err != nil {
		return err
	}
	return s.Sites.Import(ctx, l.Number, c.Feed.FeedURL)
}

// days returns the nights from one day to another, counted from today.
func (s *story) days(from, to int) night.Range {
	return night.Range{From: s.today.Add(from), To: s.today.Add(to)}
}
