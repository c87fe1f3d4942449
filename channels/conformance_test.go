package channels_test

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"testing"
	"time"

	"nightbook/internal/testkit/apitest"
	"nightbook/internal/testkit/channextest"
)

// This file is what every Pusher must pass. A new one adds a peer to pushers.

type body = apitest.Body

const units = 4

// peer is the far end of a push connection to one room.
type peer interface {
	path() string
	holds(day int) (available, price int)
	corrupt(day, available int)
	// fail queues answers to the next requests: statuses, or apitest.LoseReply.
	fail(faults ...int)
	// sell makes a booking at the partner. Cancelling it is a later version.
	sell(ref string, from, to int)
	cancel(ref string)
	// pushes counts requests to its busiest endpoint since it was last asked.
	pushes() int
	rejectKey()
	mendKey()
}

type rig struct {
	*apitest.Daemon
	peer

	t              *testing.T
	property, room string
}

var pushers = map[string]func(*rig, *channextest.Server) peer{
	"partner": func(r *rig, _ *channextest.Server) peer {
		p := r.Partner(r.property, nil)
		p.ReadBack()
		return &partnerPeer{r, p}
	},
	"channex": func(r *rig, fake *channextest.Server) peer {
		return &channexPeer{r: r, Hub: r.ConnectHub(fake, channextest.Property{}, r.property, r.room, units), ids: map[string]string{}}
	},
}

func conform(t *testing.T, test func(*testing.T, *rig)) {
	t.Parallel()
	for name, connect := range pushers {
		t.Run(name, func(t *testing.T) {
			d, fake := apitest.StartWithChannex(t)
			r := &rig{Daemon: d, t: t, property: d.Property()}
			r.room = d.Room(r.property, body{"units": units})
			r.peer = connect(r, fake)
			r.settle()
			r.pushes()
			test(t, r)
		})
	}
}

// settle allows for one lease and one pause after an error.
func (r *rig) settle() { r.Pass(140*time.Second, 35*time.Second) }

func (r *rig) edit(from, to int, values body) {
	values["from"], values["to"] = apitest.Day(from), apitest.Day(to)
	r.OK("PATCH /v1/rooms/"+r.room+"/nights", values)
}

func (r *rig) wantHeld(day, available, price int) {
	r.t.Helper()
	if a, p := r.holds(day); a != available || p != price {
		r.t.Fatalf("on day %d the partner has %d at %d, want %d at %d", day, a, p, available, price)
	}
}

func (r *rig) wantConverged() {
	r.t.Helper()
	for i, n := range r.Get("/v1/rooms/" + r.room + "/nights?from=" + apitest.Day(2) + "&to=" + apitest.Day(480)).List("items") {
		if a, p := r.holds(2 + i); fmt.Sprint(a) != n.Str("available") || fmt.Sprint(p) != n.Str("price") {
			r.t.Fatalf("on %s the partner has %d at %d, want %s at %s", n.Str("date"), a, p, n.Str("available"), n.Str("price"))
		}
	}
}

func (r *rig) alerts() string {
	var kinds []string
	for _, alert := range r.Get("/v1/alerts").List("items") {
		kinds = append(kinds, alert.Str("kind"))
	}
	return fmt.Sprint(kinds)
}

func TestABookingLeavesAtOnceAndALapsedHoldComesBack(t *testing.T) {
	conform(t, func(_ *testing.T, r *rig) {
		r.wantConverged()
		r.Book(r.room, 5, 7)
		r.Create("/v1/rooms/"+r.room+"/holds", apitest.Dates(6, 8))
		r.PushDue()
		r.wantHeld(6, 2, 1000)
		r.wantHeld(8, 4, 1000)
		r.Wait(10 * time.Minute)
		r.RunJobs()
		r.PushDue()
		r.wantHeld(6, 3, 1000)
	})
}

func TestABurstOf500PriceEditsLeavesAsAtMostTwoRequests(t *testing.T) {
	conform(t, func(t *testing.T, r *rig) {
		for i := range 500 {
			r.edit(i, i+1, body{"price": 2000 + i})
			if i%25 == 0 {
				r.Wait(500 * time.Millisecond)
				r.PushDue()
			}
		}
		r.settle()
		if n := r.pushes(); n < 1 || n > 2 {
			t.Errorf("it took %d requests", n)
		}
		r.wantConverged()
	})
}

func TestRulesShapeWhatIsOffered(t *testing.T) {
	conform(t, func(_ *testing.T, r *rig) {
		rule := func(rules body) {
			r.OK("PATCH "+r.path(), body{"rules": rules})
			r.settle()
		}
		r.Create("/v1/bookings", apitest.Dates(5, 6, body{"room": r.room, "units": 3}))
		rule(body{"markup_percent": 12.35, "max_units": 2})
		r.wantHeld(4, 2, 1124)
		r.wantHeld(5, 1, 1124)
		rule(body{"keep_last_unit": true})
		r.wantHeld(4, 3, 1000)
		r.wantHeld(5, 0, 1000)

		rule(body{"set_aside": []body{{"room": r.room, "units": 3}}})
		r.wantHeld(4, 3, 1000)
		r.wantHeld(5, 1, 1000)
		r.Book(r.room, 4, 5)
		r.Do("POST /v1/bookings", apitest.Dates(4, 5, body{"room": r.room})).Want(409)
		r.Get("/v1/rooms/"+r.room+"/nights/"+apitest.Day(4)).Is("reasons.1.cause", "set_aside")
		r.Connect(r.room, "airbnb").WantFeed(4, 6)
		r.sell("a", 6, 7)
		r.settle()
		r.wantHeld(6, 2, 1000)
		r.WantFree(r.room, 6, "1")
		r.OK("DELETE "+r.path()+"?stays=keep", nil)
		r.WantFree(r.room, 6, "34")
	})
}

func TestFaultsNeitherLoseNorDoubleABooking(t *testing.T) {
	conform(t, func(t *testing.T, r *rig) {
		rng, live := rand.New(rand.NewPCG(1, 2)), 0
		for i := range 30 {
			r.fail([]int{apitest.LoseReply, http.StatusTooManyRequests, http.StatusInternalServerError}[rng.IntN(3)])
			ref := fmt.Sprint("b", i)
			if r.sell(ref, 3+i, 5+i); rng.IntN(3) == 0 {
				r.Pass(time.Second, time.Second)
				r.cancel(ref)
			} else {
				live++
			}
			r.edit(2+rng.IntN(20), 30, body{"price": 1000 + i})
			r.Pass(40*time.Second, 20*time.Second)
		}
		r.fail()
		r.Pass(20*time.Minute, 2*time.Minute)
		r.wantConverged()
		r.Get("/v1/stays").Items(live)
		r.Get(r.path()).Is("status", "ok")
		if r.Get(r.path()).Str("last_error") == "" {
			t.Error("no fault was ever met")
		}
	})
}

func TestADaemonKilledBetweenAnyTwoStepsLosesNothing(t *testing.T) {
	conform(t, func(t *testing.T, r *rig) {
		run, steps := r.Doomed(), 0
		for ; ; steps++ {
			r.sell(fmt.Sprint("b", steps), 3+steps, 4+steps)
			r.Book(r.room, 3+steps, 5+steps)
			r.Wait(time.Minute)
			died := run(steps)
			r.Pass(time.Minute, time.Minute)
			r.wantHeld(4+steps, 3, 1000)
			if !died {
				break
			}
		}
		t.Logf("killed at each of %d steps", steps)
		r.wantConverged()
		r.Get("/v1/stays?limit=500").Items(2 * (steps + 1))
		if steps < 10 {
			t.Errorf("the daemon had only %d steps to die at", steps)
		}
	})
}

func TestAStuckPushIsShownAndAlertedOnce(t *testing.T) {
	conform(t, func(t *testing.T, r *rig) {
		outage := make([]int, 200)
		for i := range outage {
			outage[i] = http.StatusBadGateway
		}
		r.fail(outage...)
		r.edit(5, 6, body{"closed": true})
		since := r.Now().Format(time.RFC3339)
		r.PushDue()
		r.Get(r.path()).Is("status", "failing").Has("last_error", "502").Is("push.streams.0.waiting_since", since).Is("push.streams.0.behind", 1)
		r.Get("/v1/connections?failing=true").Items(1)
		r.Pass(6*time.Minute, time.Minute)
		r.RunJobs()
		if got := r.alerts(); got != "[push_stuck]" {
			t.Errorf("alerts: %s", got)
		}
		r.fail()
		r.Pass(10*time.Minute, time.Minute)
		r.RunJobs()
		r.wantHeld(5, 0, 1000)
		r.Get("/v1/alerts").Items(0)
	})
}

func TestABadKeyPausesUntilItIsMended(t *testing.T) {
	conform(t, func(t *testing.T, r *rig) {
		r.rejectKey()
		r.edit(5, 6, body{"closed": true})
		r.Pass(3*time.Minute, 30*time.Second)
		r.Get(r.path()).Is("status", "paused")
		if got := r.alerts(); got != "[push_paused]" {
			t.Errorf("alerts: %s", got)
		}
		r.mendKey()
		r.settle()
		r.wantConverged()
		r.Get(r.path()).Is("status", "ok")
		r.Get("/v1/alerts").Items(0)
	})
}

func TestTheNightlyComparisonRepairsAndReportsDrift(t *testing.T) {
	conform(t, func(_ *testing.T, r *rig) {
		overnight := func() {
			r.Wait(24 * time.Hour)
			if _, err := r.Pool.Exec(r.t.Context(), `UPDATE pushers SET compare_at = nightbook_now() + '1m'`); err != nil {
				r.t.Fatal(err)
			}
			r.RunJobs() // The horizon rolls, and that is sent first.
			r.settle()
			r.RunJobs()
			r.settle()
		}
		r.corrupt(9, 1)
		overnight()
		r.Get("/v1/alerts").Items(1)[0].Is("kind", "drift").Is("nights", `[{"from":"`+apitest.Day(9)+`","to":"`+apitest.Day(10)+`"}]`)
		r.wantHeld(9, units, 1000)
		overnight()
		r.Get("/v1/alerts").Items(0)
	})
}

func TestADeletedRoomIsTakenOffSale(t *testing.T) {
	conform(t, func(_ *testing.T, r *rig) {
		r.OK("DELETE /v1/rooms/"+r.room, nil)
		r.Do("DELETE /v1/properties/"+r.property, nil).Want(409)
		r.settle()
		r.wantHeld(300, 0, 1000)
	})
}
