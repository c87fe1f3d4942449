package chromium

import (
	"testing"

	"github.com/chromedp/chromedp/kb"

	"nightbook/internal/account"
	"nightbook/internal/testkit/apitest"
	"nightbook/internal/testkit/webtest"
)

// atCalendar opens a host's calendar, which has the rooms Attic and Loft.
func atCalendar(t *testing.T) (d *apitest.Daemon, p phone, attic, loft string) {
	d = apitest.Start(t)
	property := d.Property()
	attic, loft = d.Room(property, apitest.Body{"price": 420000}), d.Room(property, apitest.Body{"name": "Loft"})
	p = newPhone(t)
	p.signIn(d.Base, webtest.Session(t, d, account.Host, property))
	p.open(d.Base + "/calendar")
	return d, p, attic, loft
}

func TestPhoneBooking(t *testing.T) {
	d, p, attic, loft := atCalendar(t)
	site := d.Connect(attic, "airbnb")
	p.tap("Attic, Tue 2 Mar")
	p.see("Attic · 1 night Tue 2 Mar to Wed 3 Mar")
	p.tap("Attic, Wed 3 Mar")
	p.see("Attic · 2 nights")

	// Another room sells meanwhile. It appears, and the picked nights stay picked.
	d.Connect(loft, "airbnb", apitest.Reserved(0, 2, "HMAAAAAAAA"))
	p.await(named("Airbnb guest"))
	if picked := p.await(`document.querySelectorAll(".picked-night").length + "."`); picked != "2." {
		t.Errorf("%s nights are picked after the refresh", picked)
	}

	p.tap("Book")
	p.see("2 nights · ₹8,400")
	p.fill("Guest's name", "Asha")
	p.await(`((button) => { button.click(); button.click(); return true; })(` + named("Confirm booking") + `)`)
	p.see("Booked.")
	d.Get("/v1/stays?room=" + attic).Items(1)[0].Is("guest.name", "Asha")
	site.WantFeed(1, 3)
	p.tap("Deodar House")
	p.await(named("Asha, Direct, Attic, Tue 2 Mar to Thu 4 Mar"))
}

func TestBlockingByKeyboardAlone(t *testing.T) {
	d, p, _, loft := atCalendar(t)
	tabTo := func(selector string) {
		t.Helper()
		for range 40 {
			if p.press(kb.Tab); p.await(`String(document.activeElement.matches("`+selector+`"))`) == "true" {
				return
			}
		}
		t.Fatalf("Tab never reaches %s", selector)
	}
	tabTo(".free")
	p.press(kb.ArrowDown + kb.ArrowRight + kb.Enter + kb.ArrowRight + kb.ArrowRight + " ")
	p.see("Loft · 3 nights")
	tabTo("[data-to=block]")
	p.press(kb.Enter)
	p.see("For repairs")
	tabTo("[name=note]")
	p.press("Painting" + kb.Enter)
	p.see("Blocked: 2–4 Mar.")
	d.WantFree(loft, 0, "10001")
}

func TestACellHasRoomForEveryRestrictionAtOnce(t *testing.T) {
	d, p, attic, _ := atCalendar(t)
	for _, room := range []string{attic, d.Room(d.Get("/v1/properties").Items(1)[0].ID(), apitest.Body{"name": "Dorm", "units": 12})} {
		d.OK("PATCH /v1/rooms/"+room+"/nights", apitest.Body{
			"from": apitest.Day(1), "to": apitest.Day(3), "min_stay": 10, "max_stay": 14, "closed_to_arrival": true, "closed_to_departure": true,
		})
	}
	p.open(d.Base + "/calendar")
	fitting := p.await(`[...document.querySelectorAll("#calendar a:has(.limits)")].filter((cell) => {
		const outer = cell.getBoundingClientRect(), inner = cell.firstElementChild.getBoundingClientRect();
		return inner.left >= outer.left && inner.right <= outer.right && inner.top >= outer.top && inner.bottom <= outer.bottom;
	}).length + "."`)
	if fitting != "4." {
		t.Errorf("%s of 4 cells have room for what they show", fitting)
	}
}
