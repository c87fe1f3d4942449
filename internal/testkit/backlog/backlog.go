// Package backlog runs a daemon with two years of double bookings behind it. One host's
// cases are worked through the API, so they have all that real ones have, and that host
// is then copied.
package backlog

import (
	"fmt"
	"testing"
	"time"

	"nightbook/internal/testkit/apitest"
)

const (
	// ClosedPerHost is how many closed cases each host has, beside one open one.
	ClosedPerHost = 40
	// daysApart is the time between one host's cases. Copies are set back by up to as much.
	daysApart = 17
	day       = 24 * time.Hour
)

type body = apitest.Body

// Backlog is a daemon and the people who use it. Its clock stands at the latest case.
type Backlog struct {
	*apitest.Daemon

	Support apitest.Client
	Host    apitest.Client // Of the first house.

	room, spare string // The spare room is a neighbour's.
	airbnb      *apitest.Site
}

// Start returns a backlog of that many hosts: 500 have 500 open cases and 20,000 closed.
// Houses are "House 7" in "Town 7", up to 20 towns, and guests are "Guest 7-12". Only
// the first house has nights to sell, a history, and records of polls and fetches.
func Start(tb testing.TB, hosts int) *Backlog {
	tb.Helper()
	d := apitest.Start(tb)
	b := &Backlog{Daemon: d, Host: d.Host(), Support: d.As(d.Create("/v1/tokens", body{"role": "support", "name": "Night shift"}).Str("token"))}
	neighbour := d.Host()
	b.room = b.Host.Room(house(b.Host, "House", 30.45))
	b.spare = neighbour.Room(house(neighbour, "Lodge", 30.46), body{"price": 1400})
	b.airbnb = b.Host.Connect(b.room, "airbnb")
	for i := range ClosedPerHost {
		b.work(b.open(i, 1+i%4), i)
		d.Wait(apitest.Today.Add((i + 1) * daysApart).Start(time.UTC).Add(7 * time.Hour).Sub(d.Now()))
	}
	b.open(ClosedPerHost, daysApart)
	if err := copyHosts(tb.Context(), d.Pool, hosts); err != nil {
		tb.Fatal(err)
	}
	return b
}

func house(host apitest.Client, name string, latitude float64) string {
	return host.Create("/v1/properties", body{
		"name": name, "timezone": "Asia/Kolkata", "currency": "INR", "town": "Town", "latitude": latitude, "longitude": 78.07, "takes_rescues": true,
	}).ID()
}

// clash is an open case, and its two stays.
type clash struct{ path, direct, sold string }

// open sells the room twice for the host's nth case, some days ahead.
func (b *Backlog) open(n, ahead int) clash {
	from := n*daysApart + ahead
	guest := body{"name": fmt.Sprint(n), "phone": "+91 90000 00000", "party": 2}
	direct := b.Host.Create("/v1/bookings", apitest.Dates(from, from+2, body{"room": b.room, "guest": guest})).ID()
	b.airbnb.Sell(apitest.Reserved(from, from+3, fmt.Sprintf("HMCASE%04d", n)))
	c := b.Host.Cases(1)[0]
	return clash{"/v1/rescues/" + c.ID(), direct, c.Str("stays.1")}
}

// work closes the host's nth case. Most guests are rehoused, and some cases run late.
func (b *Backlog) work(c clash, n int) {
	do := func(action string, with body) { b.Support.OK("POST "+c.path+"/"+action, with) }
	b.Wait(time.Duration(2+n*n%97) * time.Minute)
	if n%10 == 9 {
		b.Host.Cancel(c.direct)
		return
	}
	do("take", nil)
	do("facts", body{"stay": c.sold, "guest": body{"name": fmt.Sprint(n, "b"), "phone": "+91 90000 00000", "party": 2}, "paid": 3000})
	do("notes", body{"note": "Called the guest, who will wait to hear from us."})
	b.Wait(time.Duration(5+n*7%60) * time.Minute)
	switch n % 10 {
	case 6:
		do("close", body{"outcome": "refunded", "amount": 3000})
	case 7:
		do("close", body{"outcome": "refunded", "amount": 3000})
		do("undo", nil)
		fallthrough
	case 8:
		do("close", body{"outcome": "outside", "sleeps": "Hotel Ridge", "amount": 900})
	default:
		offer := b.Support.Create(c.path+"/offers", body{"room": b.spare})
		b.Support.OK("POST /v1/offers/"+offer.ID()+"/accept", nil)
	}
	do("ledger", body{"kind": "transport", "amount": 300 + 10*n, "note": "Taxi"})
}
