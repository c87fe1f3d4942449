package explain_test

import (
	"testing"
	"time"

	"nightbook/internal/testkit/apitest"
	"nightbook/internal/testkit/pgtest"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

func TestTheTimelineNamesTheCause(t *testing.T) {
	for cause, between := range map[string]func(*apitest.Daemon, *apitest.Site){
		"sync_gap":         func(*apitest.Daemon, *apitest.Site) {},
		"stopped_fetching": func(d *apitest.Daemon, _ *apitest.Site) { d.Wait(7 * time.Hour) },
		"not_applied":      func(_ *apitest.Daemon, site *apitest.Site) { site.WantFeed(9, 10) },
		"dead_feed": func(d *apitest.Daemon, site *apitest.Site) {
			site.Answer(500, "")
			d.PollDue()
		},
	} {
		t.Run(cause, func(t *testing.T) {
			d := apitest.Start(t)
			room := d.Room(d.Property())
			site := d.Connect(room, "airbnb")
			d.Book(room, 9, 10)
			d.Wait(20 * time.Minute)
			between(d, site)
			d.Wait(time.Minute)
			site.Sell(apitest.Reserved(9, 10, "HMAAAA1111"))
			site.WantFeed(9, 10)
			d.Get("/v1/rescues/"+d.Cases(1)[0].ID()+"/timeline").Is("cause", cause).Has("explanation", "Airbnb").
				Has("events", "first_seen").Has("events", "given_closed")
		})
	}
}
