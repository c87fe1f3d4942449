package chromium

import (
	"testing"

	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/chromedp"

	"nightbook/internal/account"
	"nightbook/internal/testkit/apitest"
	"nightbook/internal/testkit/webtest"
)

func TestRefreshKeepsWhatTheReaderPickedAndTyped(t *testing.T) {
	d := apitest.Start(t)
	property := d.Property()
	attic, barn, loft := d.Room(property), d.Room(property, apitest.Body{"name": "Barn"}), d.Room(property, apitest.Body{"name": "Loft"})
	d.Room(property, apitest.Body{"name": "Nook"})
	d.Book(attic, 1, 3)
	d.Connect(attic, "airbnb", apitest.Reserved(1, 3, "HMAAAAAAAA"))
	p := newPhone(t)
	p.signIn(d.Base, webtest.Session(t, d, account.Support))
	p.open(d.Base + "/rescues/" + d.Cases(1)[0].ID())
	const rooms = `document.querySelector("#other-offer select")`
	p.await(rooms + `.value = "` + loft + `"`)
	p.await(`document.querySelector("#note textarea").value = "Half a thought"`)

	refreshWithout := func(room string) string {
		d.OK("DELETE /v1/rooms/"+room, nil)
		p.await(`dispatchEvent(new Event("online")) && !` + rooms + `.innerHTML.includes("` + room + `")`)
		return p.await(rooms + `.value + "; " + document.querySelector("#note textarea").value`)
	}
	if got := refreshWithout(barn); got != loft+"; Half a thought" {
		t.Errorf("with the room above it gone, the page holds %q", got)
	}
	if got := refreshWithout(loft); got != "; Half a thought" {
		t.Errorf("with the picked room gone, the page holds %q", got)
	}
}

func TestRescueFromQueueToAcceptance(t *testing.T) {
	d := apitest.Start(t)
	property := d.Property()
	attic, loft := d.Room(property), d.Room(property, apitest.Body{"name": "Loft"})
	session := webtest.Session(t, d, account.Support)
	p := newPhone(t)
	p.signIn(d.Base, session)
	p.open(d.Base + "/")

	// The case reaches a queue that is already open.
	d.Create("/v1/bookings", apitest.Dates(1, 3, apitest.Body{"room": attic, "guest": apitest.Body{"name": "Asha", "phone": "+91 00000 12345"}}))
	d.Connect(attic, "airbnb", apitest.Reserved(1, 3, "HMAAAAAAAA"))
	p.await(`((link) => link && !link.click())(document.querySelector(".queue a[href^='/rescues/']"))`) // Its tick has the same name.
	p.see("Asha")
	p.tap("Offer")
	link := p.await(`new URL(document.querySelector("a[href^='https://wa.me/'][href*=guest]")?.href ?? "x:").searchParams.get("text")?.match(/http\S+/)`)
	page := p.await(`location.href`)

	if _, err := chromedp.Call(p.ctx, network.ClearBrowserCookies, struct{}{}); err != nil {
		t.Fatal(err)
	}
	p.open(link)
	p.see("Loft")
	p.tap("Yes, I will take this room")
	p.see("Your room is confirmed")
	d.Cases(0)
	d.WantFree(loft, 0, "1001")

	p.signIn(d.Base, session)
	p.open(page)
	p.see("Accepted")
}

func TestAnEndingShowsOnlyItsOwnFields(t *testing.T) {
	d := apitest.Start(t)
	attic := d.Room(d.Property())
	d.Book(attic, 1, 3)
	d.Connect(attic, "airbnb", apitest.Reserved(1, 3, "HMAAAAAAAA"))
	p := newPhone(t)
	p.signIn(d.Base, webtest.Session(t, d, account.Support))
	p.open(d.Base + "/rescues/" + d.Cases(1)[0].ID())
	p.await(`document.querySelector("#ending").open = true`)
	for outcome, want := range map[string]string{"outside": "sleeps,price", "refunded": "amount"} {
		p.await(`document.querySelector("#ending [value=` + outcome + `]").checked = true`)
		if got := p.await(`[...document.querySelectorAll("#ending .control input")].filter(i => i.checkVisibility()).map(i => i.name).join()`); got != want {
			t.Errorf("%s shows %s", outcome, got)
		}
	}
}
