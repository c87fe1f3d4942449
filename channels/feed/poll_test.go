package feed_test

import (
	"strings"
	"sync"
	"testing"
	"time"

	"nightbook/channels/feed"
	"nightbook/internal/testkit/apitest"
	"nightbook/master"
	"nightbook/master/refusal"
)

func TestTheWholeJob(t *testing.T) {
	d := apitest.Start(t)
	host := d.Host()
	room := host.Room(host.Property())
	airbnb, booking := apitest.NewSite(t, "airbnb"), apitest.NewSite(t, "booking")
	host.Attach(room, airbnb)
	host.Attach(room, booking)
	d.PollDue()

	airbnb.Show(reserved(9, 12, "HMAAAA1111"))
	booking.Show(closed(11, 13)) // Sold before Booking.com has read our feed.
	d.Wait(5 * time.Minute)
	d.PollDue()
	booking.WantFeed(9, 12)
	airbnb.WantFeed(11, 13)
	host.WantFree(room, 8, "100001")
	stay := airbnb.Stays(1)[0].Is("code", "HMAAAA1111").Has("link", "/details/HMAAAA1111")
	host.Cases(1)[0].Is("nights", `["`+day(11)+`"]`).Is("certainty", "suspected").Is("review", "").Has("stays", stay.ID())

	airbnb.Show(blocked(40, 41))
	for range 3 {
		host.Cases(1)
		d.Wait(5 * time.Minute)
		d.PollDue()
	}
	host.Cases(0)
	booking.WantFeed(40, 41)
	host.WantFree(room, 8, "111001")
}

func TestASlowOldPollCannotOverwriteANewerOne(t *testing.T) {
	d, room := apitest.StartWithRoom(t)
	site := d.Connect(room, "airbnb")
	finish := stall(d, site, reserved(2, 3, "HMAAAA1111"))
	site.Sell(reserved(5, 6, "HMAAAA1111"))
	finish().Is("ok", true)
	d.WantFree(room, 2, "1110")
}

func TestAPollThatOutlastsItsLeaseCannotWrite(t *testing.T) {
	d, room := apitest.StartWithRoom(t)
	site := d.Connect(room, "airbnb")
	finish := stall(d, site, reserved(2, 3, "HMAAAA1111"))
	d.Wait(time.Minute)
	finish().Want(200).Is("ok", false)
	d.WantFree(room, 2, "1")
}

func TestDaemonsShareThePolls(t *testing.T) {
	d := apitest.Start(t)
	property := d.Property()
	sites := make([]*apitest.Site, 12)
	for i := range sites {
		sites[i] = apitest.NewSite(t, "airbnb", reserved(2, 3, "HMAAAA1111"))
		d.Attach(d.Room(property), sites[i])
	}
	var wg sync.WaitGroup
	for _, daemon := range []*apitest.Daemon{d, d.Twin(), d.Twin()} {
		wg.Go(func() { daemon.PollDue() })
	}
	wg.Wait()
	due := map[string]bool{}
	for _, site := range sites {
		if site.Hits() != 1 {
			t.Errorf("a site was read %d times", site.Hits())
		}
		due[d.Get(site.Path).Str("next_poll")] = true
	}
	if len(due) < len(sites)/2 {
		t.Errorf("the next polls fall on only %d instants", len(due))
	}
}

func TestAPollsErrorNamesTheConnectionAndKeepsItsCause(t *testing.T) {
	d := apitest.Start(t)
	id := master.NewID[master.Connection]()
	err := (&feed.Service{Pool: d.Pool}).Poll(t.Context(), id)
	if refusal.CodeOf(err) != refusal.NotFound || !strings.Contains(err.Error(), id.String()) {
		t.Errorf("got %v", err)
	}
}
