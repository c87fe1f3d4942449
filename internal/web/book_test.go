package web_test

import (
	"net/http"
	"sync"
	"testing"

	"nightbook/internal/testkit/apitest"
)

func TestDoubleTapBooksOnce(t *testing.T) {
	h := newHome(t)
	h.OK("PATCH /v1/rooms/"+h.room, body{"units": 5}) // So that only the key can stop a second booking.
	h.host.Open("/properties/" + h.property + "/book?room=" + h.room + "&check_in=" + day(1) + "&check_out=" + day(3)).Want("2 nights · ₹8,400")
	_, action, values := h.host.Form("Confirm booking", "guest.name", "Asha", "guest.party", "२")
	ends := make([]string, 3)
	var taps sync.WaitGroup
	for i := range ends {
		taps.Go(func() {
			if res, err := h.host.Client.PostForm(h.Base+action, values); err == nil {
				ends[i] = res.Request.URL.Path
			}
		})
	}
	taps.Wait()
	stay := h.Get("/v1/stays").Items(1)[0]
	for _, end := range ends {
		if end != "/stays/"+stay.ID() {
			t.Errorf("a tap ended at %q", end)
		}
	}
	h.WantFree(h.room, 0, "5445")
}

func TestRefusedBookingKeepsWhatWasTypedAndOffersAWayRound(t *testing.T) {
	h := newHome(t)
	h.Book(h.room, 1, 2)
	h.OK("PATCH /v1/rooms/"+h.room+"/nights", body{"from": day(5), "to": day(6), "min_stay": 3})
	site := h.Connect(h.room, "booking", apitest.Closed(10, 12))

	b := h.host.Open("/book")
	b.Press("Confirm booking", "guest.name", "Asha", "guest.party", "two").WantStatus(http.StatusUnprocessableEntity).
		Want("Type a whole number").WantField("guest.party", "two").WantField("guest.name", "Asha")
	b.Press("Confirm booking", "guest.party", "2", "check_in", day(1), "check_out", day(3)).Want("Attic is not free on 2 Mar.").WantField("guest.name", "Asha")
	b.Press("Confirm booking", "check_in", day(5), "check_out", day(6)).Want("A stay that begins on Sat 6 Mar must be at least 3 nights.")
	b.Press("Confirm booking", "ignore_restrictions", "true").Want("Booked.", "Asha", "₹4,200")

	b.Open("/book").Press("हिन्दी").Press("बुकिंग पक्की करें", "check_in", day(10), "check_out", day(12)).Want("Attic इन रातों में खाली नहीं है: 11–12 मार्च।")
	b.Press("बुकिंग पक्की करें", "same_guest", site.Stays(1)[0].ID()).Want("बुकिंग हो गई।")
	h.Cases(0)
}

func TestHoldBecomesABookingThatCanBeMovedAndCancelled(t *testing.T) {
	h := newHome(t)
	other := h.Room(h.property, body{"name": "Loft"})
	b := h.host.Open("/book").Press("Confirm booking", "guest.name", "Asha", "hold", "true").Want("held until 1:10 pm")
	b.Press("Confirm booking").Want("Confirmed", "Asha")
	b.Press("Save", "guest.phone", "+91 00000 12345").Want("+91 00000 12345")
	b.Press("Change the stay", "room", other, "check_out", day(0)).Want("Check-out must be after check-in.").WantField("room", other)
	b.Press("Change the stay", "check_out", day(2)).Press("Change the stay").Want("Loft", "Moved here from Attic", "Dates changed from Mon 1 Mar to Tue 2 Mar")
	h.WantFree(other, 0, "001")
	b.Press("Yes, cancel it").Want("Cancelled")
	h.WantFree(other, 0, "111")
}

func TestPricesNameTheSitesThatWillNotGetThem(t *testing.T) {
	h := newHome(t)
	h.Connect(h.room, "airbnb")
	b := h.host.Open("/properties/" + h.property + "/prices").Want("Airbnb will not receive prices")
	b.Press("Save", "from", day(0), "last", day(13), "price", "42,50").Want("Type an amount")
	b.Press("Save", "price", "₹ 5,000.50", "weekdays", "5", "weekdays", "6").Want("Changed 4 nights.", "Change it on Airbnb yourself")
	nights := h.Get("/v1/rooms/" + h.room + "/nights?from=" + day(3) + "&to=" + day(5)).Items(2)
	if nights[0].Str("price") != "420000" || nights[1].Str("price") != "500050" {
		t.Errorf("Thursday and Friday are %v", nights)
	}
}
