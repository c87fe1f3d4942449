package chromium

import (
	"testing"

	"nightbook/internal/account"
	"nightbook/internal/testkit/apitest"
	"nightbook/internal/testkit/webtest"
)

func TestRefreshKeepsTheQueuesTicksAndAChangedCaseIsReported(t *testing.T) {
	d := apitest.Start(t)
	property := d.Property()
	sellTwice := func(name, code string) {
		room := d.Room(property, apitest.Body{"name": name})
		d.Book(room, 1, 3)
		d.Connect(room, "airbnb", apitest.Reserved(1, 3, code))
	}
	sellTwice("Attic", "HMAAAAAAAA")
	sellTwice("Barn", "HMBBBBBBBB")
	sellTwice("Cellar", "HMCCCCCCCC")
	cases := d.Cases(3)
	p := newPhone(t)
	p.signIn(d.Base, webtest.Session(t, d, account.Support))
	p.open(d.Base + "/rescues")
	p.tap("Select all 3")
	p.fill("Note for the team", "The road is shut")
	p.await(`document.querySelector("[name=to]").value = document.querySelector("[name=to] option:last-child").value`)
	p.await(`document.querySelector("[name=q]").value = "Half a na"`)

	d.OK("POST /v1/rescues/"+cases[1].ID()+"/close", apitest.Body{"outcome": "refunded"})
	d.OK("PATCH /v1/rescues/"+cases[2].ID(), apitest.Body{"revision": 1, "at_door": true})
	sellTwice("Dairy", "HMDDDDDDDD")
	p.await(`dispatchEvent(new Event("online")) && document.body.innerText.includes("Dairy")`)
	p.see("No longer in this list")
	const state = `[...document.querySelectorAll("[name=cases]:checked")].map((e) => e.labels[0].textContent.split("· ")[1]).sort() + "; " +
		document.querySelector("[name=q]").value + "; " + document.activeElement.value`
	if got := p.await(state); got != "Attic,Barn,Cellar; Half a na; The road is shut" {
		t.Errorf("after a refresh the page holds %q", got)
	}
	p.tap("Hand over")
	p.see("You have taken 1 case. 2 cases were not handed over")
	p.see("Cellar: This case has changed")
	p.tap("Hand over")
	p.await(`location.pathname === "/rescues"`)
	p.see("Mine 2")
}
