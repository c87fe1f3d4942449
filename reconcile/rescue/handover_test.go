package rescue_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"nightbook/internal/testkit/apitest"
)

func (s *scene) id() string { return strings.TrimPrefix(s.path, "/v1/rescues/") }

// wantTrail checks the actions in the trail that a reader is given.
func (s *scene) wantTrail(t *testing.T, reader apitest.Client, want string) {
	t.Helper()
	var actions []string
	for _, entry := range reader.Get(s.path).List("trail") {
		actions = append(actions, entry.Str("action"))
	}
	if got := strings.Join(actions, " "); got != want {
		t.Errorf("the trail is %q, want %q", got, want)
	}
}

func TestAHandoverReportsTheCasesThatChangedAndMovesTheRest(t *testing.T) {
	d := apitest.Start(t)
	evening, night, third := agent(d, "evening"), agent(d, "night"), agent(d, "third")
	calm, free, closed, atDoor, snatched := clash(d, 2), clash(d, 2), clash(d, 2), clash(d, 2), clash(d, 2)
	chosen := []body{{"id": free.id()}, {"id": free.id()}}
	for _, s := range []*scene{calm, closed, atDoor, snatched} {
		evening.OK("POST "+s.path+"/take", nil)
		chosen = append(chosen, body{"id": s.id(), "revision": 2})
	}
	evening.OK("POST "+closed.path+"/close", body{"outcome": "refunded"})
	atDoor.host.OK("PATCH "+atDoor.path, body{"revision": 2, "at_door": true})
	third.OK("POST "+snatched.path+"/take-over", body{})

	request := body{"cases": chosen, "to": night.Get("/v1/me").ID(), "note": "The pass is shut"}
	for range 2 { // A second tap changes nothing.
		report := evening.OK("POST /v1/rescues/handover", request).Is("handed_over.1.owner", "support (night)").Is("handed_over.2", "")
		for i, why := range []string{"closed", "changed since you chose it;", "support (third) has it"} {
			report.At(fmt.Sprint("left.", i)).Is("id", []*scene{closed, atDoor, snatched}[i].id()).Has("detail", why)
		}
	}
	calm.wantTrail(t, night, "taken handed_over note")
	calm.wantTrail(t, calm.host, "taken handed_over")
	d.Get(atDoor.path).Is("owner", "support (evening)")
	notice := night.Get("/v1/queue").Is("mine", 2).Is("at_door", 1).At("notices.0").Is("by", "support (evening)").Is("note", "The pass is shut")
	third.OK("DELETE /v1/queue/notices/"+notice.ID(), nil)
	if cases := night.Get("/v1/queue").List("notices.0.cases"); len(cases) != 2 {
		t.Errorf("the notice has %d cases", len(cases))
	}
	night.OK("DELETE /v1/queue/notices/"+notice.ID(), nil).Is("notices", "[]")

	evening.OK("POST /v1/rescues/handover", body{"cases": []body{{"id": calm.id()}}, "to": ""}).Has("left.0.detail", "support (night) has this case")
	free.host.OK("POST /v1/rescues/handover", body{"cases": []body{{"id": calm.id()}}, "to": ""}).Is("left.0.code", "not-found")
	evening.Do("POST /v1/rescues/handover", body{"cases": []body{}, "to": ""}).Want(422)
	evening.With("Idempotency-Key", "k").OK("POST /v1/rescues/handover", body{"cases": chosen, "to": evening.Get("/v1/me").ID()}).
		Is("handed_over.0.id", free.id()).Is("left.1.id", closed.id())
	d.Get(free.path).Is("owner", "support (evening)")
}

func TestAColleagueTakesACaseOverOnTheRecord(t *testing.T) {
	s := newScene(t)
	other := agent(s.Daemon, "day shift")
	s.support.OK("POST "+s.path+"/take", nil)
	s.host.Do("POST "+s.path+"/take-over", body{}).Want(409)
	other.OK("POST "+s.path+"/take-over", body{"note": "The guest rang me"}).Is("owner", "support (day shift)")
	s.wantTrail(t, other, "taken taken_over note")
	s.support.Get("/v1/queue").At("notices.0").Is("kind", "taken_away").Is("by", "support (day shift)").Is("note", "The guest rang me")

	other.OK("POST "+s.path+"/close", body{"outcome": "refunded"})
	s.support.Do("POST "+s.path+"/undo", nil).Want(409)
	s.support.OK("POST "+s.path+"/take-over", body{}).Is("state", "closed")
	s.support.OK("POST "+s.path+"/undo", nil).Is("state", "open")
	s.support.Get("/v1/queue").Is("notices", "[]") // It is theirs again.
}

func TestNoHostReadsAnInternalNote(t *testing.T) {
	s := newScene(t)
	s.host.OK("POST "+s.path+"/take", nil)
	s.host.Do("POST "+s.path+"/notes", body{"note": "x", "internal": true}).Want(403)
	s.support.OK("POST "+s.path+"/notes", body{"note": "SECRET one", "internal": true})
	s.OK("POST "+s.path+"/handover", body{"to": s.support.Get("/v1/me").ID(), "note": "SECRET two"})
	s.support.OK("POST "+s.path+"/handover", body{"to": s.host.Get("/v1/me").ID()})
	s.support.OK("POST /v1/rescues/handover", body{"cases": []body{{"id": s.id()}}, "to": s.support.Get("/v1/me").ID(), "note": "SECRET three"})
	s.host.Get("/v1/queue").Is("notices.0.kind", "taken_away")
	for _, path := range []string{s.path, s.path + "/timeline", "/v1/queue"} {
		if strings.Contains(string(s.host.Get(path).Raw), "SECRET") {
			t.Errorf("%s shows the host an internal note", path)
		}
		if !strings.Contains(string(s.support.Get(path).Raw), "SECRET") {
			t.Errorf("%s hides it from support", path)
		}
	}
	s.support.OK("POST "+s.path+"/handover", body{"to": s.host.Get("/v1/me").ID(), "note": "Please ring them"})
	s.host.Get(s.path).Has("trail", "Please ring them")
}

func TestGoingOffDutyReturnsCasesAndStopsNewOnes(t *testing.T) {
	d := apitest.Start(t)
	evening, night := agent(d, "evening"), agent(d, "night")
	open, closed := clash(d, 2), clash(d, 2)
	eveningID, nightID := evening.Get("/v1/me").ID(), night.Get("/v1/me").ID()
	evening.OK("POST "+open.path+"/take", nil)
	evening.OK("POST "+closed.path+"/close", body{"outcome": "refunded"})
	evening.Do("PUT /v1/team/duty", body{"on_duty": false, "to": eveningID}).Want(422)
	night.Do("PUT /v1/team/duty", body{"on_duty": false, "agent": eveningID}).Want(403)
	evening.OK("PUT /v1/team/duty", body{"on_duty": false, "note": "Host is asleep"}).Is("cases_moved", 1)
	night.Get(open.path).Is("owner", "").Has("trail", "Host is asleep")
	open.wantTrail(t, open.host, "taken returned")
	night.Get("/v1/team").Items(4)[3].Is("name", "evening").Is("on_duty", false).Is("open", 0)

	evening.Do("POST "+open.path+"/take", nil).Want(409).Has("detail", "off duty")
	night.Do("POST "+open.path+"/handover", body{"to": eveningID}).Want(409).Has("detail", "off duty")
	night.Do("POST /v1/rescues/handover", body{"cases": []body{{"id": open.id()}}, "to": eveningID}).Want(409)
	d.OK("POST "+closed.path+"/undo", nil)
	d.Wait(time.Minute)
	d.RunJobs()
	d.Get(closed.path).Is("state", "open").Is("owner", "")

	evening.OK("PUT /v1/team/duty", body{"on_duty": true})
	evening.OK("POST "+open.path+"/take", nil)
	d.OK("PUT /v1/team/duty", body{"on_duty": false, "agent": eveningID, "to": nightID}).Is("cases_moved", 1)
	d.Get(open.path).Is("owner", "support (night)")
}
