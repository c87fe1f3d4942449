package chromium

import (
	"net/http"
	"testing"

	"nightbook/internal/testkit/apitest"
)

func TestFirstRunToASyncedCalendar(t *testing.T) {
	d := apitest.Start(t)
	airbnb := apitest.NewSite(t, "airbnb", apitest.Reserved(2, 4, "HMAAAAAAAA"))
	setup, err := d.App.SetupLink(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	p := newPhone(t)
	p.open(setup.URL)
	p.fill("Your name", "Asha")
	p.fill("Email", "asha@example.com")
	p.fill("assword", "tea on the roof\r")

	p.see("Add a property")
	p.fill("Name", "Deodar House\r")
	p.see("Now add its first room")
	p.fill("Name", "Attic")
	p.fill("Price a night", "4,200\r")
	p.see("₹4,200")

	p.tap("Connect a site")
	p.see("No site is connected")
	p.tap("Connect a site")
	p.tap("Airbnb")
	p.tap("Continue")
	p.await(`document.querySelector("[name=import_url]")?.focus() ?? document.activeElement.name === "import_url"`)
	p.press(airbnb.URL + "\r")
	p.see("3 Mar")
	p.tap("Connect Airbnb")

	// The site reads our link, and the open page says so.
	ours := p.await(`document.querySelector(".copyable input")?.value`)
	if res, err := http.Get(ours); err != nil || res.StatusCode != http.StatusOK {
		t.Fatal(res, err)
	}
	p.see("Airbnb has fetched our calendar.")

	d.PollDue()
	p.tap("Calendar")
	p.await(named("Airbnb guest, Booked on Airbnb, Attic, Wed 3 Mar to Fri 5 Mar"))
}
