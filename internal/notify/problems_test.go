package notify_test

import (
	"net/http"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"nightbook/internal/testkit/apitest"
	"nightbook/master"
	"nightbook/master/refusal"
)

const attic = ": Deodar House, Attic"

func TestACaseIsAnnouncedWhenNewOverdueAndClosed(t *testing.T) {
	d := apitest.Start(t)
	host := d.Host()
	own, support, stranger := listen(t, host), listen(t, d.Client), listen(t, d.Host())
	both := func(subjects ...string) {
		t.Helper()
		own.want(subjects...)
		support.want(subjects...)
	}
	booking := clash(host, "Attic")
	d.RunJobs()
	both("Double booking" + attic)
	after(d.Twin(), time.Minute)
	both()
	after(d, 30*time.Minute)
	both("Double booking overdue" + attic)
	clash(host, "Barn")
	after(d, 2*time.Second)
	both("Double booking: Deodar House, Barn")
	host.Cancel(booking)
	after(d, 2*time.Second)
	both("Double booking closed" + attic)
	stranger.want()
}

func TestASiteWideOutageIsOneMessageToEach(t *testing.T) {
	d := apitest.Start(t)
	receivers := []*receiver{listen(t, d.Client)}
	var early, late []*apitest.Site
	for range 2 {
		host := d.Host()
		receivers = append(receivers, listen(t, host))
		connect := func() *apitest.Site { return host.Connect(host.Room(host.Property()), "airbnb") }
		early, late = append(early, connect(), connect()), append(late, connect())
	}
	for _, sites := range [][]*apitest.Site{early, late} {
		for _, site := range sites {
			site.Sync()
			site.Answer(http.StatusInternalServerError, "")
			d.Do("POST "+site.Path+"/sync", nil)
		}
		after(d, 10*time.Minute)
	}
	d.Get("/v1/alerts").Items(0)
	after(d, 10*time.Minute)
	d.Get("/v1/alerts").Items(4)[0].Is("kind", "feed_failing").Has("message", "Airbnb could not be read")
	receivers[1].want()
	after(d, time.Minute)
	after(d, 10*time.Minute)
	gathered(d)
	d.Get("/v1/alerts").Items(6)
	receivers[0].want("Airbnb cannot be read (4)")
	receivers[1].want("Airbnb cannot be read (2)")
	receivers[2].want("Airbnb cannot be read (2)")

	for _, sites := range [][]*apitest.Site{early, late} {
		for _, site := range sites {
			site.Sell()
		}
		gathered(d)
	}
	d.Get("/v1/alerts").Items(0)
	receivers[0].want("Airbnb can be read again (6)")
	receivers[1].want("Airbnb can be read again (3)")
	receivers[2].want("Airbnb can be read again (3)")
}

func TestAFailedPollDoesNotEndTheAlertOfAFeedReadInPart(t *testing.T) {
	d := apitest.Start(t)
	site := d.Connect(d.Room(d.Property()), "airbnb")
	site.Answer(http.StatusOK, "BEGIN:VCALENDAR\r\nBEGIN:VEVENT\r\nDTSTART:soon\r\nEND:VEVENT\r\nEND:VCALENDAR\r\n")
	d.OK("POST "+site.Path+"/sync", nil)
	after(d, time.Hour)
	partial := d.Get("/v1/alerts").Items(1)[0].Is("kind", "feed_partial").ID()

	site.Answer(http.StatusNotFound, "")
	d.OK("POST "+site.Path+"/sync", nil)
	after(d, time.Minute)
	if alerts := d.Get("/v1/alerts").Items(2); alerts[0].ID() != partial && alerts[1].ID() != partial {
		t.Error("the first alert was replaced")
	}
}

func TestASiteThatDoesNotFetch(t *testing.T) {
	d := apitest.Start(t)
	host := d.Host()
	own, support := listen(t, host), listen(t, d.Client)
	site := host.Connect(host.Room(host.Property()), "airbnb")
	silentFor := func(limit time.Duration, subject string) {
		t.Helper()
		after(d, limit-5*time.Minute)
		host.Get("/v1/alerts").Items(0)
		after(d, 5*time.Minute)
		gathered(d)
		own.want(subject + attic)
	}
	silentFor(24*time.Hour, "Airbnb has never fetched our calendar")
	site.WantFeed()
	gathered(d)
	own.want("Airbnb has begun fetching our calendar" + attic)
	silentFor(9*time.Hour, "Airbnb has stopped fetching our calendar")

	host.OK("POST /v1/alerts/"+host.Get("/v1/alerts").Items(1)[0].ID()+"/dismiss", nil)
	gathered(d)
	host.Get("/v1/alerts").Items(0)
	own.want()

	site.WantFeed()
	silentFor(9*time.Hour, "Airbnb has stopped fetching our calendar")
	host.OK("DELETE "+site.Path, nil)
	gathered(d)
	own.want()
	support.want()
}

func TestEachOfferIsToldAtOnceAndHasNoRecovery(t *testing.T) {
	d := apitest.Start(t)
	host := d.Host()
	own := listen(t, host)
	offer := master.Alert{Kind: "offer_received", Detail: refusal.Verbatim("two nights")}
	if err := offer.Property.UnmarshalText([]byte(host.Property())); err != nil {
		t.Fatal(err)
	}
	for _, offer.Subject = range []string{"first", "second"} {
		if err := pgx.BeginFunc(t.Context(), d.Pool, func(tx pgx.Tx) error { return master.RaiseAlert(t.Context(), tx, offer) }); err != nil {
			t.Fatal(err)
		}
		after(d, 2*time.Second)
		own.want("A guest needs your room: Deodar House")
	}
	host.Get("/v1/alerts").Items(2)[0].Has("message", "held for them: two nights.")
	if err := pgx.BeginFunc(t.Context(), d.Pool, func(tx pgx.Tx) error { return master.ClearAlert(t.Context(), tx, offer) }); err != nil {
		t.Fatal(err)
	}
	gathered(d)
	own.want()
}

func TestBookingsGoOnlyWhereTheyAreWanted(t *testing.T) {
	d := apitest.Start(t)
	host := d.Host()
	room := host.Room(host.Property())
	host.Book(room, 20, 21)
	d.Wait(time.Second)
	keen, plain := newReceiver(t), listen(t, host)
	host.Create("/v1/destinations", body{"kind": "webhook", "url": keen.url, "bookings": true})
	host.Cancel(host.Book(room, 2, 4))
	host.Connect(room, "airbnb", apitest.Reserved(5, 6, "HMAAAA1111"), apitest.Reserved(7, 8, "HMAAAA2222"), apitest.Blocked(10, 12))
	other := d.Host()
	other.Book(other.Room(other.Property()), 2, 4)
	gathered(d)
	keen.want("New booking"+attic, "Cancellation"+attic, "New booking (2)")
	plain.want()
}

func TestAGuestInTwoFeedsIsAnnouncedOnce(t *testing.T) {
	d := apitest.Start(t)
	host := d.Host()
	room, keen := host.Room(host.Property()), newReceiver(t)
	host.Create("/v1/destinations", body{"kind": "webhook", "url": keen.url, "bookings": true})
	guest, block := apitest.Reserved(5, 6, "HMAAAA1111"), apitest.Blocked(20, 30)
	listings := []*apitest.Site{host.Connect(room, "airbnb", guest, block), host.Connect(room, "airbnb", guest, block)}
	gathered(d)
	keen.want("New booking" + attic)
	for i, want := range [][]string{nil, {"Cancellation" + attic}} {
		listings[i].Sell(block)
		d.Wait(11 * time.Minute)
		listings[i].Sync()
		gathered(d)
		keen.want(want...)
	}
}
