package channex_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"nightbook/internal/settings"
	"nightbook/internal/testkit/apitest"
	"nightbook/internal/testkit/channextest"
	"nightbook/internal/testkit/pgtest"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

type body = apitest.Body

const (
	counts = "POST /availability"
	rates  = "POST /restrictions"
	feed   = "GET /booking_revisions/feed"
)

var (
	day   = apitest.Day
	today = apitest.Today
)

type rig struct {
	*apitest.Daemon

	hub            *apitest.Hub
	property, room string
}

// mapped starts a daemon with one room of three units, in step with Channex.
func mapped(t *testing.T, remote channextest.Property, adjust ...func(*settings.Settings)) rig {
	d, fake := apitest.StartWithChannex(t, adjust...)
	r := rig{Daemon: d, property: d.Property()}
	r.room = d.Room(r.property, body{"units": 3})
	r.hub = d.ConnectHub(fake, remote, r.property, r.room, 3)
	r.minute()
	return r
}

func (r rig) minute() { r.Pass(70*time.Second, 35*time.Second) }

func (r rig) edit(from, to int, values body) {
	values["from"], values["to"] = day(from), day(to)
	r.OK("PATCH /v1/rooms/"+r.room+"/nights", values)
}

func (r rig) held(from, to int) string {
	var text strings.Builder
	for n := range apitest.Days(from, to).All() {
		fmt.Fprint(&text, r.hub.Availability(r.hub.RoomType, n))
	}
	return text.String()
}

func TestAFullSyncIsExactlyTwoRequests(t *testing.T) {
	d, fake := apitest.StartWithChannex(t)
	property, remote := d.Property(), fake.AddProperty(channextest.Property{Title: "Deodar"})
	hub := &apitest.Hub{Server: fake}
	var rooms []body
	var plans []string
	for i := range 12 {
		room, roomType := d.Room(property, body{"units": 2}), fake.AddRoomType(remote, fmt.Sprint("Room ", i), 2)
		plans = []string{
			fake.AddRatePlan(roomType, channextest.RatePlan{Title: fmt.Sprint("Room only ", i)}),
			fake.AddRatePlan(roomType, channextest.RatePlan{Title: fmt.Sprint("By head ", i), SellMode: "per_person", Occupancies: []int{1, 2}}),
		}
		d.OK("PATCH /v1/rooms/"+room+"/nights", body{"from": day(0), "to": day(730), "weekdays": []string{"sat"}, "price": 320050, "min_stay": 2})
		d.Book(room, i, i+2)
		rooms = append(rooms, body{"room": room, "room_type": roomType, "rate_plans": plans})
	}
	path := "/v1/connections/" + d.Create("/v1/connections", body{"kind": "channex", "property": property, "api_key": channextest.Key}).Is("status", "pending").ID()
	d.Get(path + "/room-types").Items(12)[0].Is("count", 2).Is("rate_plans.1.manual", true)
	d.OK("PUT "+path+"/mapping", body{"rooms": rooms, "sites": []string{}})
	d.PushDue()
	d.Pass(5*time.Minute, 30*time.Second)
	if hub.Count(counts) != 1 || hub.Count(rates) != 1 {
		t.Errorf("%d requests for counts and %d for rates", hub.Count(counts), hub.Count(rates))
	}
	for _, plan := range plans {
		if got := fake.Restrictions(plan, today.Add(495)); got != (channextest.Restrictions{Rate: 320050, MinStayArrival: 2, MinStayThrough: 1}) {
			t.Errorf("the last Saturday is %+v", got)
		}
	}
	if tasks := d.Get(path).Is("status", "ok").List("channex.tasks"); len(tasks) != 2 {
		t.Errorf("%d task ids", len(tasks))
	}
}

func TestInclusiveRangesStopAtTheAdapterAndOnlyChangesAreSent(t *testing.T) {
	r := mapped(t, channextest.Property{})
	r.Book(r.room, 9, 12)
	r.minute()
	if got := r.held(8, 13); got != "32223" || r.hub.Count(rates) != 1 {
		t.Errorf("Channex holds %s, after %d requests for rates", got, r.hub.Count(rates))
	}
	r.edit(20, 21, body{"price": 0})
	r.edit(600, 610, body{"closed": true}) // Beyond what Channex keeps.
	r.minute()
	if got := r.hub.Restrictions(r.hub.Plan, today.Add(20)); !got.StopSell || got.Rate != 1000 || r.hub.Count(counts) != 2 {
		t.Errorf("a free night is %+v, after %d requests for counts", got, r.hub.Count(counts))
	}
	r.Wait(24 * time.Hour)
	r.minute()
	if got := r.held(500, 501); got != "3" {
		t.Errorf("the night that entered its calendar has %s", got)
	}
}

func TestABusyPropertyStaysWithinTheRateLimit(t *testing.T) {
	r := mapped(t, channextest.Property{})
	for i := range 90 {
		r.Book(r.room, i, i+1)
		r.Pass(time.Second, time.Second)
	}
	r.minute()
	if got := r.held(0, 90); got != strings.Repeat("2", 90) || r.hub.Count(counts) > 16 {
		t.Errorf("Channex holds %s, after %d requests", got, r.hub.Count(counts))
	}
}

func TestAFailureInsideA200IsShownAndHoldsUpNothingElse(t *testing.T) {
	r := mapped(t, channextest.Property{})
	r.hub.Reject(r.hub.Plan, true)
	r.edit(5, 8, body{"price": 2000})
	r.minute()
	r.Get(r.hub.Path).Is("status", "failing").Is("push.streams.1.refused_nights", 3).Has("last_error", "did not take")
	r.Get("/v1/alerts").Items(1)[0].Is("kind", "push_refused").Is("nights.0.from", day(5))
	r.hub.Reject(r.hub.Plan, false)
	r.edit(9, 10, body{"price": 3000})
	r.minute()
	if got := r.hub.Restrictions(r.hub.Plan, today.Add(9)).Rate; got != 3000 {
		t.Errorf("a later price is %d", got)
	}
	r.Pass(5*time.Minute, time.Minute)
	if got := r.hub.Restrictions(r.hub.Plan, today.Add(7)).Rate; got != 2000 {
		t.Errorf("the refused price is %d", got)
	}
	r.Get("/v1/alerts").Items(0)
}

func TestARequestRefusedOutrightIsNotRetried(t *testing.T) {
	r := mapped(t, channextest.Property{})
	r.hub.Fail(channextest.Fault{Route: counts, Status: 422})
	r.Book(r.room, 2, 3)
	r.Pass(30*time.Minute, 3*time.Minute)
	if r.hub.Count(counts) != 2 {
		t.Errorf("%d requests", r.hub.Count(counts))
	}
	r.OK("POST "+r.hub.Path+"/resend", nil)
	r.minute()
	r.Get(r.hub.Path).Is("status", "ok")
}

func TestBookingsAreTakenInBeforeCountsGoOut(t *testing.T) {
	r := mapped(t, channextest.Property{})
	r.hub.Revise(r.hub.Booking("4100", 2, 3))
	r.Book(r.room, 2, 3)
	r.PushDue()
	if got := r.held(2, 3); got != "1" || r.hub.Unacknowledged() != 0 {
		t.Errorf("Channex holds %s", got)
	}
}

func TestABookingOfSeveralRoomsIsChangedAndCancelled(t *testing.T) {
	r := mapped(t, channextest.Property{})
	b := r.hub.Booking("NH7700", 2, 4)
	b.Channel, b.Rooms = "GBB", append(b.Rooms, channextest.Room{RoomType: r.hub.RoomType, Dates: apitest.Days(3, 5)})
	b.ID = r.hub.Revise(b)
	r.minute()
	first := r.Get("/v1/stays").Items(2)[0].Is("source", "makemytrip").Is("code", "NH7700").Has("guest.name", "Asha").ID()

	b.Status, b.Rooms[0].Dates, b.Rooms[1].Cancelled = "modified", apitest.Days(6, 7), true
	r.hub.Revise(b)
	r.minute()
	r.Get("/v1/stays").Items(1)[0].Is("id", first)
	if got := r.held(2, 8); got != "333323" {
		t.Errorf("Channex holds %s", got)
	}
	b.Status = "cancelled"
	r.hub.Revise(b)
	b.Status, b.InsertedAt = "new", r.Now().Add(-5*time.Minute) // A late copy of an older revision.
	r.minute()
	r.hub.Revise(b)
	r.minute()
	r.Get("/v1/stays").Items(0)

	var stored string
	if err := r.Pool.QueryRow(t.Context(), `SELECT string_agg(b::text, '') FROM channex_bookings b`).Scan(&stored); err != nil {
		t.Fatal(err)
	}
	if strings.Contains(stored+r.Log(), "411111") || strings.Contains(r.Log(), channextest.Key) || r.hub.Unacknowledged() != 0 {
		t.Errorf("%d unacknowledged; stored: %s", r.hub.Unacknowledged(), stored)
	}
}

func TestAnUnmappedBookingIsKeptUntilItsRoomIsMapped(t *testing.T) {
	r := mapped(t, channextest.Property{})
	loft := r.hub.AddRoomType(r.hub.Remote, "Loft", 1)
	for code, roomType := range map[string]string{"1": loft, "2": ""} {
		b := r.hub.Booking(code, 2, 4)
		b.Rooms[0].RoomType = roomType
		r.hub.Revise(b)
	}
	r.minute()
	r.Get("/v1/alerts").Items(2)[0].Is("kind", "unmapped_booking").Is("nights.0.from", day(2))
	if r.hub.Unacknowledged() != 0 {
		t.Error("they were not acknowledged")
	}
	room := r.Room(r.property)
	r.OK("PUT "+r.hub.Path+"/mapping", body{"sites": []string{}, "rooms": []body{{"room": room, "room_type": loft}}})
	r.WantFree(room, 2, "001")
	r.Get("/v1/alerts").Items(1)
}

func TestAfterHoursOfflineItCatchesUpThroughManyPages(t *testing.T) {
	for _, filtersRefused := range []bool{false, true} {
		t.Run(fmt.Sprint("filters refused: ", filtersRefused), func(t *testing.T) {
			r := mapped(t, channextest.Property{})
			r.hub.RefuseRevisionFilters(filtersRefused)
			gone := r.hub.Revise(r.hub.Booking("gone", 300, 301))
			r.minute()
			r.hub.Revise(channextest.Booking{ID: gone, Status: "cancelled", Rooms: r.hub.Booking("", 300, 301).Rooms})
			for i := range 130 {
				r.hub.Revise(r.hub.Booking(fmt.Sprint(i), 2+i, 3+i))
			}
			r.Wait(5 * time.Hour)
			r.Pass(4*time.Minute, time.Minute)
			r.Get("/v1/stays?limit=500").Items(130)
			if got := r.held(300, 301); got != "3" {
				t.Errorf("the cancelled night has %s", got)
			}
		})
	}
}

func TestOneReadOfTheFeedServesEveryPropertyOfAKey(t *testing.T) {
	r := mapped(t, channextest.Property{})
	var last *apitest.Hub
	for range 5 {
		property := r.Property()
		last = r.ConnectHub(r.hub.Server, channextest.Property{}, property, r.Room(property), 1)
	}
	r.minute()
	stranger := r.hub.Booking("another system's", 2, 3)
	stranger.Property, stranger.Rooms = r.hub.AddProperty(channextest.Property{}), nil
	r.hub.Revise(stranger)
	last.Revise(last.Booking("1", 2, 3))
	before := r.hub.Count(feed)
	r.Pass(5*time.Minute, time.Minute)
	r.Get("/v1/stays").Items(1)
	if reads := r.hub.Count(feed) - before; reads > 7 || r.hub.Unacknowledged() != 1 {
		t.Errorf("%d reads in five minutes, and %d unacknowledged", reads, r.hub.Unacknowledged())
	}
}

func TestTheHubTakesOverFromTheFeedsThatItCarries(t *testing.T) {
	d, fake := apitest.StartWithChannex(t)
	property := d.Property()
	room := d.Room(property)
	airbnb, booking := d.Connect(room, "airbnb", apitest.Reserved(2, 4, "HMAAAA1111")), d.Connect(room, "booking", apitest.Closed(5, 6), apitest.Closed(7, 12))
	agoda := d.Connect(room, "agoda")
	stay := airbnb.Stays(1)[0].ID()
	d.OK("PATCH /v1/stays/"+stay, body{"note": "Arrives late"})
	hub := d.ConnectHub(fake, channextest.Property{}, property, room, 1, "airbnb", "booking")
	moved := hub.Booking("HMAAAA1111", 2, 5)
	moved.Channel = "ABB"
	for _, b := range []channextest.Booking{moved, hub.Booking("1", 5, 6), hub.Booking("2", 7, 9)} {
		hub.Revise(b)
	}
	d.Pass(time.Minute, time.Minute)

	d.Cases(0)
	stays := d.Get("/v1/stays").Items(4)
	stays[0].Is("id", stay).Is("note", "Arrives late").Is("check_out", day(5))
	stays[2].Is("check_in", day(9)).Is("connection", "") // What Channex does not know of stays closed.
	agoda.WantFeed(2, 6, 7, 12)
	d.Do("GET "+booking.FeedURL, nil).Want(404)
	d.Do("POST /v1/connections", body{"kind": "ical", "room": room, "site": "booking"}).Want(422).Has("detail", "through Channex")
}

func TestWhatChannexChangesByItselfIsNoDrift(t *testing.T) {
	r := mapped(t, channextest.Property{MinPrice: 1500, CutOffDays: 2, MaxDayAdvance: 200})
	r.hub.SetRestrictions(r.hub.Plan, today.Add(9), channextest.Restrictions{Rate: 9900, MinStayArrival: 1, MinStayThrough: 1})
	for range 4 {
		r.RunJobs()
		r.Wait(8 * time.Hour)
		r.minute()
	}
	r.Get("/v1/alerts").Items(1)[0].Is("nights", `[{"from":"`+day(9)+`","to":"`+day(10)+`"}]`)
}

func TestAWebhookIsOnlyAPrompt(t *testing.T) {
	r := mapped(t, channextest.Property{}, func(s *settings.Settings) { s.PublicURL = "https://stay.example.com" })
	hooks := r.hub.Webhooks()
	if len(hooks) != 1 || !hooks[0].Active {
		t.Fatalf("registered: %+v", hooks)
	}
	route, signed := "POST "+strings.TrimPrefix(hooks[0].URL, "https://stay.example.com"), r.Client
	for name, value := range hooks[0].Headers {
		signed = signed.With(name, value)
	}
	r.OK("POST "+r.hub.Path+"/sync", nil).Is("ok", true)
	r.hub.Revise(r.hub.Booking("1", 2, 3))
	r.Do(route, body{"event": "booking"}).Want(404)
	signed.OK(route, body{"event": "ari", "payload": []body{{"availability": 0}}})
	if r.PollDue() != 0 {
		t.Error("something other than a booking prompted a poll")
	}
	signed.OK(route, body{"event": "booking"})
	r.PollDue()
	r.WantFree(r.room, 2, "23")
	signed.OK(route, body{"event": "sync_error", "payload": body{"channel": "BookingCom", "error_type": "general_error"}})
	r.Get("/v1/alerts").Items(1)[0].Has("message", "BookingCom")

	r.OK("DELETE "+r.hub.Path+"?stays=keep", nil)
	if len(r.hub.Webhooks()) != 0 {
		t.Error("the webhook was left behind")
	}
}

func TestBadSetUpIsRefusedByName(t *testing.T) {
	r := mapped(t, channextest.Property{})
	connect := func(key, remote string) apitest.Reply {
		return r.Do("POST /v1/connections", body{"kind": "channex", "property": r.Property(), "api_key": key, "channex_property": remote})
	}
	other := r.hub.AddProperty(channextest.Property{Title: "Oak View"})
	connect("wrong", "").Want(422).Is("errors.0.field", "api_key")
	connect(channextest.Key, "").Want(422).Has("detail", other+" (Oak View)")
	connect(channextest.Key, r.hub.Remote).Want(422).Has("detail", "already connected")
	r.hub.Fail(channextest.Fault{Status: 503})
	connect(channextest.Key, other).Want(502)

	derived := r.hub.AddRatePlan(r.hub.RoomType, channextest.RatePlan{Title: "Breakfast", RateMode: "derived"})
	for field, room := range map[string]body{
		"rooms[0].room_type":  {"room": r.room, "room_type": "nothing"},
		"rooms[0].rate_plans": {"room": r.room, "room_type": r.hub.RoomType, "rate_plans": []string{derived}},
		"rooms[0].room":       {"room": r.Room(r.Property()), "room_type": r.hub.RoomType},
	} {
		r.Do("PUT "+r.hub.Path+"/mapping", body{"sites": []string{}, "rooms": []body{room}}).Want(422).Is("errors.0.field", field)
	}
}

func TestANewMappingMovesBookingsAndClosesWhatItDrops(t *testing.T) {
	r := mapped(t, channextest.Property{})
	r.hub.Revise(r.hub.Booking("1", 2, 3))
	r.minute()
	other, loft := r.Room(r.property), r.hub.AddRoomType(r.hub.Remote, "Loft", 1)
	remap := func(roomType string) {
		r.OK("PUT "+r.hub.Path+"/mapping", body{"sites": []string{}, "rooms": []body{{"room": other, "room_type": roomType}}})
		r.minute()
	}
	remap(r.hub.RoomType)
	r.WantFree(r.room, 2, "3")
	if got := r.held(1, 4); got != "101" {
		t.Errorf("after remapping Channex holds %s", got)
	}
	remap(loft)
	r.WantFree(other, 2, "0")
	if got := r.held(0, 500); got != strings.Repeat("0", 500) {
		t.Errorf("the dropped room type has %s", got)
	}
}

func TestASiteAddedToTheMappingLaterIsNotCountedTwice(t *testing.T) {
	r := mapped(t, channextest.Property{})
	r.Connect(r.room, "airbnb", apitest.Reserved(2, 3, "HMAAAA1111"))
	b := r.hub.Booking("HMAAAA1111", 2, 3)
	b.Channel = "ABB"
	r.hub.Revise(b)
	r.minute()
	r.OK("PUT "+r.hub.Path+"/mapping", body{"sites": []string{"airbnb"}, "rooms": []body{{"room": r.room, "room_type": r.hub.RoomType}}})
	r.WantFree(r.room, 2, "2")
}

func TestTroubleWithOneRevisionHoldsUpNoCount(t *testing.T) {
	d, fake := apitest.StartWithChannex(t)
	r := rig{Daemon: d, property: d.Property()}
	r.room = d.Room(r.property, body{"units": 3})
	r.hub = d.ConnectHub(fake, channextest.Property{}, r.property, r.room, 3)
	r.hub.Revise(r.hub.Booking("1", 2, 3))
	fake.Fail(channextest.Fault{Route: "GET /booking_revisions/{id}", Status: 404})
	fake.Fail(channextest.Fault{Route: "POST /booking_revisions/{id}/ack", Status: 500})
	d.PushDue()
	if got := r.held(1, 4); got != "323" {
		t.Errorf("Channex holds %s", got)
	}
	d.Get("/v1/alerts").Items(0)
}

func TestRefusedNightsThatAreSentAgainAreNoLongerRefused(t *testing.T) {
	r := mapped(t, channextest.Property{})
	r.hub.Fail(channextest.Fault{Route: counts, Status: 422})
	for _, status := range []string{"failing", "ok"} {
		r.Book(r.room, 2, 3)
		r.minute()
		r.Get(r.hub.Path).Is("status", status)
	}
	r.Get("/v1/alerts").Items(0)
}

func TestDeletingTheConnectionTakesItsRoomsOffSale(t *testing.T) {
	r := mapped(t, channextest.Property{})
	r.OK("DELETE "+r.hub.Path, nil)
	if got := r.held(0, 500); got != strings.Repeat("0", 500) {
		t.Errorf("Channex holds %s", got)
	}
	r.Get("/v1/alerts").Items(0)

	r.hub = r.ConnectHub(r.hub.Server, channextest.Property{}, r.property, r.room, 3)
	r.minute()
	r.hub.Fail(channextest.Fault{Route: counts, Status: 503})
	r.OK("DELETE "+r.hub.Path, nil)
	r.Get("/v1/alerts").Items(1)[0].Is("kind", "hub_left_open").Has("message", "Close the rooms in its dashboard")
}

func TestACancellationSeenFirstFreesAKeptStayWithNoCode(t *testing.T) {
	d, fake := apitest.StartWithChannex(t)
	r := rig{Daemon: d, property: d.Property()}
	r.room = d.Room(r.property)
	d.Connect(r.room, "booking", apitest.Closed(2, 3), apitest.Closed(4, 5), apitest.Closed(6, 9))
	r.hub = d.ConnectHub(fake, channextest.Property{}, r.property, r.room, 1, "booking")
	cancel := func(code string, from, to int) {
		b := r.hub.Booking(code, from, to)
		b.Status = "cancelled"
		r.hub.Revise(b)
	}
	cancel("old", 2, 3) // It comes with the first import, so the kept stay may be a later guest.
	r.minute()
	cancel("whole", 4, 5)
	cancel("merged", 6, 8)
	r.minute()
	r.WantFree(r.room, 2, "0111110")
}
