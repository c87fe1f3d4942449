package web_test

import (
	"net/http"
	"testing"

	"nightbook/internal/account"
	"nightbook/internal/testkit/apitest"
	"nightbook/internal/testkit/webtest"
)

// moreCases sells n more rooms of the house twice.
func (d doubleBooking) moreCases(n int) {
	for range n {
		room := d.Room(d.property, body{"name": "Barn"})
		d.Book(room, 10, 12)
		d.Connect(room, "airbnb").Sell(apitest.Reserved(10, 12, "HM"+room[len(room)-8:]))
	}
}

// colleague signs in another of support, and returns their id.
func (d doubleBooking) colleague(t *testing.T, name string) (*webtest.Browser, string) {
	b := webtest.SignIn(t, d.Daemon, account.Support)
	people := d.Get("/v1/people").List("items")
	id := people[len(people)-1].ID()
	d.OK("PATCH /v1/people/"+id, body{"name": name})
	return b, id
}

func TestQueueIsSearchedAndNamesItsGuests(t *testing.T) {
	d := soldTwice(t)
	d.moreCases(1)
	d.OK("POST /v1"+d.path+"/close", body{"outcome": "refunded"})
	b := d.support.Open("/rescues").Want("Barn").WantNot("Meera")
	b.Press("Search", "q", "020-0000 0000").Want("Meera · Direct", "Attic").WantNot("Barn").WantField("q", "020-0000 0000")
	b.Follow("Open").Want("No case here matches").Follow("Closed").Want("Meera")
	b.Press("Filter", "q", "", "arrival", apitest.Day(10), "site", "airbnb", "agent", "none").Want("Barn").WantNot("Attic")
	b.Press("Filter", "arrival_last", apitest.Day(9)).Want("is before the first").WantNot("Every guest has a bed")
	b.Open("/rescues?arrival=soon").WantStatus(http.StatusOK).Want("date")
	b.Open("/rescues?q=%00&town=<b>").WantStatus(http.StatusOK).WantField("town", "<b>")
	d.neighbour.Open("/rescues?q=meera").Want("No case here matches").WantNot("Select", "Team")
}

func TestSelectAllReachesPastThePageAndAChangedCaseIsReported(t *testing.T) {
	d := soldTwice(t)
	d.moreCases(51)
	night, id := d.colleague(t, "Nandini")
	b := d.support.Open("/rescues").Press("Select all 52", "note", "The road is shut").WantField("note", "The road is shut")
	b.Press("Hand over").Want("Check").WantField("note", "The road is shut")
	d.OK("PATCH /v1"+d.path, body{"revision": 1, "at_door": true})
	b.Press("Hand over", "to", id).Want("Handed 51 cases to Nandini", "1 case was not handed over", "Deodar House · Attic: This case has changed")
	b.Press("Hand over").Want("Handed 1 case to Nandini")
	night.Open("/today").Want("The support handed you 52 cases", "The road is shut", "52 Mine", "1 At the door").Press("Got it").WantNot("handed you")
	night.Open(d.path).Want("The road is shut", "Internal")
	webtest.SignIn(t, d.Daemon, account.Host, d.property).Open(d.path).Want("Handed over to Nandini").WantNot("The road is shut", "internal")
}

func TestAChangeOfShift(t *testing.T) {
	d := soldTwice(t)
	night, id := d.colleague(t, "Nandini")
	b := d.support.Open("/today").Want("1 Not taken", "Meera", "No alert can reach you").WantNot("Arriving").Press("Take")
	b.Press("Keep it internal", "note", "The host is cross").Want("The host is cross", "Internal")
	night.Open(d.path).Press("Take it from The support", "message", "On the line now").Want("You have this case", "Took the case over from The support")
	b.Open("/rescues").Want("Nandini took 1 case from you", "On the line now")

	night.Open("/today").Press("Go off duty", "note", "Ring at six").Want("You are off duty", "1 case is back in the queue")
	night.WantNot("put 1 case back")
	for _, path := range []string{"/today", "/rescues", d.path} {
		if night.Open(path).Want("Go on duty").Find(`[action$="/take"], [formaction$="/take"]`).Length() > 0 {
			t.Errorf("%s offers a case to somebody who is off duty", path)
		}
	}
	webtest.SignIn(t, d.Daemon, account.Host, d.property).Open("/rescues").WantNot("Ring at six")
	b.Open("/rescues").Want("Nandini put 1 case back in the queue", "Ring at six").Press("Got it").WantNot("Ring at six")
	b.Open("/today").Want("Nandini 0 cases · left", "Off duty", "Nobody else is on duty")
	for _, path := range []string{"/rescues", d.path} {
		if b.Open(path).Find(`[name=to] [value="`+id+`"]`).Length() > 0 {
			t.Errorf("%s offers a hand-over to somebody who is off duty", path)
		}
	}
	b.Want("since Nandini is off duty", "Ring at six")
	night.Open("/rescues").Press("Go on duty").Want("You are on duty")
	webtest.SignIn(t, d.Daemon, account.Operator).Open("/rescues").Want("Ring at six").Follow("Team").Press("Put off duty, and return their cases: Nandini").Want("Off duty")
	b.Open("/today").Follow("Today at Deodar House").Want("Arriving")
	d.neighbour.Open("/rescues/team").WantStatus(http.StatusForbidden)
}

func TestSupportSetsTheirOwnAlerts(t *testing.T) {
	d := soldTwice(t)
	hook := apitest.NewSite(t, "airbnb").URL
	b := d.support.Open("/today").Follow("Add your phone").Open("/destinations/new?kind=webhook")
	b.Press("Add", "url", hook, "topics", "").Want("at least one").Press("Add", "topics", "mine")
	b.Open("/alerts").Press("Save these", "topics", "new", "topics", "overdue")
	d.Get("/v1/destinations").Items(1)[0].Is("topics", `["new","overdue"]`)
	b.Open("/today").WantNot("No alert can reach you")
	d.OK("DELETE /v1/people/"+d.Get("/v1/destinations").Str("items.0.agent"), nil)
	d.Get("/v1/destinations").Items(0)
}
