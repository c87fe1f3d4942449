package app_test

import (
	"net/http"
	"testing"
	"time"

	"nightbook/internal/testkit/apitest"
)

func in(d *apitest.Daemon, wait time.Duration) string {
	return d.Now().Add(wait).UTC().Format(time.RFC3339)
}

func wantExpiry(t *testing.T, hold apitest.Reply, want string) {
	t.Helper()
	got, err := time.Parse(time.RFC3339, hold.Str("expires"))
	if err != nil || got.UTC().Format(time.RFC3339) != want {
		t.Errorf("the hold lapses at %s, want %s", hold.Str("expires"), want)
	}
}

func TestAHostPicksWhenAHoldLapses(t *testing.T) {
	d, room := apitest.StartWithRoom(t)
	holds := "/v1/rooms/" + room + "/holds"
	for _, bad := range []body{
		dates(40, 41, body{"until": in(d, 0)}), dates(40, 41, body{"until": in(d, 31*24*time.Hour)}), dates(1, 2, body{"until": in(d, 72*time.Hour)}),
	} {
		d.Do("POST "+holds, bad).Want(http.StatusUnprocessableEntity).Is("errors.0.field", "until")
	}
	seller := d.As(d.Create("/v1/tokens", body{"role": "seller", "name": "hills"}).Str("token"))
	seller.Do("POST "+holds, dates(5, 6, body{"until": in(d, time.Hour)})).Want(http.StatusForbidden)
	seller.Do("PATCH /v1/holds/"+seller.Create(holds, dates(8, 9)).ID(), body{"until": in(d, time.Hour)}).Want(http.StatusForbidden)

	tomorrow := in(d, 24*time.Hour)
	hold := "/v1/holds/" + d.Create(holds, dates(5, 6, body{"until": tomorrow})).ID()
	d.Wait(3 * time.Hour)
	wantExpiry(t, d.OK("POST "+hold+"/extend", nil), tomorrow)
	d.OK("PATCH "+hold, body{"until": in(d, time.Minute)})
	wantExpiry(t, d.OK("POST "+hold+"/extend", nil), in(d, 10*time.Minute))
	d.WantFree(room, 5, "0")
	d.Wait(10 * time.Minute)
	d.WantFree(room, 5, "1")
	d.Do("PATCH "+hold, body{"until": tomorrow}).Want(http.StatusConflict)
}

func TestAHoldsReminderComesOnceAndEndsWithTheHold(t *testing.T) {
	d := apitest.Start(t)
	host := d.Host()
	room, hook := host.Room(host.Property()), apitest.NewReceiver(t)
	hook.Trust(host.Create("/v1/destinations", body{"kind": "webhook", "url": hook.URL}).Str("secret"))
	var holds []string
	for i := range 5 {
		holds = append(holds, host.Create("/v1/rooms/"+room+"/holds", dates(5+i, 6+i, body{"until": in(d, 5*time.Hour)})).ID())
	}
	after := func(wait time.Duration, alerts, messages int) []apitest.Value {
		t.Helper()
		d.Wait(wait)
		for range 3 { // Raising, announcing and delivering are a job each.
			d.RunJobs()
			d.Wait(time.Minute)
		}
		if got := hook.Take(); len(got) != messages {
			t.Fatalf("the host was sent %v, want %d messages", got, messages)
		}
		return host.Get("/v1/alerts").Items(alerts)
	}
	after(2*time.Hour, 0, 0)
	last := after(time.Hour, 5, 1)[0].Is("kind", "hold_ending").Is("stay", holds[4]).Has("message", ", 18:00")

	host.Create("/v1/bookings", body{"hold": holds[0]})
	host.OK("POST /v1/holds/"+holds[1]+"/release", nil)
	host.OK("PATCH /v1/holds/"+holds[2], body{"until": in(d, 24*time.Hour)})
	host.OK("POST /v1/alerts/"+last.ID()+"/dismiss", nil)
	after(time.Hour, 1, 0)[0].Is("stay", holds[3])
	after(time.Hour, 0, 0)
	after(20*time.Hour, 1, 1)[0].Is("stay", holds[2])
}

func TestAGroupsHoldHasOneReminderAndTheHostHearsOfALostRoom(t *testing.T) {
	d := apitest.Start(t)
	property := d.Property()
	attic, suite := d.Room(property), d.Room(property)
	site := d.Connect(suite, "airbnb")
	holds, rooms := "/v1/properties/"+property+"/holds", body{"rooms": []body{{"room": attic}, {"room": suite}}}
	d.Do("POST "+holds, dates(1, 2, rooms, body{"until": in(d, 72*time.Hour)})).Want(http.StatusUnprocessableEntity).Is("errors.0.field", "until")
	group := d.Create(holds, dates(20, 22, rooms, body{"until": in(d, 20*time.Minute)})).Items(2)
	d.Wait(11 * time.Minute)
	d.RunJobs()
	d.Get("/v1/alerts").Items(1)[0].Is("kind", "hold_ending")

	d.OK("PATCH /v1/holds/"+group[1].ID(), body{"until": in(d, 24*time.Hour)})
	site.Sell(reserved(21, 23, "HMAAAA1111"))
	d.Get("/v1/alerts").Items(1)[0].Is("kind", "hold_displaced").Is("stay", group[1].ID())
	d.OK("POST /v1/holds/"+group[1].ID()+"/drop", nil)
	d.Get("/v1/alerts").Items(0)
}
