package rescue_test

import (
	"fmt"
	"net/http"
	"sync"
	"testing"
	"time"

	"nightbook/internal/testkit/apitest"
)

func TestOneAgentTakesACaseAndCanHandItOver(t *testing.T) {
	s := newScene(t)
	agents, statuses := []apitest.Client{s.support, agent(s.Daemon, "second")}, make([]int, 2)
	var wg sync.WaitGroup
	for i, a := range agents {
		wg.Go(func() { statuses[i] = a.Do("POST "+s.path+"/take", nil).Status })
	}
	wg.Wait()
	if statuses[0] != http.StatusOK {
		agents[0], agents[1], statuses[0], statuses[1] = agents[1], agents[0], statuses[1], statuses[0]
	}
	if statuses[0] != http.StatusOK || statuses[1] != http.StatusConflict {
		t.Fatalf("statuses: %v", statuses)
	}
	owner, other := agents[0], agents[1]
	end := body{"outcome": "refunded", "sleeps": "At home"}
	other.Do("POST "+s.path+"/close", end).Want(409).Has("detail", "take it over")
	other.OK("POST "+s.path+"/notes", body{"note": "The host is not answering"})
	owner.Do("POST "+s.path+"/handover", body{"to": s.Host().Get("/v1/me").ID()}).Want(422)
	owner.OK("POST "+s.path+"/handover", body{"to": other.Get("/v1/me").ID()})
	other.OK("POST "+s.path+"/close", end)
	var actions []string
	for _, entry := range s.host.Get(s.path).List("trail") {
		actions = append(actions, entry.Str("action"))
	}
	if got := fmt.Sprint(actions); got != "[taken note handed_over walked closed]" {
		t.Errorf("the trail is %s", got)
	}
}

func TestTheQueueIsOrderedAndAStaleEditIsRefused(t *testing.T) {
	d := apitest.Start(t)
	d.OK("PUT /v1/deadlines", body{"within_day_minutes": 20, "within_week_minutes": 120, "otherwise_minutes": 1440})
	far, soon := clash(d, 30), clash(d, 2)
	host := d.Host()
	room := host.Room(host.Property())
	site := host.Connect(room, "booking")
	host.Book(room, 0, 1)
	host.Book(room, 3, 4)
	site.Sell(apitest.Closed(0, 1), apitest.Closed(3, 4))
	queue := d.Cases(4)
	queue[0].Is("due", "2027-03-01T07:50:00Z").Is("certainty", "suspected")
	queue[1].Is("room", soon.room).Is("due", "2027-03-01T09:30:00Z")
	queue[3].Is("room", far.room).Is("due", "2027-03-02T07:30:00Z")

	edit := body{"revision": 1, "at_door": true}
	d.OK("PATCH "+far.path, edit).Is("revision", 2)
	d.Do("PATCH "+far.path, edit).Want(409).Is("errors.0.field", "revision")
	d.Cases(4)[0].Is("room", far.room)
	d.OK("POST /v1/rescues/"+queue[0].ID()+"/check", nil).Is("failures", "{}")
	d.OK("POST /v1/rescues/"+queue[0].ID()+"/dismiss", nil).Is("state", "closed")
}

func TestTheDeadlineTightensAsArrivalNears(t *testing.T) {
	s := clash(apitest.Start(t), 6) // The clash is on day 8, which comes within a week at midnight.
	s.Get(s.path).Is("due", "2027-03-01T20:30:00Z")
}

func TestASitesCancellationDoesNotCloseACaseWhoseGuestMayBeOnTheRoad(t *testing.T) {
	for name, c := range map[string]struct {
		wait  time.Duration
		taken bool
		open  bool
	}{"far and untouched": {}, "taken": {taken: true, open: true}, "arriving tomorrow": {wait: 72 * time.Hour, open: true}} {
		t.Run(name, func(t *testing.T) {
			s := newScene(t)
			if s.Wait(c.wait); c.taken {
				s.support.OK("POST "+s.path+"/take", nil)
			}
			for range 3 {
				s.airbnb.Sell(apitest.Reserved(40, 50, "HMBBBB2222"))
				s.Wait(90 * time.Minute)
			}
			if !c.open {
				s.Cases(0)
				return
			}
			s.host.Book(s.room, 20, 21)
			s.RunJobs()
			s.Get(s.path).Is("state", "open").Is("clash_ended", true).Is("advice.reason", "cancelled")
			s.support.OK("POST "+s.path+"/close", body{"outcome": "settled", "sleeps": "At home; they had not set out"}).Is("state", "closed")
		})
	}
}

func TestTheAdviceFollowsThePlanButNeverMovesAGuestInTheRoom(t *testing.T) {
	for _, rule := range []string{"direct", "cheapest"} {
		t.Run(rule, func(t *testing.T) {
			d := apitest.Start(t)
			d.OK("PUT /v1/rescue-plan", body{"mover": rule, "host_percent": 50})
			s := clash(d, 2)
			s.Get(s.path).Is("advice.stay", s.direct)
			s.OK("POST "+s.path+"/facts", body{"stay": s.direct, "arrived": true})
			s.Get(s.path).Is("advice.stay", s.sold)
			s.OK("POST "+s.path+"/facts", body{"stay": s.sold, "arrived": true})
			s.Get(s.path).Is("advice.reason", "all_arrived")
			s.Do("GET "+s.path+"/options", nil).Want(422)

			s.host.Do("POST "+s.path+"/ledger", body{"kind": "transport", "amount": 900}).Want(403)
			plan := "/v1/properties/" + s.property + "/rescue-plan"
			s.host.Do("PUT "+plan, body{"mover": "later", "host_percent": 10}).Want(403)
			s.host.OK("PUT "+plan, body{"mover": "later", "host_percent": 50}).Is("inherited", "")
			s.host.OK("DELETE "+plan, nil).Is("mover", rule).Is("inherited", true)
		})
	}
}

func TestOptionsComeBestFirst(t *testing.T) {
	s := newScene(t)
	options := func(n int) []apitest.Value { return s.support.Get(s.path + "/options").Items(n) }
	unwilling, property := house(s.Daemon, 1, false)
	s.host.Do("POST "+s.path+"/offers", body{"room": unwilling.Room(property)}).Want(404)
	s.neighbour(1, body{"sleeps": 1})
	_, lesser := s.neighbour(2, body{"grade": 2})
	_, strict := s.neighbour(2, body{"min_stay": 4})
	options(2)[0].Is("room", lesser).Is("lesser", true)
	_, distant := s.neighbour(70)
	options(2)[0].Is("room", distant)

	busy, partly := s.neighbour(4)
	busy.Book(partly, 6, 7)
	_, near := s.neighbour(9, body{"grade": 4})
	home := s.host.Room(s.property)
	for i, want := range []string{home, near, partly, strict} {
		options(4)[i].Is("room", want).Is("same_house", i == 0).Is("clashing_nights_only", i == 2).Is("ask_host", i == 3)
	}
	s.offer(strict).Want(422)
	s.offer(strict, body{"host_agreed": true}).Want(201)
}

func TestASwapFitsEveryoneInTheHouse(t *testing.T) {
	s := newScene(t)
	family, small := s.host.Room(s.property, body{"sleeps": 4}), s.host.Room(s.property)
	couple := s.host.Create("/v1/bookings", apitest.Dates(5, 8, body{"room": family, "guest": body{"party": 2}})).ID()
	s.support.OK("POST "+s.path+"/facts", body{"stay": s.sold, "guest": body{"party": 4}})
	s.support.Get(s.path + "/options").Items(1)[0].Is("room", family).Is("swap.stay", couple).Is("swap.to", small)
	swap := body{"swap": body{"stay": couple, "to": small}}
	s.support.OK("POST /v1/offers/"+s.offer(family, swap).Want(201).ID()+"/decline", nil)
	s.Get("/v1/stays/"+couple).Is("room", family)
	s.accept(s.offer(family, swap).Want(201)).Want(200)
	s.Get("/v1/stays/"+couple).Is("room", small)
	s.Get(s.path).Is("outcome", "rehoused").Is("ledger", "[]")
}

func TestAnOverdueCaseCanBeTakenFromItsOwnerOnce(t *testing.T) {
	s := newScene(t)
	s.host.OK("POST "+s.path+"/take", nil)
	s.host.Do("PATCH "+s.path, body{"revision": 2, "due": "9999-12-31T23:59:59-23:00"}).Want(422)
	agent(s.Daemon, "day shift").OK("POST "+s.path+"/take", nil) // Staff can take it from its host.
	s.support.Do("POST "+s.path+"/take", nil).Want(409)
	s.Wait(2 * time.Hour)
	s.RunJobs()
	s.support.OK("POST "+s.path+"/take", nil).Is("owner", "support (night shift)").Is("due", "2027-03-01T10:00:00Z")
	s.host.Do("POST "+s.path+"/take", nil).Want(409)
}
