package casereport_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"nightbook/internal/testkit/apitest"
	"nightbook/internal/testkit/pgtest"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

type body = apitest.Body

const route = "/v1/rescue-numbers"

// house is a host with one property.
type house struct {
	*apitest.Daemon

	host     apitest.Client
	property string
	rooms    int
}

func newHouse(d *apitest.Daemon, name, currency string) *house {
	host := d.Host()
	return &house{Daemon: d, host: host, property: host.Create("/v1/properties", body{"name": name, "timezone": "Asia/Kolkata", "currency": currency}).ID()}
}

// clash is a room that was booked directly, and then sold on a site.
type clash struct {
	apitest.Client

	path, room, direct string
	site               *apitest.Site
}

func (h *house) room() string {
	h.rooms++
	return h.host.Room(h.property, body{"name": fmt.Sprint("Room ", h.rooms)})
}

// clash opens a case for two nights. Two to six days ahead, it is due in two hours. One from Booking.com is only possible.
func (h *house) clash(site string, from int) clash {
	c := clash{Client: h.Client, room: h.room()}
	c.direct, c.site = h.host.Book(c.room, from, from+2), h.host.Connect(c.room, site)
	h.Wait(10 * time.Minute)
	if site == "airbnb" {
		c.site.Sell(apitest.Reserved(from, from+3, fmt.Sprintf("HMROOM%04d", h.rooms)))
	} else {
		c.site.Sell(apitest.Closed(from, from+3))
	}
	for _, open := range h.Get("/v1/rescues").List("items") {
		if open.Str("room") == c.room {
			c.path = "/v1/rescues/" + open.ID()
		}
	}
	return c
}

func (c clash) do(action string, with body) { c.OK("POST "+c.path+"/"+action, with) }

func (c clash) house() { c.do("close", body{"outcome": "outside", "sleeps": "Hotel Ridge"}) }

func (c clash) spend(amount int) {
	c.do("ledger", body{"kind": "transport", "amount": amount, "confirm_amount": true})
}

func (c clash) snooze(until time.Time) {
	c.OK("PATCH "+c.path, body{"revision": json.Number(c.Get(c.path).Str("revision")), "due": until})
}

func TestACaseIsHeldToItsFirstDeadline(t *testing.T) {
	for name, story := range map[string]struct {
		work        func(*house, clash)
		met, missed int
	}{
		"closed in time":          {func(h *house, c clash) { h.Wait(119 * time.Minute); c.house() }, 1, 0},
		"closed late":             {func(h *house, c clash) { h.Wait(2 * time.Hour); c.house() }, 0, 1},
		"open and not yet due":    {func(h *house, _ clash) { h.Wait(time.Hour) }, 0, 0},
		"open and overdue":        {func(h *house, _ clash) { h.Wait(3 * time.Hour) }, 0, 1},
		"ended by itself in time": {func(h *house, c clash) { h.host.Cancel(c.direct) }, 0, 0},
		"ended by itself late":    {func(h *house, c clash) { h.Wait(3 * time.Hour); h.host.Cancel(c.direct) }, 0, 1},
		"snoozed past it": {func(h *house, c clash) {
			c.snooze(h.Now().Add(5 * time.Hour))
			c.snooze(h.Now().Add(9 * time.Hour))
			h.Wait(3 * time.Hour)
			c.house()
		}, 0, 1},
		"snoozed, and closed in time all the same": {func(h *house, c clash) { c.snooze(h.Now().Add(9 * time.Hour)); c.house() }, 1, 0},
		"snoozed once it had passed": {func(h *house, c clash) {
			h.Wait(3 * time.Hour)
			c.snooze(h.Now().Add(time.Hour))
			c.house()
		}, 0, 1},
		"taken once it had passed": {func(h *house, c clash) {
			h.Wait(3 * time.Hour)
			h.RunJobs()
			c.do("take", nil)
			c.house()
		}, 0, 1},
		"given later nights once it had passed": {func(h *house, c clash) {
			h.Wait(3 * time.Hour)
			h.RunJobs()
			h.host.OK("PATCH /v1/bookings/"+c.direct, apitest.Dates(8, 9))
			c.house()
		}, 0, 1},
		"closed in time by mistake": {func(h *house, c clash) {
			c.house()
			h.Wait(3 * time.Hour)
			c.do("undo", nil)
			c.house()
		}, 0, 1},
	} {
		t.Run(name, func(t *testing.T) {
			h := newHouse(apitest.Start(t), "Fern Cottage", "INR")
			story.work(h, h.clash("airbnb", 7))
			h.Get(route).Is("cases", 1).Is("deadlines_met", story.met).Is("deadlines_missed", story.missed)
		})
	}
}

func TestSnoozingAnOverlapFromSettingUpDoesNotMoveItsFirstDeadline(t *testing.T) {
	h := newHouse(apitest.Start(t), "Fern Cottage", "INR")
	room := h.room()
	h.host.Book(room, 40, 42)
	h.host.Connect(room, "booking", apitest.Closed(41, 44))
	c := clash{Client: h.Client, path: "/v1/rescues/" + h.Cases(1)[0].ID()}
	c.snooze(h.Now().Add(100 * time.Hour))
	h.host.Connect(room, "airbnb").Sell(apitest.Reserved(41, 42, "HMTHIRD003"))
	h.Get(route).Is("cases", 1).Is("deadlines_missed", 0)
	h.Wait(25 * time.Hour)
	h.Get(route).Is("deadlines_missed", 1)
}

func TestAnUpgradeFindsTheFirstDeadlineOfASnoozedCase(t *testing.T) {
	h := newHouse(apitest.Start(t), "Fern Cottage", "INR")
	for _, from := range []int{1, 5, 20} { // Due in 30 minutes, in 2 hours and in a day.
		c := h.clash("airbnb", from)
		c.snooze(h.Now().Add(30 * time.Hour))
		h.Wait(time.Hour)
		c.house()
	}
	names, _ := filepath.Glob("../../migrations/*_first_deadline.sql")
	upgrade, err := os.ReadFile(names[0])
	if err == nil {
		_, err = h.Pool.Exec(t.Context(), "ALTER TABLE cases DROP first_due_at;\n"+string(upgrade))
	}
	if err != nil {
		t.Fatal(err)
	}
	h.Get(route).Is("deadlines_met", 2).Is("deadlines_missed", 1)
}

func TestTimeToABedRunsToTheBedThatStands(t *testing.T) {
	h := newHouse(apitest.Start(t), "Fern Cottage", "INR")
	waiting := h.clash("airbnb", 3)
	began := h.Now()
	for _, minutes := range []int{40, 5, 15, 20, 25, 30, 35, 10, 45, 300} {
		c := h.clash("airbnb", 3)
		c.house()
		h.Wait(time.Duration(minutes) * time.Minute)
		c.do("undo", nil)
		c.house()
	}
	h.clash("airbnb", 3).do("close", body{"outcome": "refunded"})
	waiting.house()
	waiting.do("undo", nil)

	n := h.Get(route).Is("cases", 12).Is("open", 1).Is("longest_open_seconds", int(h.Now().Sub(began).Seconds()))
	n.At("time_to_bed").Is("cases", 10).Is("median_seconds", 25*60).Is("p90_seconds", 45*60).Is("longest_seconds", 300*60)
	for i, want := range []int{2, 3, 4, 0, 1, 0, 0} {
		n.List("by_time_to_bed")[i].Is("cases", want)
	}
	n.Is("by_outcome.0.outcome", "outside").Is("by_outcome.0.cases", 10)
}

func TestWhatWasNoDoubleBookingIsInNoFigureButCost(t *testing.T) {
	h := newHouse(apitest.Start(t), "Fern Cottage", "INR")
	alarm := h.clash("booking", 3)
	alarm.spend(250)
	alarm.do("dismiss", nil)
	h.host.Cancel(h.clash("booking", 3).direct)
	setUp := h.room()
	h.host.Book(setUp, 40, 42)
	h.host.Connect(setUp, "booking", apitest.Closed(41, 44))

	h.Get(route).Is("cases", 0).Is("deadlines_met", 0).Is("costs.0.amount", 250).
		Is("left_out", `{"false_alarms":1,"joined":0,"reviews":1,"unconfirmed":1}`)
	h.Wait(30 * time.Hour)
	h.Get(route).Is("deadlines_missed", 0)

	alarm.do("undo", nil)
	h.Get(route).Is("cases", 1).Is("possible", 1).Is("deadlines_missed", 1).Is("left_out.false_alarms", 0)
	alarm.house()
	h.Get(route).Is("cases", 1).Is("possible", 0)
}

func TestCasesThatJoinCountOnce(t *testing.T) {
	h := newHouse(apitest.Start(t), "Fern Cottage", "INR")
	room := h.room()
	h.host.Book(room, 2, 8)
	site := h.host.Connect(room, "airbnb")
	site.Sell(apitest.Reserved(2, 4, "HMFIRST001"))
	h.host.Connect(room, "airbnb").Sell(apitest.Reserved(6, 8, "HMSECOND02"))
	h.Get(route).Is("cases", 2)
	site.Sell(apitest.Reserved(2, 7, "HMFIRST001"))
	h.Get(route).Is("cases", 1).Is("left_out.joined", 1)
}

func TestCostsKeepToTheirCurrencyAndLeaveOutWhatWasUndone(t *testing.T) {
	d := apitest.Start(t)
	d.OK("PUT /v1/rescue-plan", body{"mover": "later", "host_percent": 75})
	newHouse(d, "=Fern Cottage", "INR").clash("airbnb", 3).spend(40000)
	abroad := newHouse(d, "Lake Lodge", "NPR").clash("airbnb", 3)
	abroad.spend(8000)
	abroad.do("close", body{"outcome": "outside", "sleeps": "Hotel Ridge", "amount": 900})
	abroad.do("undo", nil)

	const both = `[{"amount":40000,"currency":"INR","host_share":30000,"platform_share":10000},` +
		`{"amount":8000,"currency":"NPR","host_share":6000,"platform_share":2000}]`
	d.Get(route).Is("costs", both).Is("by_night.0.costs", both).Is("by_site.0.costs", both).Is("by_cause.0.costs", both)
	sheet := string(d.Get(route + ".csv").Raw)
	for _, want := range []string{"all,,,2,0,2,0,0,0,,,,0,INR,400.00,300.00,100.00", "all,,,,,,,,,,,,,NPR,80.00,60.00,20.00", "property,'=Fern Cottage,", "\nnight,20"} {
		if !strings.Contains(sheet, want) {
			t.Errorf("%q is not in:\n%s", want, sheet)
		}
	}
}

func TestARangeTakesACaseByItsFirstNight(t *testing.T) {
	h := newHouse(apitest.Start(t), "Fern Cottage", "INR")
	for _, from := range []int{3, 4, 4, 6} {
		h.clash("airbnb", from).spend(100)
	}
	h.Get(route+"?from="+apitest.Day(4)+"&to="+apitest.Day(6)).Is("cases", 2).Is("costs.0.amount", 200).Is("by_night.0.date", apitest.Day(4))
	h.Get(route+"?from="+apitest.Day(4)).Is("cases", 3)
	h.Get(route+"?to="+apitest.Day(4)).Is("cases", 1).Is("by_site.0.site", "airbnb").Is("by_cause.0.cause", "sync_gap")
	h.Get(route+"?from="+apitest.Day(9)).Is("cases", 0).Is("by_night", "[]").Is("time_to_bed", "")
	h.Do("GET "+route+"?from="+apitest.Day(4)+"&to="+apitest.Day(4), nil).Want(http.StatusUnprocessableEntity)
}

func TestAHostSeesOnlyTheirOwn(t *testing.T) {
	d := apitest.Start(t)
	mine, theirs := newHouse(d, "Fern Cottage", "INR"), newHouse(d, "Lake Lodge", "INR")
	mine.clash("airbnb", 3).spend(100)
	theirs.clash("airbnb", 3).spend(700)
	theirs.clash("airbnb", 4)
	account := theirs.host.Get("/v1/me").Str("account")

	support := d.As(d.Create("/v1/tokens", body{"role": "support", "name": "Desk"}).Str("token"))
	support.Get(route).Is("cases", 3).Is("by_host.0.account", account).Is("by_host.0.cases", 2).Is("by_cause.0.worst_property", theirs.property)
	support.Get(route+"?account="+account).Is("cases", 2)
	support.Get("/v1/rescues?cause=sync_gap&cause_site=airbnb&account=" + account + "&from=" + apitest.Day(4)).Items(1)
	mine.host.Get("/v1/rescues?account=" + account).Items(0)
	support.Get(route+"?property="+mine.property).Is("cases", 1)
	mine.host.Get(route).Is("cases", 1).Is("costs.0.amount", 100).Is("by_host.1", "").Is("by_cause.0.worst_property", mine.property)
	seller := d.As(d.Create("/v1/tokens", body{"role": "seller", "name": "App"}).Str("token"))
	for _, path := range []string{route, route + ".csv"} {
		mine.host.Do("GET "+path+"?account="+account, nil).Want(http.StatusNotFound)
		mine.host.Do("GET "+path+"?property="+theirs.property, nil).Want(http.StatusNotFound)
		seller.Do("GET "+path, nil).Want(http.StatusForbidden)
	}
}
