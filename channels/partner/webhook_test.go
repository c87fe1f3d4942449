package partner_test

import (
	"fmt"
	"net/http"
	"sync"
	"testing"
	"time"

	"nightbook/internal/testkit/apitest"
)

const changed = "availability.changed"

func types(hooks []apitest.Webhook) string {
	var all []string
	for _, h := range hooks {
		if h.Str("type") != changed {
			all = append(all, h.Str("type"))
		}
	}
	return fmt.Sprint(all)
}

func TestOnlyChangedNightsAreSentWithTheCottagesToo(t *testing.T) {
	d, p, room := connected(t)
	cottage := d.Room(p.Get(p.Path).Str("property"), body{"contains": []string{room}, "price": 5000})
	d.Pass(2*time.Second, time.Second)
	p.Take()
	d.Book(room, 9, 11)
	d.Pass(2*time.Second, time.Second)
	hooks := p.Take(changed)
	run := `{"available":0,"closed":false,"from":"2027-03-10","min_stay":1,"price":%d,"room":%q,"to":"2027-03-12"}`
	if len(hooks) != 1 {
		t.Fatalf("%d webhooks", len(hooks))
	}
	hooks[0].Is("data.nights", "["+fmt.Sprintf(run, 1000, room)+","+fmt.Sprintf(run, 5000, cottage)+"]").
		Is("data.version", p.Get(p.Path+"/state").Str("version"))
}

func TestARetryKeepsItsIDUnlessTheValuesMoved(t *testing.T) {
	d, p, room := connected(t)
	hold := func(from int) { d.Create("/v1/rooms/"+room+"/holds", apitest.Dates(from, from+1)) }
	p.Fail(500, 500, 500, 500, 500, 500, 500)
	hold(2)
	d.Pass(7*15*time.Second, 15*time.Second)
	hold(4)
	d.Pass(15*time.Second, 15*time.Second)
	hooks := p.Take(changed)
	if len(hooks) != 8 || hooks[0].ID != hooks[6].ID || hooks[6].ID == hooks[7].ID || len(hooks[7].List("data.nights")) != 2 {
		t.Errorf("got %+v", hooks)
	}
}

func TestRetryAfterIsHonoured(t *testing.T) {
	d, p, room := connected(t)
	p.Fail(http.StatusTooManyRequests)
	d.Book(room, 2, 3)
	d.PushDue()
	d.Pass(55*time.Second, 11*time.Second)
	if n := len(p.Take()); n != 1 {
		t.Errorf("%d requests within the minute", n)
	}
	d.Pass(5*time.Second, 5*time.Second)
	if got := types(p.Take()); got != "[booking.created]" {
		t.Errorf("afterwards: %s", got)
	}
}

func TestAChangeDuringADeliveryStillGoesOut(t *testing.T) {
	d, p, room := connected(t)
	d.Book(room, 2, 3)
	p.During(func() { d.Do("POST /v1/bookings", apitest.Dates(4, 5, body{"room": room})) })
	d.PushDue()
	if got := p.Holds(room, 4).Available; got != 0 {
		t.Errorf("the partner has %d", got)
	}
}

func TestASlowPartnerHasOneRequestInFlightAndDelaysNoOther(t *testing.T) {
	d, slow, room := connected(t)
	quick := d.Partner(slow.Get(slow.Path).Str("property"), nil)
	entered, release := make(chan struct{}), make(chan struct{})
	slow.During(func() {
		close(entered)
		<-release
	})
	d.Book(room, 2, 3)
	var wg sync.WaitGroup
	served := make(chan struct{})
	quick.During(func() { close(served) })
	wg.Go(func() { _ = d.Daemon.Sender().PushDue(t.Context()) })
	<-entered
	<-served
	d.Book(room, 4, 5)
	d.Twin().PushDue()
	if n := len(slow.Take()); n != 0 {
		t.Errorf("%d requests overtook the one in flight", n)
	}
	d.Wait(21 * time.Second) // Its lease runs out, so its answer counts for nothing.
	close(release)
	wg.Wait()
	d.Get(slow.Path).Is("push.streams.0.behind", 3)
	d.PushDue()
	d.Get(slow.Path).Is("push.streams.0.behind", 0)
}

func TestBookingsMadeHereAreSentInOrderAndChased(t *testing.T) {
	d, p, room := connected(t)
	p.Fail(500, 500, 500, 500, 500, 500, 500, 500, 500, 500, 500, 500)
	booking := d.Create("/v1/bookings", apitest.Dates(2, 3, body{"room": room, "guest": body{"name": "Private"}})).ID()
	d.OK("PATCH /v1/bookings/"+booking, body{"check_out": day(4)})
	d.Cancel(booking)
	p.Put("own", 1, "confirmed", room, 8, 9)
	d.Pass(4*time.Minute, 2*time.Minute)
	d.RunJobs()
	d.Get("/v1/alerts").Items(0)
	d.Pass(time.Minute, time.Minute)
	d.RunJobs()
	d.Get("/v1/alerts").Has("items", "booking_unacknowledged")

	p.Fail()
	p.Take()
	d.Pass(time.Minute, time.Minute)
	hooks := p.Take("booking.created", "booking.changed", "booking.cancelled")
	if got := types(hooks); got != "[booking.created booking.changed booking.cancelled]" {
		t.Fatalf("got %s", got)
	}
	hooks[0].Is("data.id", booking).Is("data.check_out", day(3)).Is("data.guest", "")
	d.RunJobs()
	d.Get("/v1/alerts").Items(0)
}

func TestAGoneCallbackPausesAndANewOneGetsEverything(t *testing.T) {
	d, p, room := connected(t)
	p.Fail(http.StatusGone)
	d.Book(room, 2, 3)
	d.Pass(time.Minute, 20*time.Second)
	d.Get(p.Path).Is("status", "paused").Has("push.paused", "410")
	if n := len(p.Take()); n != 1 {
		t.Errorf("%d requests", n)
	}
	fresh := apitest.NewReceiver(t)
	fresh.Trust(d.OK("POST "+p.Path+"/rotate", nil).Str("secret"))
	d.OK("PATCH "+p.Path, body{"callback_url": fresh.URL})
	d.PushDue()
	if fresh.Holds(room, 700).Available != 1 || types(fresh.Take()) != "[booking.created]" {
		t.Error("the new callback did not catch up")
	}
	p.Do("GET "+p.Path, nil).Want(401)
}

func TestTheOldSecretVerifiesForADayAfterRotation(t *testing.T) {
	d, p, room := connected(t)
	d.OK("POST "+p.Path+"/rotate", nil)
	d.Book(room, 5, 6)
	d.PushDue()
	d.Wait(25 * time.Hour)
	d.Book(room, 6, 7)
	d.PushDue()
	if p.Holds(room, 5).Available != 0 || p.Holds(room, 6).Available != 1 {
		t.Error("want the first change verified and the second not")
	}
}

func TestALargeCalendarLeavesInSmallBodies(t *testing.T) {
	d, p, room := connected(t)
	d.OK("PATCH /v1/rooms/"+room+"/nights", body{"from": day(0), "to": day(730), "weekdays": []string{"mon", "wed", "sat"}, "price": 2500})
	d.Pass(time.Second, time.Second)
	for _, hook := range p.Take() {
		if hook.Size > 100_000 {
			t.Errorf("a body of %d bytes", hook.Size)
		}
	}
	if got := p.Holds(room, 728).Price; got != 2500 {
		t.Errorf("the last Monday costs %d", got)
	}
}

func TestAPartnerThatCannotBeReadIsSentEverythingNightly(t *testing.T) {
	d, p, room := connected(t)
	d.RunJobs()
	p.Corrupt(room, 9, 7)
	for range 3 {
		d.Pass(8*time.Hour, 8*time.Hour)
		d.RunJobs()
		d.Pass(2*time.Second, time.Second)
	}
	if got := p.Holds(room, 9).Available; got != 1 {
		t.Errorf("the partner has %d", got)
	}
}

func TestOneSubscriptionServesEveryProperty(t *testing.T) {
	d := apitest.Start(t)
	early := d.Room(d.Property())
	app := d.As(d.Create("/v1/tokens", body{"role": "seller", "name": "hillstays"}).Str("token"))
	r := apitest.NewReceiver(t)
	r.Trust(app.Create("/v1/subscriptions", body{"callback_url": r.URL}).Str("secret"))
	app.Do("POST /v1/subscriptions", body{"callback_url": r.URL}).Want(409)
	host := d.Host()
	room := host.Room(host.Property())
	site := host.Connect(room, "airbnb")
	d.PushDue()
	if r.Holds(early, 5).Available != 1 || r.Holds(room, 5).Available != 1 {
		t.Error("a property's calendar is missing")
	}

	r.Fail(500, apitest.LoseReply, 500, 500, apitest.LoseReply)
	hold := app.Create("/v1/rooms/"+room+"/holds", apitest.Dates(2, 3, body{"reference": "order-1"})).ID()
	booking := app.Book(room, 4, 6)
	host.Cancel(host.Book(room, 8, 9)) // Not the app's.
	site.Sell(apitest.Reserved(2, 5, "HMAAAA1111"))
	host.Cancel(booking)
	d.Pass(2*time.Minute, 15*time.Second)
	var events []apitest.Webhook
	seen := map[string]bool{}
	for _, hook := range r.Take("hold.displaced", "booking.clashed", "booking.cancelled") {
		if !seen[hook.ID] {
			events, seen[hook.ID] = append(events, hook), true
		}
	}
	if got := types(events); got != "[hold.displaced booking.clashed booking.cancelled]" {
		t.Fatalf("got %s", got)
	}
	events[0].Is("data.id", hold).Is("data.reference", "order-1")
	events[1].Is("data.id", booking).Is("data.nights", `["`+day(4)+`"]`).Is("data.certainty", "confirmed")

	d.OK("DELETE /v1/subscriptions/"+app.Get("/v1/subscriptions").Items(1)[0].Is("status", "ok").ID(), nil)
	app.Book(early, 4, 6)
	if d.PushDue(); len(r.Take()) != 0 {
		t.Error("it is still subscribed")
	}
}

// subscribed starts a daemon with some one-room properties and an app that has had them all.
func subscribed(t *testing.T, properties int) (d *apitest.Daemon, r *apitest.Receiver, path string, rooms []string) {
	d, r = apitest.Start(t), apitest.NewReceiver(t)
	for range properties {
		rooms = append(rooms, d.Room(d.Property()))
	}
	created := d.Create("/v1/subscriptions", body{"app": "hillstays", "callback_url": r.URL})
	r.Trust(created.Str("secret"))
	d.PushDue()
	return d, r, "/v1/subscriptions/" + created.ID(), rooms
}

func TestAPropertyThatAnAppRefusesGoesToTheBack(t *testing.T) {
	d, r, _, rooms := subscribed(t, 2)
	d.Book(rooms[0], 2, 3)
	r.Fail(422)
	d.PushDue()
	d.Wait(time.Second)
	d.Book(rooms[1], 2, 3)
	r.Take()
	d.Pass(15*time.Second, 15*time.Second)
	r.Take(changed)[0].Is("data.nights.0.room", rooms[1])
}

func TestAResendHasIDsOfItsOwnAndWaitsBehindNews(t *testing.T) {
	d, r, path, rooms := subscribed(t, 4)
	seen := map[string]bool{}
	for _, hook := range r.Take() {
		seen[hook.ID] = true
	}
	d.OK("POST "+path+"/resend", nil)
	d.Wait(time.Second)
	d.Book(rooms[3], 2, 3)
	d.PushDue()
	hooks := r.Take(changed)
	hooks[0].Is("data.nights.0.room", rooms[3])
	for _, hook := range hooks {
		if seen[hook.ID] || len(hooks) != 4 {
			t.Errorf("of %d webhooks, one would be dropped as a retry", len(hooks))
		}
	}
}

func TestAWriteInFlightWhileAnAppSubscribesStillReachesIt(t *testing.T) {
	d := apitest.Start(t)
	room := d.Room(d.Property())
	tx, err := d.Pool.Begin(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	defer tx.Rollback(t.Context())
	_, err = tx.Exec(t.Context(), `
		WITH p AS (UPDATE properties SET version = version + 1 RETURNING version) UPDATE nights SET closed = true, version = p.version FROM p`)
	r := apitest.NewReceiver(t)
	r.Trust(d.Create("/v1/subscriptions", body{"app": "hillstays", "callback_url": r.URL}).Str("secret"))
	d.PushDue()
	if err != nil || tx.Commit(t.Context()) != nil {
		t.Fatal("the write failed:", err)
	}
	d.RunJobs()
	d.PushDue()
	if got := r.Holds(room, 2); got.Available != 0 || got.Price != 1000 {
		t.Errorf("the app has %+v", got)
	}
}

func TestAPartnerHearsOfAGuestWhoIsNotStaying(t *testing.T) {
	d, p, room := connected(t)
	stay := "POST /v1/stays/" + d.Book(room, 0, 3)
	d.OK(stay+"/no-show", nil)
	d.OK(stay+"/reinstate", nil)
	d.OK(stay+"/early-departure", apitest.Body{"date": apitest.Day(2)})
	d.Pass(2*time.Second, time.Second)
	hooks := p.Take("booking.no_show", "booking.reinstated", "booking.left_early")
	if got := types(hooks); got != "[booking.no_show booking.reinstated booking.left_early]" {
		t.Fatalf("got %s", got)
	}
	hooks[1].Is("data.check_out", apitest.Day(3))
	hooks[2].Is("data.nights", `["`+apitest.Day(2)+`"]`)
}
