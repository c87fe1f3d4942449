package explain_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"nightbook/internal/locale"
	"nightbook/internal/testkit/apitest"
)

// dispute is a room sold twice, to which anything may happen next. Actions that do not fit the moment are refused, and that is fine.
type dispute struct {
	*apitest.Daemon

	rng                     *rand.Rand
	home, room, spare, path string
	airbnb, booking, vrbo   *apitest.Site
	partner                 *apitest.Partner
}

func newDispute(t *testing.T, seed uint64) *dispute {
	d := &dispute{Daemon: apitest.Start(t), rng: rand.New(rand.NewPCG(seed, 18))}
	d.home = d.Property()
	d.room, d.spare = d.Room(d.home), d.Room(d.home, body{"name": "Loft"})
	d.airbnb, d.booking, d.vrbo = d.Connect(d.room, "airbnb"), d.Connect(d.room, "booking"), d.Connect(d.room, "vrbo")
	d.Manual(d.room, nil)
	d.partner = d.Partner(d.home, nil)
	d.Get(d.airbnb.FeedURL)
	d.Wait(time.Minute)
	d.Create("/v1/bookings", apitest.Dates(300, 303, body{"room": d.room, "guest": body{"name": "Ira Negi"}}))
	d.PushDue()
	d.Wait(time.Hour)
	d.booking.Sell(apitest.Closed(299, 302))
	d.path = onlyCase(d.Daemon)
	return d
}

func (d *dispute) word() string { return fmt.Sprint("Name ", d.rng.IntN(1000)) }

func (d *dispute) stay() string {
	stays := d.Get(d.path).List("stays")
	return stays[d.rng.IntN(len(stays))].Text()
}

func (d *dispute) site() *apitest.Site {
	return []*apitest.Site{d.airbnb, d.booking, d.vrbo}[d.rng.IntN(3)]
}

func (d *dispute) post(action string, with body) apitest.Reply {
	return d.Do("POST "+d.path+"/"+action, with)
}

func (d *dispute) actions() map[string]func() {
	sync := func(s *apitest.Site) { d.Do("POST "+s.Path+"/sync", nil) }
	return map[string]func(){
		"sell":   func() { d.airbnb.Show(apitest.Reserved(300+d.rng.IntN(2), 303, "HMAAAA1111")); sync(d.airbnb) },
		"unsell": func() { s := d.site(); s.Show(); sync(s) },
		"break":  func() { s := d.site(); s.Answer(http.StatusBadGateway, ""); sync(s) },
		"fetch":  func() { d.Do("GET "+d.site().FeedURL, nil) },
		"push":   func() { d.partner.Fail(); d.PushDue() },
		"refuse": func() { d.partner.Fail(500); d.PushDue() },
		"partner": func() {
			d.partner.Put("a", int(d.Now().Unix()), []string{"confirmed", "cancelled"}[d.rng.IntN(2)], d.room, 301, 302)
		},
		"tick": func() {
			for _, task := range d.Get("/v1/tasks").List("items") {
				d.Tick(task)
			}
		},
		"rule": func() {
			d.post("answer", body{"answer": []string{"block", "guest", "same_guest", "echo"}[d.rng.IntN(4)]})
		},
		"facts": func() { d.post("facts", body{"stay": d.stay(), "guest": body{"name": d.word()}}) },
		"note":  func() { d.post("notes", body{"note": d.word()}) },
		"cost":  func() { d.post("ledger", body{"kind": "transport", "amount": 100}) },
		"offer": func() {
			if offer := d.post("offers", body{"room": d.spare, "stay": d.stay()}); offer.Status == http.StatusCreated {
				d.Do("POST /v1/offers/"+offer.ID()+[]string{"/accept", "/decline"}[d.rng.IntN(2)], nil)
			}
		},
		"move out": func() { d.post("close", body{"outcome": "outside", "stay": d.stay(), "sleeps": d.word()}) },
		"undo":     func() { d.post("undo", nil) },
		"rename": func() {
			d.OK("PATCH /v1/rooms/"+d.room, body{"name": d.word() + "a"})
			d.OK("PATCH /v1/rooms/"+d.spare, body{"name": d.word() + "b"})
			d.OK("PATCH /v1/properties/"+d.home, body{"name": d.word()})
		},
		"disconnect": func() { d.Do("DELETE "+d.site().Path+"?stays=keep", nil) },
	}
}

func TestWhateverHappensAnEarlierTimelineIsInTheLaterOneWordForWord(t *testing.T) {
	for seed := range uint64(4) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			d := newDispute(t, seed)
			actions := d.actions()
			names := slices.Sorted(maps.Keys(actions))
			before, cause := lines(d.Daemon, d.path), timelineOf(d.Daemon, d.path).Str("explanation")
			check := func() {
				now := timelineOf(d.Daemon, d.path).Is("explanation", cause)
				wantKept(t, before, now.List("events"))
				if before = now.List("events"); strings.Contains(now.Text(), locale.MissingMark) {
					t.Fatalf("a line has no words: %s", now.Text())
				}
			}
			d.post("take", nil).Want(200) // So that it does not close by itself.
			for range 3 {                 // Each action, in a new order.
				d.rng.Shuffle(len(names), func(i, j int) { names[i], names[j] = names[j], names[i] })
				for _, name := range names {
					d.Wait(time.Duration(d.rng.IntN(40)) * time.Minute)
					t.Log(name)
					actions[name]()
					check()
				}
			}
			d.Wait(250 * 24 * time.Hour) // Fetches, tasks and history are pruned, and the nights have come near.
			d.RunJobs()
			check()
			timelineOf(d.Daemon, d.path).Has("events", "answered").Has("events", "given_").Has("events", "pushed_")
			if strings.Contains(d.Log(), "status=500") {
				t.Error("an action failed")
			}
		})
	}
}

func TestTheDatabaseRefusesAnyChangeButErasure(t *testing.T) {
	d := newDispute(t, 0)
	d.post("facts", body{"stay": d.stay(), "guest": body{"name": "Dev Rana"}}).Want(200)
	for _, change := range []string{
		`UPDATE case_log SET detail = 'other words'`, `UPDATE case_log SET actor = ''`, `UPDATE case_log SET guest = 'Somebody'`,
		`UPDATE case_log SET detail = '', at = at - interval '1 hour'`, `UPDATE case_log SET internal = true`, `DELETE FROM case_log`, `TRUNCATE case_log`,
		`UPDATE case_events SET nights = '{}'`, `UPDATE case_events SET detail = ''`, `DELETE FROM case_events`, `TRUNCATE case_events`,
		`UPDATE cases SET cause = 'unknown'`, `UPDATE cases SET cause_site = ''`,
	} {
		if _, err := d.Pool.Exec(t.Context(), change); err == nil || !strings.Contains(err.Error(), "a timeline is evidence") {
			t.Errorf("%s gave %v", change, err)
		}
	}
}

func TestErasureTakesNamesAndNotesAndLeavesEveryLine(t *testing.T) {
	d, room := apitest.StartWithRoom(t)
	d.Create("/v1/bookings", apitest.Dates(2, 3, body{"room": room, "guest": body{"name": "Ira Negi"}}))
	d.Connect(room, "airbnb", apitest.Reserved(2, 3, "HMAAAA1111"))
	path, sold := onlyCase(d), d.Cases(1)[0].Str("stays.1")
	d.OK("POST "+path+"/handover", body{"to": d.Create("/v1/tokens", body{"role": "support", "name": "Night shift"}).ID()})
	d.OK("POST "+path+"/facts", body{"stay": sold, "guest": body{"name": "Dev Rana"}})
	d.OK("POST "+path+"/notes", body{"note": "Rang Dev"})
	d.OK("POST "+path+"/close", body{"outcome": "outside", "sleeps": "Dev's aunt"})
	before := timelineOf(d, path).Has("events", "Ira Negi").Has("events", "Moved Dev Rana").List("events")
	d.Wait(200 * 24 * time.Hour)
	d.RunJobs()
	after := timelineOf(d, path).Has("events", "Moved Airbnb guest").Has("events", "Handed over to Support (Night shift)")
	if text := after.Text(); strings.Contains(text, "Ira") || strings.Contains(text, "Dev") || len(after.List("events")) != len(before) {
		t.Errorf("of %d lines, there remain %s", len(before), text)
	}
}

func TestAHostWhoseOfferIsUndoneKeepsNoNameInHerOwnCase(t *testing.T) {
	d, room := apitest.StartWithRoom(t)
	direct := d.Create("/v1/bookings", apitest.Dates(2, 3, body{"room": room, "guest": body{"name": "Ira Negi"}})).ID()
	d.Connect(room, "airbnb", apitest.Reserved(2, 3, "HMAAAA1111"))
	path, other := onlyCase(d), d.Host()
	spare := other.Room(other.Create("/v1/properties", body{"name": "Oak View", "timezone": "Asia/Kolkata", "currency": "INR", "takes_rescues": true}).ID())
	bed := d.OK("POST /v1/offers/"+d.Create(path+"/offers", body{"room": spare, "stay": direct}).ID()+"/accept", nil).Str("booking")
	other.Connect(spare, "vrbo", apitest.Reserved(2, 3, "HMBBBB2222"))
	hers := "/v1/rescues/" + other.Cases(1)[0].ID()
	other.OK("POST "+hers+"/facts", body{"stay": bed, "arrived": false})
	other.Get(hers+"/timeline").Has("events", "Added details of Ira Negi")
	d.OK("POST "+path+"/undo", nil)
	if text := other.Get(hers + "/timeline").Text(); strings.Contains(text, "Ira") {
		t.Errorf("she is still shown %s", text)
	}
}
