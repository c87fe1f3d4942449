package demo

import (
	"context"
	"time"

	"nightbook/internal/account"
	"nightbook/internal/demo/pretend"
	"nightbook/internal/web"
	"nightbook/master/night"
)

// unreadAfter is how long a site's export goes unread before it counts as not
// connected. It is longer than a failing poll backs off.
const unreadAfter = 10 * Beat

// control is the demo as its page sees it.
type control struct{ *Demo }

func (c control) Person(role account.Role) account.PersonID { return c.People[role].ID }

func (c control) Listings(now time.Time) (all []web.DemoListing) {
	for _, l := range c.Sites.Listings() {
		shown := web.DemoListing{
			Number: l.Number, Site: l.Site.ID, SiteName: l.Site.Name, Pushed: l.Site.Pushed(), Echoes: l.Site.Echoes,
			Room: l.Room.ID, RoomName: l.Room.Name, Property: l.Room.Property, Zone: l.Room.Zone,
			Sold: l.Sold(), Closed: l.Closed(), Heard: l.Heard, ExportURL: l.ExportURL,
			Unread:    !l.Site.Pushed() && now.Sub(l.Read) > unreadAfter,
			NeedsLink: !l.Site.Pushed() && (l.ImportURL == "" || l.ImportFails),
		}
		for _, s := range l.Sales {
			shown.Sales = append(shown.Sales, web.DemoSale{Number: s.Number, Site: l.Site.ID, SiteName: l.Site.Name, Dates: s.Dates, Guest: s.Guest.Name})
		}
		all = append(all, shown)
	}
	return all
}

func (c control) Sell(ctx context.Context, listings []int, dates night.Range) error {
	var orders []pretend.Order
	for _, number := range listings {
		orders = append(orders, pretend.Order{Listing: number, Dates: dates, Guest: c.nextGuest()})
	}
	return c.Sites.Sell(ctx, orders...)
}

func (c control) Cancel(ctx context.Context, sale int) error { return c.Sites.Cancel(ctx, sale) }

func (c control) Import(ctx context.Context, listing int, link string) error {
	return c.Sites.Import(ctx, listing, link)
}
