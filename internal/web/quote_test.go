package web_test

import (
	"net/http"
	"testing"

	"nightbook/internal/account"
	"nightbook/internal/testkit/apitest"
	"nightbook/internal/testkit/webtest"
)

// newTaxedHome has GST, and its Attic is ₹4,200 a night for two and ₹500 for each further guest.
func newTaxedHome(t *testing.T) home {
	h := newHome(t)
	h.host.Open("/properties/" + h.property).Follow("Taxes and discounts").Want("Only a host who is registered").Press("add GST")
	h.host.Open("/rooms/"+h.room).Press("Save", "sleeps", "4", "included_guests", "2", "extra_guest_price", "500").Want("₹500 for an extra guest")
	return h
}

func TestTheBookingFormBooksOnlyAtTheTotalThatItShowed(t *testing.T) {
	h := newTaxedHome(t)
	b := h.host.Open("/find").Press("Search", "check_in", day(1), "check_out", day(3), "guests", "3").Want("₹9,870")
	b.Follow("Attic").WantField("guest.party", "3").Want("2 nights ₹8,400", "1 extra guest ₹1,000", "GST 5% ₹470", "Total ₹9,870")
	b.Press("Show the total", "guest.party", "2", "guest.name", "Asha").WantStatus(http.StatusOK).Want("Total ₹8,820")
	b.Press("Confirm booking", "check_out", day(2)).Want("Nothing is saved yet", "Total ₹4,410").WantField("guest.name", "Asha")
	h.OK("PATCH /v1/rooms/"+h.room, body{"price": 500000})
	b.Press("Confirm booking").Want("the total would be ₹5,250")
	b.Press("Confirm booking", "check_out", day(1)).WantNot("₹5,250")
	b.Press("Confirm booking", "check_out", day(2)).Want("the total would be ₹5,250")
	h.Get("/v1/stays").Items(0)
	b.Press("Confirm booking").Want("Booked.", "GST 5% ₹250", "₹5,250")

	b.Open("/book").Want("Total ₹5,250").Press("Confirm booking", "check_out", day(2)).Want("is not free", "Total ₹10,500")
	b.Press("Confirm booking", "check_out", day(1), "total", "4,200").Want("Booked.", "₹4,200")
}

func TestAChangeShowsItsNewTotalFirst(t *testing.T) {
	h := newTaxedHome(t)
	suite, id := h.Room(h.property, body{"name": "Suite", "price": 800000, "sleeps": 4}), h.Book(h.room, 1, 2)
	b, stay := h.host.Open("/stays/"+id), func() apitest.Reply { return h.Get("/v1/stays/" + id) }

	b.Press("Save", "guest.party", "3").Want("1 extra guest ₹500", "The new total, ₹4,935", "The same as before, ₹4,410")
	stay().Is("guest.party", "")
	b.Press("Save").Want("Total changed from ₹4,410 to ₹4,935")

	b.Press("Change the stay", "room", suite).Want("GST 18% ₹1,440", "The new total, ₹9,440")
	stay().Is("room", h.room)
	b.Press("Change the stay", "price", "keep")
	stay().Is("room", suite).Is("total", 493500).Is("lines.0.kind", "nights")

	b.Press("Change the stay", "check_out", day(3)).Press("Change the stay", "price", "keep")
	stay().Is("check_out", day(3)).Is("total", 493500)

	b.Press("Change the stay", "room", h.room).WantField("price", "keep").Press("Change the stay", "total", "lots").Want("Type an amount")
	b.Press("Change the stay", "total", "9,000")
	stay().Is("room", h.room).Is("total", 900000)
	b.Press("Use the list price, ₹9,870").WantNot("Use the list price")
	stay().Is("total", 987000)
}

func TestASitesStayTakesATotalButNeverTheListPrice(t *testing.T) {
	h := newHome(t)
	loft := h.Room(h.property, body{"name": "Loft"})
	id := h.Connect(h.room, "airbnb", apitest.Reserved(1, 3, "HMAAAAAAAA")).Stays(1)[0].ID()
	b := h.host.Open("/stays/"+id).Want("Enter the total").WantNot("list price").Press("Agree this total", "total", "7,000").Want("Total set to ₹7,000")
	b.Press("Change the stay", "room", loft)
	h.Get("/v1/stays/"+id).Is("room", loft).Is("total", 700000)
	b.Press("Remove the total").Want("Enter the total")
}

func TestTaxesAndDiscountsAreEditedInRows(t *testing.T) {
	h := newTaxedHome(t)
	page := "/properties/" + h.property + "/taxes"
	b := h.host.Open(page).WantNot("add GST").WantField("taxes[0].up_to", "7,500").WantField("taxes[1].percent", "18")
	other := webtest.SignIn(t, h.Daemon, account.Host, h.property).Open(page)

	b.Press("Save taxes", "taxes[2].name", "Cess").Want("Fill this in")
	b.Press("Save taxes", "taxes[0].name", "", "taxes[0].percent", "", "taxes[2].percent", "1.255")
	if b.Find(`[aria-invalid]`).AttrOr("name", "") != "taxes[2].percent" {
		t.Errorf("the wrong row is marked: %s", b.Words())
	}
	b.Press("Save taxes", "taxes[0].name", "GST", "taxes[0].percent", "5", "taxes[2].percent", "1.25%").Want("Saved")
	other.Press("Save taxes", "taxes[1].percent", "12")
	b.Press("Save discounts", "stay_discounts[0].nights", "7", "stay_discounts[0].percent", "10")
	h.Get("/v1/properties/"+h.property).Is("taxes.1.percent", 12).Is("taxes.2.percent", 1.25).Is("stay_discounts.0.nights", 7)

	b.Open("/book").Press("Show the total", "check_out", day(7)).Want("10% off for a longer stay -₹2,940", "Cess 1.25%")
	b.Press("हिन्दी").Open(page).Want("टैक्स और छूट")
	webtest.SignIn(t, h.Daemon, account.Support).Open(page).WantStatus(http.StatusForbidden)
}

func TestGSTIsNotOfferedTwiceHoweverItIsSpelt(t *testing.T) {
	h := newHome(t)
	for _, name := range []string{"G.S.T.", "जीएसटी"} {
		h.OK("PATCH /v1/properties/"+h.property, body{"taxes": []body{{"name": name, "percent": 5}}})
		h.host.Open("/properties/" + h.property).Follow("Taxes and discounts").WantNot("add GST")
	}
}
