package web_test

import (
	"net/http"
	"testing"
	"time"

	"nightbook/internal/testkit/apitest"
)

func TestAnAdvanceIsTakenWithTheBookingOrNeitherIs(t *testing.T) {
	h := newHome(t)
	b := h.host.Open("/book")
	b.Press("Confirm booking", "guest.name", "Asha", "amount", "-5").Want("without a minus sign")
	b.Press("Confirm booking", "amount", "15,000").Want("₹15,000 is more than the ₹4,200 that is owed").WantField("guest.name", "Asha")
	h.Get("/v1/stays").Items(0)
	b.Press("Confirm booking", "amount", "1,500").Want("Booked.", "₹2,700 to pay", "₹1,500 · UPI", "recorded by The host")
	stay := b.URL.Path
	b.Open("/today").Want("₹2,700 to pay")
	h.Wait(20 * time.Hour)
	b.Open("/today").Want("Leaving D Asha", "₹2,700 to pay")

	_, action, twice := b.Open(stay).Form("Record the payment", "method", "cash", "reference", "<b>Desk</b>")
	_, _, otherPhone := b.Open(stay).Form("Record the payment")
	b.Post(action, twice).Post(action, twice).Want("Paid in full", "₹2,700 · Cash · <b>Desk</b>")
	b.Post(action, otherPhone).Want("more than the ₹0 that is owed")
	h.Get("/v1" + stay + "/payments").Items(2)
	b.Press("Record the payment", "overpaid", "true").Want("₹2,700 to refund")
	b.Press("Record the refund", "amount", "9,000").WantStatus(http.StatusUnprocessableEntity).Want("more than has been paid")
	b.Press("Record the refund", "amount", "2,700").Want("Paid in full", "-₹2,700")
	b.Press("हिन्दी").Want("पूरा भुगतान हो चुका")
}

func TestARefundStaysOnTodayUntilItIsPaidOrKept(t *testing.T) {
	h := newHome(t)
	b := h.host.Open("/book").Press("Confirm booking", "guest.name", "Asha", "hold", "true", "amount", "1000")
	h.Wait(5 * 24 * time.Hour)
	b.Open("/today").Want("₹1,000 to refund Asha").WantNot("Nothing needs you").Follow("Record the refund")
	b.Press("Record the refund", "amount", "600").Want("₹400 to refund")
	b.Press("Set the fee", "fee", "400").Want("Cancellation fee₹400").WantNot("to refund")
	b.Open("/today").WantNot("to refund")
}

func TestAGuestWhoPaidTheSiteIsNotAskedAgainAtArrival(t *testing.T) {
	h := newHome(t)
	site := h.Connect(h.room, "airbnb", apitest.Reserved(0, 2, "HMAAAA1111"))
	stay := "/stays/" + site.Stays(1)[0].ID()
	b := h.host.Open("/today").WantNot("to pay", "Paid")
	h.OK("PATCH /v1"+stay, body{"total": 800000})
	b.Open(stay).Press("Keep these amounts", "commission", "1,200").Want("₹8,000 to pay", "you owe Airbnb the commission")
	h.OK("PATCH /v1"+stay, body{"commission": 100000}) // On another device.
	b.Press("Keep these amounts", "payout", "7,500").Want("more than the stay's total")
	b.Press("Keep these amounts", "payout", "7,000").Want("Paid to the site", "Commission₹1,000")
	site.Sell(apitest.Reserved(0, 3, "HMAAAA1111"))
	b.Open("/today").Want("Paid to the site").WantNot("to pay")
	b.Open(stay).Press("Record the payment", "amount", "7,000", "method", "site").Want("Payment recorded", "Paid₹8,000")
}

func TestCancellingShowsTheFeeAndRefundFirstAndThenOffersTheRefund(t *testing.T) {
	h := newHome(t)
	b := h.host.Open("/properties/"+h.property).Follow("Cancellation terms").Press("Use these terms", "preset", "moderate").WantField("preset", "moderate")
	stay := "/stays/" + h.Book(h.room, 8, 10)
	h.Create("/v1"+stay+"/payments", body{"amount": 500000, "method": "upi"})
	b.Open(stay).Want("Free to cancel until the end of Mon 1 Mar. From Tue 2 Mar, cancelling costs 50% of the total, ₹4,200. From Mon 8 Mar")
	h.Wait(24 * time.Hour)
	b.Open(stay).Want("Until the end of Sun 7 Mar, cancelling costs 50%", "Fee ₹4,200, refund ₹800", "No fee, refund ₹5,000")
	b.Press("Yes, cancel it", "fee", "5,000", "reason", "Snow").Want("terms allow today")
	b.Press("Yes, cancel it", "fee", "1,000").Want("Cancelled byThe guest", "Snow", "₹4,000 to refund")
	b.Press("Record the refund").Want("Refund recorded").WantNot("to refund")

	other := "/stays/" + h.Book(h.room, 3, 4)
	b.Open(other).Press("Yes, cancel it", "by", "host").Want("Cancelled byThe host").WantNot("to pay")
}

func TestAHostsOwnStepsAreRefusedAtTheRowThatContradicts(t *testing.T) {
	h := newHome(t)
	b := h.host.Open("/properties/"+h.property+"/cancellation").Press("Use these terms", "preset", "moderate")
	b.Press("Save these steps", "cancellation[1].within_days", "", "cancellation[1].fee_percent", "",
		"cancellation[2].within_days", "0", "cancellation[2].fee_percent", "20").Want("cannot fall")
	if at := b.Find("[aria-invalid]").AttrOr("name", ""); at != "cancellation[2].fee_percent" {
		t.Errorf("the mistake is shown at %q", at)
	}
	b.Press("Save these steps", "cancellation[2].fee_percent", "80").Want("From 7 days before arrival, 50%. From the day of arrival, 80%.")
	b.Press("Save these steps", "cancellation[0].within_days", "").Want("Fill this in")
	b.Press("Use these terms", "preset", "none")
	h.Get("/v1/properties/"+h.property).Is("cancellation", "")
}

func TestNobodyIsSaidToOweUntilTheHostRecordsPayments(t *testing.T) {
	h := newHome(t)
	month := "/properties/" + h.property + "/month"
	early, late := "/stays/"+h.Book(h.room, 0, 1), "/stays/"+h.Book(h.room, 3, 4)
	b := h.host.Open("/today").WantNot("to pay")
	b.Open(early).Want("₹4,200").WantNot("to pay")
	b.Open(late+"/confirmation").Want("Total: ₹4,200").WantNot("Paid:", "Balance:")
	b.Open(month).Want("Guests owe you₹0", "2 stays with no payment recorded")

	h.Wait(3 * 24 * time.Hour)
	h.Create("/v1/stays/"+h.Book(h.room, 9, 10)+"/payments", body{"amount": 400000, "method": "upi"})
	b.Open("/today").Want("₹4,200 to pay")
	b.Open(early).WantNot("to pay")
	b.Open(month).Want("Guests owe you₹4,400", "1 stay with no payment recorded")

	// An app's guest has paid it, and nothing says that the site's pays at the house.
	h.As(h.Create("/v1/tokens", body{"role": "seller", "name": "Shop"}).Str("token")).Book(h.room, 12, 13)
	h.OK("PATCH /v1/stays/"+h.Connect(h.room, "airbnb", apitest.Reserved(14, 15, "HMAAAA1111")).Stays(1)[0].ID(), body{"total": 500000})
	b.Open(month).Want("Guests owe you₹4,400", "2 stays with no payment recorded")
}
