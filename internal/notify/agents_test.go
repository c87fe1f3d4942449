package notify_test

import (
	"strings"
	"testing"
	"time"

	"nightbook/internal/testkit/apitest"
)

type agent struct {
	apitest.Client
	*receiver

	id, destination string
}

func newAgent(t *testing.T, d *apitest.Daemon, name string, topics ...string) agent {
	token := d.Create("/v1/tokens", body{"role": "support", "name": name})
	a := agent{Client: d.As(token.Str("token")), receiver: newReceiver(t), id: token.ID()}
	destination := body{"kind": "webhook", "url": a.url}
	if topics != nil {
		destination["topics"] = topics
	}
	a.destination = "/v1/destinations/" + a.Create("/v1/destinations", destination).ID()
	return a
}

func TestAnAgentHearsOfTheirTopicsWhileOnDuty(t *testing.T) {
	d := apitest.Start(t)
	all, own, quiet := newAgent(t, d, "all"), newAgent(t, d, "own", "mine", "handovers"), newAgent(t, d, "quiet")
	installation, host := listen(t, d.Client), d.Host()
	quiet.OK("PUT /v1/team/duty", body{"on_duty": false})
	clash(host, "Attic")
	clash(host, "Barn")
	after(d, 5*time.Second)
	all.want("Double booking (2)")
	own.want()

	cases := d.Cases(2)
	attic := "/v1/rescues/" + cases[0].ID()
	all.OK("POST /v1/rescues/handover", body{"cases": []body{{"id": cases[0].ID()}, {"id": cases[1].ID()}}, "to": own.id, "note": "Ring Ishaan"})
	after(d, 5*time.Second)
	if got := own.take(); len(got) != 1 || !strings.Contains(string(got[0].body), "Handed to you (2)") || strings.Contains(string(got[0].body), "Ishaan") {
		t.Errorf("the hand-over came as %s", got)
	}
	own.OK("POST "+attic+"/notes", body{"note": "My own"})
	host.OK("POST "+attic+"/notes", body{"note": "They have rung again"})
	all.OK("POST "+attic+"/take-over", body{"note": "I have them on the line"})
	after(d, 5*time.Second)
	own.want("A note on your case: Deodar House, Attic", "No longer yours: Deodar House, Attic")
	all.want()

	after(d, 3*time.Hour)
	after(d, 5*time.Second)
	own.want("Case overdue: Deodar House, Barn")
	all.want("Case overdue (2)")
	own.OK("PUT /v1/team/duty", body{"on_duty": false})
	after(d, 5*time.Second)
	all.want("Back in the queue: Deodar House, Barn")
	own.want()
	quiet.want()
	installation.want("Double booking (2)", "Double booking overdue (2)")
}

func TestGoingOffDutyDropsWhatHasYetToBeDelivered(t *testing.T) {
	d := apitest.Start(t)
	a := newAgent(t, d, "evening")
	a.answer(503)
	clash(d.Host(), "Attic")
	after(d, 5*time.Second)
	a.want("Double booking: Deodar House, Attic")
	a.OK("PUT /v1/team/duty", body{"on_duty": false})
	after(d, 10*time.Minute)
	a.want()
}

func TestAnAgentsDestinationsAreTheirOwnAndEndWithThem(t *testing.T) {
	d := apitest.Start(t)
	a, b, host := newAgent(t, d, "a"), newAgent(t, d, "b"), d.Host()
	shared := "/v1/destinations/" + d.Create("/v1/destinations", body{"kind": "webhook", "url": a.url}).ID()
	a.Get("/v1/destinations").Items(1)[0].Is("topics", `["mine","handovers","overdue","new"]`)
	host.Get("/v1/destinations").Items(0)
	for _, path := range []string{b.destination, shared} {
		a.Do("DELETE "+path, nil).Want(404)
	}
	for _, more := range []body{{"account": host.Get("/v1/me").Str("account")}, {"bookings": true}, {"topics": []string{}}, {"topics": []string{"x"}}} {
		more["kind"], more["url"] = "webhook", a.url
		a.Do("POST /v1/destinations", more).Want(422)
	}
	host.Do("POST /v1/destinations", body{"kind": "webhook", "url": a.url, "topics": []string{"new"}}).Want(403)
	d.Do("PATCH "+shared, body{"topics": []string{"new"}}).Want(422)
	a.OK("PATCH "+a.destination, body{"topics": []string{"new"}}).Is("topics", `["new"]`)
	d.OK("DELETE /v1/tokens/"+a.id, nil)
	d.Get("/v1/destinations").Items(2)
}

func TestAnAgentHearsWhatHappensToTheirCase(t *testing.T) {
	d := apitest.Start(t)
	a, host := newAgent(t, d, "evening", "mine"), d.Host()
	clash(host, "Attic")
	found := d.Cases(1)[0]
	path, spare := "/v1/rescues/"+found.ID(), host.Room(found.Str("property"), body{"name": "Loft"})
	offer := func() string { return "POST /v1/offers/" + a.Create(path+"/offers", body{"room": spare}).ID() }
	hears := func(title string) {
		t.Helper()
		after(d, 15*time.Second)
		after(d, 5*time.Second)
		a.want(title + ": Deodar House, Attic")
	}

	host.OK("PATCH "+path, body{"revision": 1, "at_door": true}) // It is nobody's yet.
	a.OK("POST "+path+"/take", nil)
	a.OK("PATCH "+path, body{"revision": 3, "at_door": false, "due": d.Now().Add(5 * time.Hour)})
	host.OK("PATCH "+path, body{"revision": 4, "at_door": true})
	hears("Guest at the door")
	d.OK(offer()+"/decline", nil)
	hears("Offer declined")
	offer()
	d.Wait(3 * time.Hour)
	hears("Offer lapsed")
	d.OK(offer()+"/accept", nil)
	hears("Offer accepted")
	d.OK("POST "+path+"/undo", nil)
	hears("Your case is open again")
}

func TestAnAgentHearsThatTheirCaseByHandHasReopenedByItself(t *testing.T) {
	d := apitest.Start(t)
	a := newAgent(t, d, "evening", "mine")
	stay := d.Book(d.Room(d.Property(), body{"name": "Attic"}), 0, 3)
	path := "/v1/rescues/" + a.Create("/v1/rescues", body{"stay": stay, "reason": "Burst pipe"}).ID()
	a.OK("POST "+path+"/close", body{"outcome": "unreachable"})
	d.OK("POST /v1/stays/"+stay+"/check-in", body{})
	d.Get(path).Is("state", "open")
	after(d, 5*time.Second)
	a.want("Your case is open again: Deodar House, Attic")
}

func TestAnUndoIsNoNewCaseAndNoNewsToWhoeverDidIt(t *testing.T) {
	d := apitest.Start(t)
	a, colleague := newAgent(t, d, "evening"), newAgent(t, d, "night")
	clash(d.Host(), "Attic")
	after(d, 5*time.Second)
	a.want("Double booking: Deodar House, Attic")
	colleague.want("Double booking: Deodar House, Attic")
	path := "/v1/rescues/" + d.Cases(1)[0].ID()
	a.OK("POST "+path+"/close", body{"outcome": "refunded"})
	after(d, 5*time.Second)
	a.OK("POST "+path+"/undo", nil)
	after(d, 5*time.Second)
	colleague.want("Reopened: Deodar House, Attic")
	a.want()
}
