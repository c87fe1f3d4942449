package allotment_test

import (
	"net/http"
	"path"
	"testing"
	"time"

	"nightbook/internal/testkit/apitest"
	"nightbook/internal/testkit/channextest"
)

const echoGrace = 30 * time.Minute

func idOfSite(s *apitest.Site) string { return path.Base(s.Path) }

func allot(d *apitest.Daemon, room string, from, to int, connection any) apitest.Reply {
	return d.Do("PUT /v1/rooms/"+room+"/allotments", body{"from": day(from), "to": day(to), "connection": connection})
}

// allotted makes an allotment, and returns its path.
func allotted(d *apitest.Daemon, room string, from, to int, connection string) string {
	return "/v1/allotments/" + allot(d, room, from, to, connection).Want(200).Items(1)[0].ID()
}

func searchFinds(d *apitest.Daemon, from, to, rooms int) {
	d.Get("/v1/search?town=Mussoorie&check_in=" + day(from) + "&check_out=" + day(to)).Items(rooms)
}

func TestAnAllotmentOpensOnlyAfterTheOthersHaveStopped(t *testing.T) {
	d := apitest.Start(t)
	room := d.Room(d.Property())
	airbnb, booking := d.Connect(room, "airbnb"), d.Connect(room, "booking")
	a := allotted(d, room, 10, 14, idOfSite(airbnb))
	d.WantFree(room, 9, "100001")
	searchFinds(d, 10, 11, 0)
	airbnb.WantFeed(10, 14)
	d.Wait(echoGrace)
	booking.Sync()
	d.Get(a).Is("state", "handover").Is("waiting_for.0.step", "fetch")

	booking.WantFeed(10, 14)
	d.Wait(echoGrace - time.Second)
	booking.Sell(closed(10, 14)) // Its echo.
	d.Wait(time.Second)
	d.RunJobs()
	d.Get(a).Is("waiting_for.0.step", "read")
	airbnb.WantFeed(10, 14)
	d.PollDue() // The handover has asked for this one.
	d.Wait(time.Minute)
	d.RunJobs()
	airbnb.WantFeed()
	booking.WantFeed(10, 14)
	booking.Stays(0)
	d.WantFree(room, 10, "0000")
	d.Get("/v1/rooms/"+room+"/nights/"+day(10)).Is("reasons.0.cause", "allotted").Has("reasons.0.message", "allotted to Airbnb")
	allot(d, room, 10, 12, idOfSite(airbnb)).Want(200).Items(1)[0].Is("state", "open")

	// Half of it moves to direct sale. Booking.com stopped long ago, and its echo is no obstacle.
	a = allotted(d, room, 12, 14, "direct")
	d.Get(a).Is("waiting_for.0.site", "airbnb").Is("waiting_for.1", "")
	airbnb.WantFeed(12, 14)
	d.WantFree(room, 10, "0000")
	d.Wait(echoGrace)
	airbnb.Sync()
	d.WantFree(room, 10, "0011")
	searchFinds(d, 12, 14, 1)
	d.Book(room, 12, 13)

	allot(d, room, 10, 14, nil).Want(200)
	booking.WantFeed(12, 13)
	booking.Sell(closed(12, 13))
	d.WantFree(room, 10, "1101")
	d.Cases(0)
}

func TestASaleAtTheLastMomentIsKept(t *testing.T) {
	d := apitest.Start(t)
	room := d.Room(d.Property())
	airbnb, booking := d.Connect(room, "airbnb"), d.Connect(room, "booking", closed(30, 40))
	a := allotted(d, room, 10, 14, idOfSite(airbnb))
	booking.Show(closed(10, 12), closed(30, 40))
	booking.WantFeed(12, 14) // An echo over its own guest would hide a cancellation.
	booking.Stays(2)
	d.Wait(echoGrace)
	booking.Sell(closed(10, 14), closed(30, 40))
	airbnb.WantFeed(10, 12, 30, 40)
	d.Get(a).Is("state", "open").Is("open.0.from", day(12))

	// The guest cancels, so Booking.com is selling those nights again, and Airbnb must wait.
	booking.Sell(closed(12, 14), closed(30, 40))
	d.Wait(echoGrace)
	booking.Sync()
	booking.Stays(1)
	airbnb.WantFeed(10, 12, 30, 40)
	booking.WantFeed(10, 14)
	d.Wait(echoGrace)
	booking.Sync()
	airbnb.WantFeed(30, 40)
}

func TestAStuckHandoverIsShownAndCanBeForced(t *testing.T) {
	d := apitest.Start(t)
	room := d.Room(d.Property())
	silent, garbled := d.Connect(room, "airbnb"), d.Connect(room, "booking")
	a := allotted(d, room, 10, 12, "direct")
	garbled.WantFeed(10, 12)
	d.Wait(7 * time.Hour)
	garbled.Sell(closed(40, 41), "BEGIN:VEVENT\r\nDTSTART:soon\r\nEND:VEVENT\r\n") // That event may be the last sale.
	d.Get(a).Is("state", "stuck").Is("waiting_for.0.connection", idOfSite(silent)).Is("waiting_for.1.step", "read").Is("waiting_for.1.stuck", true)
	d.Get("/v1/alerts").Items(2)[0].Is("kind", "handover_stuck")
	d.WantFree(room, 10, "00")

	d.OK("POST "+a+"/force", nil).Is("state", "open").Is("forced", true)
	d.WantFree(room, 10, "11")
	d.Get("/v1/alerts").Items(0)
}

func TestAHandoverWaitsForPushPartners(t *testing.T) {
	d, fake := apitest.StartWithChannex(t)
	property := d.Property()
	room, unmapped := d.Room(property), d.Room(property)
	hub := d.ConnectHub(fake, channextest.Property{}, property, room, 1)
	partner := d.Partner(property, body{"keep_last_unit": true})
	pass := func(minutes int) {
		for range 2 * minutes {
			d.Pass(30*time.Second, 30*time.Second)
			d.RunJobs()
		}
	}
	pass(1)
	allot(d, unmapped, 10, 12, path.Base(hub.Path)).Want(422)

	a := allotted(d, room, 10, 12, path.Base(partner.Path))
	d.Get(a).Is("waiting_for.0.step", "acknowledge")
	d.PushDue()
	d.RunJobs()
	d.Wait(2 * time.Minute)
	d.RunJobs()
	d.Wait(2 * time.Minute)
	d.RunJobs()
	d.Get(a).Is("waiting_for.0.step", "drain")
	pass(1)
	d.PushDue()
	if got := partner.Holds(room, 10).Available; got != 1 {
		t.Fatalf("the partner has %d of its own allotment", got)
	}

	a = allotted(d, room, 10, 12, "direct")
	partner.Fail(500, 500)
	pass(1)
	d.Get(a).Is("waiting_for.0.step", "drain").Is("waiting_for.1.step", "acknowledge")
	partner.Put("last", 1, "confirmed", room, 10, 11).Want(200)
	pass(1)
	d.WantFree(room, 10, "00")
	pass(1)
	d.WantFree(room, 10, "01")
	if got := partner.Holds(room, 11).Available; got != 0 {
		t.Fatalf("the partner still has %d", got)
	}
}

func TestAllotmentsCoverLinkedRooms(t *testing.T) {
	d := apitest.Start(t)
	property := d.Property()
	upper, lower := d.Room(property), d.Room(property)
	cottage := d.Room(property, body{"name": "Cottage", "contains": []string{upper, lower}})
	whole, part := d.Connect(cottage, "airbnb"), d.Connect(upper, "booking")
	a := allotted(d, upper, 10, 12, idOfSite(part))
	d.Get(a).Is("waiting_for.0.connection", idOfSite(whole))
	whole.WantFeed(10, 12)
	d.WantFree(cottage, 10, "001")
	d.WantFree(lower, 10, "111")
	allot(d, cottage, 11, 13, idOfSite(whole)).Want(409).Is("nights.0", day(11))
	allot(d, lower, 11, 13, idOfSite(whole)).Want(422)

	allotted(d, cottage, 12, 14, idOfSite(whole))
	part.WantFeed(10, 14)
	allot(d, lower, 13, 15, "direct").Want(409)
	d.Do("PATCH /v1/rooms/"+cottage, body{"contains": []string{upper}}).Want(409)
	d.OK("DELETE "+whole.Path, nil)
	d.WantFree(lower, 12, "11")
}

func TestAWalkInOrARescueOverridesAnAllotment(t *testing.T) {
	d := apitest.Start(t)
	property := d.Property()
	room, spare := d.Room(property), d.Room(property)
	site := d.Connect(spare, "airbnb")
	allot(d, spare, 10, 20, idOfSite(site)).Want(200).Items(1)[0].Is("state", "open")
	seller := d.As(d.Create("/v1/tokens", body{"role": "seller"}).Str("token"))
	walkIn := dates(10, 11, body{"room": spare})
	d.Do("POST /v1/bookings", walkIn).Want(409).Is("allotted", true)
	seller.Do("POST /v1/bookings", walkIn).Want(409).Is("allotted", "")
	walkIn["override_allotment"] = true
	seller.Do("POST /v1/bookings", walkIn).Want(http.StatusForbidden)
	d.Create("/v1/bookings", walkIn).Has("warnings.0", "Airbnb")
	d.Do("POST /v1/bookings", walkIn).Want(409).Is("allotted", "")
	d.OK("PATCH /v1/bookings/"+d.Book(room, 15, 16), body{"room": spare, "override_allotment": true}).Has("warnings.0", "Airbnb")
	site.WantFeed(10, 11, 15, 16)

	d.Book(room, 12, 14)
	d.Connect(room, "airbnb").Sell(reserved(12, 14, "HM1"))
	rescue := "/v1/rescues/" + d.Cases(1)[0].ID()
	d.Get(rescue + "/options").Items(1)[0].Is("room", spare).Is("ask_host", true).Is("allotted", true)
	d.Do("POST "+rescue+"/offers", body{"room": spare}).Want(409).Is("allotted", true)
	d.Create(rescue+"/offers", body{"room": spare, "host_agreed": true})
	site.WantFeed(10, 11, 12, 14, 15, 16)
}

func TestBadAllotmentsAreRefused(t *testing.T) {
	d := apitest.Start(t)
	room := d.Room(d.Property())
	elsewhere := d.Connect(d.Room(d.Property()), "airbnb")
	allot(d, room, 1, 2, idOfSite(elsewhere)).Want(404)
	allot(d, room, 1, 2, "").Want(422)
	allot(d, room, 2, 2, "direct").Want(422).Is("errors.0.field", "to")
	allot(d, room, -3, 0, "direct").Want(422)
	allot(d, room, 700, 800, "direct").Want(422)
	d.Do("PUT /v1/rooms/"+room+"/allotments", body{"from": day(1), "to": day(2)}).Want(422).Is("errors.0.field", "connection")
	d.Get("/v1/rooms/" + room + "/allotments").Items(0)
}

func TestAHandoverWaitsForATickedTask(t *testing.T) {
	d, room := apitest.StartWithRoom(t)
	site := d.Manual(room, nil)
	a := allotted(d, room, 10, 12, "direct")
	task := d.Task(site, "close")
	d.Wait(7 * time.Hour)
	d.RunJobs()
	d.Get(a).Is("state", "stuck").Is("waiting_for.0.step", "task")
	d.OK("POST /v1/tasks/"+task.ID()+"/tick", nil)
	d.Wait(time.Minute)
	d.RunJobs()
	d.WantFree(room, 10, "11")
}
