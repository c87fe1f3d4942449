package web_test

import (
	"testing"
	"time"

	"nightbook/internal/testkit/apitest"
)

func TestAnotherCurrencysSignIsRefusedAtItsField(t *testing.T) {
	h := newHome(t)
	stay := "/stays/" + h.Book(h.room, 1, 2)
	for field, button := range map[string]string{"amount": "Record the payment", "total": "Agree this total"} {
		b := h.host.Open(stay).Press(button, field, "$100").Want("Type an amount in INR")
		if marked := b.Find("[aria-invalid]").AttrOr("name", ""); marked != field {
			t.Errorf("%q is marked, not %q", marked, field)
		}
	}
	h.Get("/v1"+stay).Is("balance", 420000)
}

// bookInTwoRooms books days 0 to 4, the last two nights in a Loft, and returns the pages of the two stays.
func (h home) bookInTwoRooms() (first, rest string) {
	first = "/stays/" + h.bookGuest(h.room, "Asha", 0, 4)
	loft := h.Room(h.property, body{"name": "Loft", "sleeps": 2})
	return first, "/stays/" + h.OK("POST /v1"+first+"/change-room", body{"room": loft, "from": day(2)}).ID()
}

func TestAGuestInTwoRoomsHasOneTotalAndOneSetOfDetails(t *testing.T) {
	h := newTaxedHome(t)
	first, rest := h.bookInTwoRooms()
	b := h.host.Open(rest).Want("4 nights ₹16,800", "Total ₹17,640").WantField("total", "17,640")
	b.Press("Save", "guest.name", "Asha Rawat").Want("Saved")
	b.Open(first).WantField("guest.name", "Asha Rawat")

	b.Press("Save", "guest.party", "3").Want("The new total, ₹19,740", "The same as before, ₹17,640", "beds for 2").Press("Save")
	h.Get("/v1"+rest).Is("guest.party", 3).Is("balance", 1974000)

	b.Open(rest).Press("Agree this total", "total", "10,000")
	h.Get("/v1"+first).Is("total", 500000).Is("balance", 1000000)
	b.Press("Agree this total", "total", "-1").Want("Must be between")
}

func TestNightsAfterAnEarlyDepartureAreNotBilledAsAccommodation(t *testing.T) {
	h := newHome(t)
	first, _ := h.bookInTwoRooms()
	b := h.host.Open(first).Want("moves to Loft").Press("Free the nights", "date", day(1)).WantNot("moves to Loft", "The total was for")
	b.Open(first + "/confirmation").Want("(1 night)").WantNot("Loft")
	b.Open(first+"/bill").Want("Accommodation: Attic", "not stayed: Attic", "not stayed: Loft").WantNot("Accommodation: Loft")
	h.Get("/v1"+first+"/bill").Is("lines.0.amount", 420000).Is("lines.0.check_out", day(1)).Is("lines.2.amount", 840000).Is("total", 1680000)

	h.Create("/v1"+first+"/payments", body{"amount": 500000, "method": "cash"})
	b.Open(first).Press("Agree this total", "total", "3,150").Want("₹1,850 to refund").WantNot("The total was for")
	b.Open(first+"/bill").Want("1 night", "To be refunded").WantNot("Loft", "not stayed", "2 nights", "-₹")
	b.Open("/properties/" + h.property + "/month").Want("₹3,150")
	b.Open(first).Press("Undo: the guest is staying").Want("The total is back to ₹16,800, from ₹3,150").WantNot("The total was for", "to refund")
	h.Get("/v1"+first+"/bill").Is("lines.1.amount", 840000).Is("total", 1680000)
}

func TestATotalForOtherNightsIsFlaggedUntilItIsAgreedAgain(t *testing.T) {
	const warning = "The total was for 3 nights, but the stay now has 6 nights"
	h := newHome(t)
	site := h.Connect(h.room, "airbnb", apitest.Reserved(5, 8, "HMAAAAAAAA"))
	stay := "/stays/" + site.Stays(1)[0].ID()
	b := h.host.Open(stay).Press("Agree this total", "total", "9,000").WantNot("The total was for")
	site.Sell(apitest.Reserved(5, 11, "HMAAAAAAAA"))
	b.Open(stay + "/bill").Want(warning)
	b.Open(stay).Want(warning).Press("Agree this total").WantNot(warning)
}

func TestATotalBetweenTwoSlabsIsFlaggedBeforeItIsBilled(t *testing.T) {
	warning := []string{"fits neither slab of GST", "18%", "₹6,779.66", "up to ₹23,625, or above ₹26,550"}
	h := newTaxedHome(t)
	b := h.host.Open("/book").Press("Show the total", "check_out", day(3), "total", "24,000").Want(warning...)
	stay := b.Press("Confirm booking").Want("Booked.").Want(warning...).URL.Path
	b.Open(stay + "/bill").Want(warning...)
	for _, fits := range []string{"23,625", "26,551"} {
		b.Open(stay).Press("Agree this total", "total", fits).WantNot(warning[0])
	}
}

func TestACancelledStaySaysWhetherItsPayoutCounts(t *testing.T) {
	h := newHome(t)
	site := h.Connect(h.room, "airbnb", apitest.Reserved(5, 8, "HMAAAAAAAA"), apitest.Reserved(10, 20, "HMBBBBBBBB"))
	stay, month := "/stays/"+site.Stays(2)[0].ID(), "/properties/"+h.property+"/month"
	h.OK("PATCH /v1"+stay, body{"payout": 850000, "commission": 123400})
	site.Show(apitest.Reserved(10, 20, "HMBBBBBBBB"))
	h.Pass(time.Hour, 20*time.Minute)
	b := h.host.Open(month).WantNot("₹1,234", "₹9,734")
	b.Open(stay).Want("counts neither its payout nor its commission").Press("Set the fee", "fee", "4,321").Want("but not its payout")
	if current := b.Open(month).Want("₹1,234", "₹4,321").Find(`a[href="/calendar"][aria-current]`); current.Length() == 0 {
		t.Error("the month is not under Calendar in the menu")
	}
}

func TestARefundNeedsNoPlaceAndIsNoMove(t *testing.T) {
	d := soldTwice(t)
	meera := d.Get("/v1/stays?q=Meera").Items(1)[0].ID()
	b := d.host.Open(d.path).Press("Record how it ended", "stay", meera, "clashing_nights_only", "true").Want("Fill this in")
	b.Press("Record how it ended", "outcome", "refunded").Want("Refunded Meera for 5 Mar").WantNot("Moved", "Where the guest sleeps")
	b.Open("/stays/" + meera).Want("took a refund for 5 Mar").WantNot("elsewhere")
	b.Open("/stays/" + meera + "/confirmation").Want("Not charged: 5 Mar").WantNot("another room")
	b.Open("/stays/"+meera+"/bill").Want("2 nights", "Not charged: 5 Mar", "₹8,400").WantNot("3 nights")
}

func TestAMovesPreviewWarnsOfTooFewBedsAndIsNoError(t *testing.T) {
	h := newTaxedHome(t)
	double := h.Room(h.property, body{"name": "Double", "price": 100000, "sleeps": 2})
	stay := h.Create("/v1/bookings", apitest.Dates(1, 2, body{"room": h.room, "guest": body{"party": 3}})).ID()
	b := h.host.Open("/stays/"+stay).Press("Change the stay", "room", double).Want("Nothing is saved yet", "beds for 2")
	if !b.Find("#problems").HasClass("info") {
		t.Error("a new total is shown as a mistake")
	}
	b.Press("Change the stay").Want("Saved", "beds for 2").WantNot("exception")
}

func TestTheBookingFormsFoldAwayTheEmail(t *testing.T) {
	h := newHome(t)
	h.Room(h.property, body{"name": "Loft"})
	for _, form := range []string{"/book", "/book-rooms"} {
		if h.host.Open("/properties/"+h.property+form).Find(`details:not([open]) [name="guest.email"]`).Length() != 1 {
			t.Errorf("%s does not fold it away", form)
		}
	}
}

func TestAPointBeforeThreeDigitsIsRefused(t *testing.T) {
	h := newHome(t)
	stay := "/stays/" + h.Book(h.room, 1, 2)
	h.host.Open(stay).Press("Record the payment", "amount", "1.500").Want("can be read in two ways")
	h.Get("/v1"+stay).Is("balance", 420000)
}
