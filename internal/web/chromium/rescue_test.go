package chromium

import (
	"testing"

	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/chromedp"

	"nightbook/internal/api/apitest"
	"nightbook/internal/auth"
	"nightbook/internal/web/webtest"
)

func TestRescueFromQueueToAcceptance(t *testing.T) {
	d := apitest.Start(t)
	property := d.Property()
	attic, loft := d.Room(property), d.Room(property, apitest.Body{"name": "Loft"})
	session := webtest.Session(t, d, auth.Support)
	p := newPhone(t)
	p.signIn(d.Base, session)
	p.open(d.Base + "/")

	// The case reaches a queue that is already open.
	d.Create("/v1/bookings", apitest.Dates(1, 3, apitest.Body{"room": attic, "guest": apitest.Body{"name": "Asha", "phone": "+91 00000 12345"}}))
	d.Connect(attic, "airbnb", apitest.Reserved(1, 3, "HMAAAAAAAA"))
	p.tap("Deodar House")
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
