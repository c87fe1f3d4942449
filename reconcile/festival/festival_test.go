package festival_test

import (
	"strings"
	"testing"
	"time"

	"nightbook/internal/testkit/apitest"
	"nightbook/internal/testkit/pgtest"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

type body = apitest.Body

// house is a property whose rooms are known by name.
type house struct {
	*apitest.Daemon

	t     *testing.T
	path  string
	rooms map[string]string
	sites map[string]*apitest.Site // By "room/site".
}

func newHouse(t *testing.T) house {
	d := apitest.Start(t)
	return house{d, t, "/v1/properties/" + d.Property(), map[string]string{}, map[string]*apitest.Site{}}
}

func (h house) add(name string, more body, sites ...string) {
	h.rooms[name] = h.Room(strings.TrimPrefix(h.path, "/v1/properties/"), body{"name": name}, more)
	for _, site := range sites {
		h.sites[name+"/"+site] = h.Connect(h.rooms[name], site)
	}
}

// want checks lots or omissions, written "room:value" with their first night.
func (h house) want(items []apitest.Value, field, want string) {
	h.t.Helper()
	var got []string
	for _, item := range items {
		for name, id := range h.rooms {
			if id == item.Str("room") {
				got = append(got, name+":"+item.Str(field)+"@"+item.Str("nights.0.from")[8:])
			}
		}
	}
	if strings.Join(got, " ") != want {
		h.t.Fatalf("got %s, want %s", strings.Join(got, " "), want)
	}
}

func (h house) plan(more body) apitest.Reply {
	more["from"], more["to"] = apitest.Day(9), apitest.Day(12)
	return h.OK("POST "+h.path+"/festivals/preview", more)
}

func TestRoomsAreSpreadInProportionToSales(t *testing.T) {
	h := newHouse(t)
	for _, name := range []string{"a", "b", "c", "d"} {
		h.add(name, nil, "airbnb", "booking")
	}
	h.add("private", nil)
	h.Create("/v1/connections", body{"kind": "ical", "room": h.rooms["d"], "site": "google"})
	h.want(h.plan(body{}).List("lots"), "site", "a:airbnb@10 b:booking@10 c:direct@10 d:airbnb@10")

	h.sites["a/booking"].Sell(apitest.Closed(20, 30))
	h.sites["b/airbnb"].Sell(apitest.Reserved(20, 34, "HM1"), apitest.Reserved(40, 54, "HM2"))
	plan := h.plan(body{})
	h.want(plan.List("lots"), "site", "a:booking@10 b:airbnb@10 c:airbnb@10 d:airbnb@10")
	h.want(plan.List("omitted"), "reason", "private:no_slow_site@10")

	h.OK("PUT /v1/rooms/"+h.rooms["b"]+"/allotments", body{"from": apitest.Day(9), "to": apitest.Day(10), "connection": "direct"})
	plan = h.plan(body{"leave_out": []string{"airbnb", "direct"}})
	h.want(plan.List("lots"), "site", "a:booking@10 b:booking@11 c:booking@10 d:booking@10")
	h.want(plan.List("omitted"), "reason", "b:allotted@10 private:no_slow_site@10")

	unreadable := h.sites["a/airbnb"]
	unreadable.Answer(404, "")
	h.OK("POST "+unreadable.Path+"/sync", nil).Is("ok", false)
	h.plan(body{"leave_out": []string{"airbnb"}}).Is("silent.0", strings.TrimPrefix(unreadable.Path, "/v1/connections/")).Is("silent.1", "")

	h.Wait(7 * time.Hour)
	if len(h.plan(body{}).List("silent")) < 2 {
		t.Error("no site has ever fetched, and the plan does not say so")
	}
}

func TestACottageIsSoldWholeOrApartButNotBoth(t *testing.T) {
	h := newHouse(t)
	h.add("upper", nil, "booking")
	h.add("lower", nil, "booking")
	h.add("cottage", body{"contains": []string{h.rooms["upper"], h.rooms["lower"]}}, "airbnb")
	plan := h.plan(body{"leave_out": []string{"direct"}})
	h.want(plan.List("lots"), "site", "upper:booking@10 lower:booking@10")
	h.want(plan.List("omitted"), "reason", "cottage:linked@10")

	h.sites["cottage/airbnb"].Sell(apitest.Reserved(20, 30, "HM1"))
	h.Book(h.rooms["upper"], 11, 12)
	h.Create(h.path+"/festivals", body{"from": apitest.Day(9), "to": apitest.Day(12), "leave_out": []string{"direct"}})
	const planned = "upper:booking@12 lower:booking@12 cottage:airbnb@"
	h.want(h.Get(h.path+"/allotments").List("items"), "site", planned+"10")

	// A room is sold before its site has heard, so the other must not go to waste.
	h.sites["upper/booking"].Sell(apitest.Closed(9, 10))
	h.RunJobs()
	h.Wait(time.Hour)
	h.RunJobs()
	h.want(h.Get(h.path+"/allotments").List("items"), "site", planned+"11 upper:booking@10 lower:booking@10")
}

func TestASlowSiteDoesNotKeepUnitsThatItCannotSell(t *testing.T) {
	h := newHouse(t)
	h.add("twin", body{"units": 2}, "airbnb", "booking")
	h.Create(h.path+"/festivals", body{"from": apitest.Day(9), "to": apitest.Day(12)})
	h.OK("POST /v1/allotments/"+h.Get(h.path + "/allotments").Items(1)[0].ID()+"/force", nil)
	h.sites["twin/airbnb"].Sell(apitest.Reserved(9, 10, "HM1"))
	h.RunJobs()
	h.Wait(time.Hour)
	h.RunJobs()
	h.want(h.Get(h.path+"/allotments").List("items"), "site", "twin:airbnb@11 twin:direct@10")
	h.sites["twin/airbnb"].WantFeed(9, 10)
}

func TestAnUnsoldCottageIsLetByTheRoomAsTheDateNears(t *testing.T) {
	h := newHouse(t)
	h.add("upper", nil, "booking")
	h.add("lower", nil, "booking")
	h.add("cottage", body{"contains": []string{h.rooms["upper"], h.rooms["lower"]}}, "airbnb")
	h.sites["cottage/airbnb"].Sell(apitest.Reserved(20, 30, "HM1"))
	for from, fixed := range []bool{true, false} {
		h.Create(h.path+"/festivals", body{"from": apitest.Day(9 + from), "to": apitest.Day(10 + from), "leave_out": []string{"direct"}, "fixed": fixed})
	}
	for _, a := range h.Get(h.path + "/allotments").Items(2) {
		h.OK("POST /v1/allotments/"+a.ID()+"/force", nil)
	}
	h.RunJobs()
	for _, want := range []string{"cottage:airbnb@11", "upper:booking@11 lower:booking@11"} {
		h.Wait(4 * 24 * time.Hour)
		h.RunJobs()
		h.want(h.Get(h.path+"/allotments").List("items"), "site", "cottage:airbnb@10 "+want)
	}
}

func TestRoomsDoNotMoveFromUnderAHostsOwnAllotment(t *testing.T) {
	h := newHouse(t)
	h.add("upper", nil, "airbnb")
	h.add("lower", nil)
	h.add("cottage", body{"contains": []string{h.rooms["upper"], h.rooms["lower"]}})
	h.Book(h.rooms["upper"], 20, 23)
	h.Create(h.path+"/festivals", body{"from": apitest.Day(1), "to": apitest.Day(4)})
	h.OK("POST /v1/allotments/"+h.Get(h.path + "/allotments").Items(1)[0].ID()+"/force", nil)
	h.OK("PUT /v1/rooms/"+h.rooms["cottage"]+"/allotments", body{"from": apitest.Day(1), "to": apitest.Day(2), "connection": "direct"})
	h.sites["upper/airbnb"].Sell(apitest.Reserved(30, 44, "HM1"))
	h.RunJobs()
	h.Wait(7 * time.Hour)
	h.RunJobs()
	h.want(h.Get(h.path+"/allotments").List("items"), "site", "upper:direct@02 cottage:direct@02 upper:airbnb@03")
}

func TestASiteConnectedLaterHasAUnitKeptBackToo(t *testing.T) {
	h := newHouse(t)
	h.add("standard", body{"units": 5}, "airbnb")
	h.Create(h.path+"/festivals", body{"from": apitest.Day(9), "to": apitest.Day(12)})
	h.Connect(h.rooms["standard"], "booking")
	h.RunJobs()
	h.Wait(time.Hour)
	h.RunJobs()
	h.want(h.Get(h.path+"/allotments").List("items"), "last_units", "standard:2@10")
}
