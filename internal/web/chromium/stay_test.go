package chromium

import (
	"testing"
	"time"

	"nightbook/internal/testkit/apitest"
)

func TestFromAPhoneCallToTheMonthPage(t *testing.T) {
	d, p, attic, _ := atCalendar(t)
	d.OK("PATCH /v1/rooms/"+attic, apitest.Body{"sleeps": 3, "included_guests": 2, "extra_guest_price": 50000})
	d.OK("PATCH /v1/properties/"+d.Get("/v1/rooms/"+attic).At("property").Text(), apitest.Body{"taxes": []apitest.Body{{"name": "GST", "percent": 5}}})
	see := func(text string) {
		t.Helper()
		p.see(text)
		if width := p.await(`document.documentElement.scrollWidth`); width != "390" {
			t.Errorf("the page that says %q is %s px wide", text, width)
		}
	}

	p.tap("Attic, Tue 2 Mar")
	p.tap("Attic, Wed 3 Mar")
	p.tap("Book")
	see("₹8,820")
	p.fill("Guest's name", "Asha")
	p.fill("Guests", "3")
	p.tap("Advance received")
	p.fill("Amount", "2,000")
	see("₹9,870") // Two nights and a third guest, with tax.
	p.tap("Confirm booking")
	see("₹7,870 to pay")

	d.Wait(24 * time.Hour)
	p.tap("Today")
	p.tap("Check in: Asha")
	see("The guest is checked in.")
	see("₹7,870 to pay")

	d.Wait(46 * time.Hour)
	p.tap("Today")
	p.await(named("Check out: Asha"))
	p.tap("Asha")
	p.tap("Record a payment")
	p.tap("Record the payment")
	see("Paid in full")
	p.tap("Check out")
	see("The guest is checked out.")

	p.tap("Deodar House")
	p.tap("Month")
	see("2 of 62 room nights")
	see("Revenue ₹9,400")
	see("Guests owe you ₹0")
}
