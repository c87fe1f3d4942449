package manual_test

import (
	"net/http"
	"testing"
	"time"

	"nightbook/internal/testkit/apitest"
	"nightbook/internal/testkit/pgtest"
	"nightbook/master"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

type body = apitest.Body

var day, dates, closed = apitest.Day, apitest.Dates, apitest.Closed

func start(t *testing.T) (d *apitest.Daemon, room, site string) {
	d = apitest.Start(t)
	room = d.Room(d.Property())
	return d, room, d.Manual(room, nil)
}

func TestTasksMergeAreWithdrawnAndIgnoreHolds(t *testing.T) {
	d, room, site := start(t)
	d.Get("/v1/connections/"+site).Is("status", "by_hand").Is("feed_url", "")
	hold := d.Create("/v1/rooms/"+room+"/holds", dates(2, 4)).ID()
	d.WantTasks(site)
	d.Create("/v1/bookings", body{"hold": hold})
	first := d.Task(site, "close")
	d.Wait(time.Minute)
	later := d.Book(room, 7, 8)
	d.WantTasks(site, "close [2 4 7 8]")
	d.Task(site, "close").Is("asked", first.Str("asked"))
	d.Get("/v1/tasks/"+first.ID()).Is("state", "merged")

	d.Cancel(later)
	d.WantTasks(site, "close [2 4]")
	if got := d.Get("/v1/alerts").Items(1)[0].Days("nights"); got != "[2 4]" {
		t.Errorf("the alert names %s", got)
	}
	d.Tick(d.Task(site, "close"))
	d.Get("/v1/alerts").Items(0)

	d.Cancel(hold)
	reopen := d.Task(site, "reopen")
	hold = d.Create("/v1/rooms/"+room+"/holds", dates(2, 4)).ID()
	d.Task(site, "reopen").Is("id", reopen.ID())
	d.Create("/v1/bookings", body{"hold": hold})
	d.WantTasks(site)
	d.Get("/v1/tasks/"+reopen.ID()).Is("state", "withdrawn")
	d.Get("/v1/alerts").Items(0)

	d.Tick(reopen) // The host had done it before it was withdrawn.
	d.WantTasks(site, "close [2 4]")
}

func TestATickCoversOnlyWhatTheHostSaw(t *testing.T) {
	d, room, site := start(t)
	first := d.Book(room, 2, 4)
	seen := d.Task(site, "close")
	d.Book(room, 4, 6) // Nothing has looked at the tasks since.
	d.Tick(seen)
	d.WantTasks(site, "close [4 6]")

	leftOpen := d.Task(site, "close")
	d.Book(room, 9, 10)
	d.Tick(d.Task(site, "close"))
	d.Cancel(d.Get("/v1/bookings").Items(3)[1].ID())
	d.Cancel(first)
	d.Tick(d.Task(site, "reopen"))
	d.Tick(seen)
	d.Tick(leftOpen) // A newer task has reopened its nights.
	d.WantTasks(site)
}

func TestATaskIsChasedUntilItIsTicked(t *testing.T) {
	d, room, site := start(t)
	told := func(wait time.Duration, want int) apitest.Value {
		t.Helper()
		d.Wait(wait)
		d.RunJobs()
		return d.Get("/v1/alerts?state=all").Items(want)[0]
	}
	d.Book(room, 20, 21)
	told(0, 1).Is("kind", "close_by_hand").Has("message", "MakeMyTrip is still selling")
	told(23*time.Hour, 1)
	told(time.Hour, 2) // Nor is it reported as never having fetched.
	d.Book(room, 3, 4)
	d.OK("POST /v1/alerts/"+told(2*time.Second, 3).Is("kind", "close_now").ID()+"/dismiss", nil)
	told(15*time.Minute, 4).Is("closed", "")
	told(29*time.Minute, 4)
	told(time.Minute, 5)
	d.Get("/v1/alerts").Items(1)
	d.Tick(d.Task(site, "close").Is("reminders", 2))
	told(48*time.Hour, 5)
}

func TestPassingDaysMakeNoTask(t *testing.T) {
	d, room, site := start(t)
	d.OK("PATCH /v1/rooms/"+room+"/nights", body{"from": day(100), "to": day(master.HorizonDays), "closed": true})
	d.Tick(d.Task(site, "close"))
	d.Create("/v1/connections/"+site+"/bookings", dates(50, 51))
	d.Book(room, 0, 2)
	task := d.Task(site, "close")
	d.Wait(24 * time.Hour)
	d.RunJobs()
	d.OK("PATCH /v1/rooms/"+room+"/nights", body{"from": day(master.HorizonDays), "to": day(master.HorizonDays + 1), "closed": true})
	d.Task(site, "close").Is("id", task.ID())
	d.Wait(24 * time.Hour)
	d.WantTasks(site)
}

func TestTheFarTailMakesATaskOnlyForAGuest(t *testing.T) {
	d, room, site := start(t)
	d.OK("PATCH /v1/rooms/"+room+"/nights", body{"from": day(728), "to": day(master.HorizonDays), "closed": true})
	d.WantTasks(site)
	d.Book(room, 726, 728)
	d.WantTasks(site, "close [726 728]")
}

func TestAHandoverAtTheHorizonIsAskedForAndTurnsStuck(t *testing.T) {
	d, room, site := start(t)
	allotment := "/v1/allotments/" + d.OK("PUT /v1/rooms/"+room+"/allotments",
		body{"from": day(600), "to": day(master.HorizonDays), "connection": "direct"}).Items(1)[0].ID()
	d.WantTasks(site, "close [600 730]")
	d.Wait(6*time.Hour + time.Minute)
	d.Get(allotment).Is("state", "stuck")
	d.Tick(d.Task(site, "close"))
	d.RunJobs()
	d.Get(allotment).Is("state", "open")
}

func TestATickCountsAsGivenForTheEchoRules(t *testing.T) {
	d := apitest.Start(t)
	room, export := d.Room(d.Property()), apitest.NewSite(t, "booking")
	site := d.Manual(room, export)
	booking := d.Book(room, 2, 4)
	d.Tick(d.Task(site, "close"))
	export.Show(closed(2, 4))
	d.Pass(5*time.Minute, 5*time.Minute)
	d.Get(export.Path).Is("nights.echoes.0.from", day(2))
	export.Stays(0)

	d.Cancel(booking)
	export.Sync()
	d.WantFree(room, 2, "00")
	d.Tick(d.Task(site, "reopen"))
	export.Sell()
	d.WantFree(room, 2, "11")

	d.Book(room, 6, 8)
	export.Sell(closed(6, 8)) // Not ticked, so it is the site's own.
	d.Cases(1)

	d.Book(room, 10, 12)
	export.Answer(http.StatusBadGateway, "")
	d.OK("POST "+export.Path+"/sync", nil).Is("ok", false)
	d.Tick(d.Task(site, "close"))
	export.Sell(closed(6, 8), closed(10, 12)) // Ticked while the site could not be read.
	d.Cases(2)
	d.Do("POST "+export.Path+"/bookings", dates(20, 21)).Want(409).Has("detail", "count twice")
}

func TestARecordedBookingIsTheSitesOwnSale(t *testing.T) {
	d, room, site := start(t)
	path, airbnb := "/v1/connections/"+site, d.Connect(room, "airbnb")
	stay := d.Create(path+"/bookings", dates(2, 4, body{"code": "NH1", "guest": body{"name": "A guest"}})).Is("source", "makemytrip").ID()
	d.Do("POST "+path+"/bookings", dates(2, 4, body{"code": " nh1"})).Want(409).Has("stays", stay)
	for field, bad := range map[string]body{"check_out": dates(-370, -368), "check_in": dates(-400, 2), "units": dates(8, 9, body{"units": 2})} {
		d.Do("POST "+path+"/bookings", bad).Want(422).Is("errors.0.field", field)
	}
	d.Do("POST "+airbnb.Path+"/bookings", dates(8, 9)).Want(409)
	airbnb.WantFeed(2, 4)
	d.WantTasks(site)

	direct := d.Book(room, 4, 5)
	d.Tick(d.Task(site, "close"))
	d.OK("PATCH /v1/bookings/"+stay, body{"check_out": day(5)}).Is("guest.name", "A guest")
	d.OK("POST /v1/rescues/"+d.Cases(1)[0].Is("certainty", "confirmed").ID()+"/check", nil).Is("failures", "{}")
	d.Cancel(direct)
	d.WantTasks(site)
	d.Cancel(stay)
	d.WantFree(room, 2, "111")
	d.WantTasks(site, "reopen [4 5]")

	stay = d.Create(path+"/bookings", dates(10, 12, body{"guest": body{"name": "Another"}})).ID()
	d.OK("PATCH "+path, body{"import_url": apitest.NewSite(t, "booking", closed(10, 12)).URL})
	d.OK("POST "+path+"/sync", nil).Is("ok", true)
	d.Get("/v1/stays").Items(1)[0].Is("id", stay).Is("connection", site).Is("guest.name", "Another")
}
