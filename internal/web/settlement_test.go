package web_test

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"nightbook/internal/account"
	"nightbook/internal/testkit/backlog"
	"nightbook/internal/testkit/webtest"
)

// rehoused moves Meera, whose three nights cost ₹12,600, to the neighbour's Loft at ₹15,000.
func rehoused(t *testing.T) doubleBooking {
	d := soldTwice(t)
	d.support.Open(d.path).Follow("Move this guest instead").Press("Offer Loft").Press("The guest said yes")
	return d
}

func TestSettlingUp(t *testing.T) {
	d := rehoused(t)
	d.support.Want("The guest's money, passed on", "₹12,600", "Price difference", "₹2,400").Follow("Settle up").Want("Of one case", "₹15,000")
	d.host.Open("/rescues").Follow("Statement").Want("You →", "₹15,000", "to pay", "Meera", "Attic", "moved to Oak <i>View</i>", "Whoever receives it")

	b := d.neighbour.Open("/settlements").Want("→ you", "to receive", "Meera · Loft", "Sent by Deodar House", "0135 000 0000").WantNot("Attic")
	_, action, values := b.Form("Mark ₹15,000 as paid", "reference", "UPI <41>")
	b.Post(action, values).Want("Marked ₹15,000 as paid", "Nothing is owed")
	b.Post(action, values).Want("Nothing is owed")
	values.Set("once", "another device")
	b.Post(action, values).WantStatus(http.StatusUnprocessableEntity).Want("marked as paid already")
	d.host.Open(d.path).Want("Nothing is owed", "Marked ₹15,000 as paid (The host → Another host)")

	b.Open("/settlements").Follow("Payments").Want("UPI <41>").Press("It was not paid").Want("owed again", "Mark ₹15,000 as paid")
	b.Follow("Payments").Want("Taken back").WantNot("It was not paid").Follow("All lines").Want("Price difference")
	b.Open("/settlements").Press("हिन्दी").Want("मिलने हैं").WantNot(" the ", " to ")

	operator := webtest.SignIn(t, d.Daemon, account.Operator).Open("/settlements").Want("All hosts", "to pay", "to receive")
	operator.Open(operator.Find("#positions a").AttrOr("href", "")).Press("Mark ₹15,000 as paid").Want("Nothing is owed")
	webtest.SignIn(t, d.Daemon, account.Staff, d.property).Open("/settlements").WantStatus(http.StatusForbidden)
}

func TestALongStatementIsFoldedAndPaged(t *testing.T) {
	b := webtest.SignIn(t, backlog.Start(t, 7).Daemon, account.Support).Open("/settlements").Want("Each host's net", "Host 3")
	debt := b.Find(".debt").First()
	if shown := debt.Find("li").Length(); shown != 4 {
		t.Errorf("a long debt shows %d lines", shown)
	}
	next := b.Find("a[rel=next]").AttrOr("href", "")
	if all := b.Open(debt.Find("p a").AttrOr("href", "")).Find("#" + debt.AttrOr("id", "") + " li").Length(); all <= 4 {
		t.Errorf("its host's statement shows %d", all)
	}
	b.Open("/settlements" + next).Want("Mark ").WantNot("Each host's net")
}

func TestTheReceivingHostIsNotToldToCollect(t *testing.T) {
	d := rehoused(t)
	d.Wait(2 * 24 * time.Hour)
	for _, page := range []string{"/today", "/stays"} {
		if words := d.neighbour.Open(page).Want("Meera").Words(); strings.Count(words, "₹") > strings.Count(words, "₹15,000 to receive") {
			t.Errorf("%s names a sum to collect: %s", page, words)
		}
	}
	b := d.neighbour.Follow("Meera").Want("Collect nothing from them")
	if b.Find("#balance").Length() > 0 {
		t.Error("her stay has a balance")
	}
	b.Follow("See who pays whom").Want("→ you", "₹15,000")
}

func TestAnUnknownWorthAndASlippedZeroAreAskedAbout(t *testing.T) {
	d := soldTwice(t)
	d.offer()
	b := d.support.Press("The guest said yes").Want("cannot be split until").WantNot("this amount is right")
	b.Press("Split the price", "worth", "1,200").Want("missing zero").Press("Split the price", "worth", "12,000").WantNot("cannot be split until")
	b.Press("Record the cost", "amount", "8,000").Want("more than half")
	b.Press("Record the cost", "amount", "80,000").Want("extra zero").WantField("amount", "80,000")
	b.Press("Record the cost", "confirm_amount", "true").Want("₹83,000").WantNot("this amount is right")
}

func TestAnOutsidePlaceTakesAPriceAndNoRefund(t *testing.T) {
	d := soldTwice(t)
	b := d.support.Open(d.path).Follow("Move this guest instead")
	b.Press("Record how it ended", "sleeps", "Hotel Padmini", "amount", "14,000").Want("is not refunded")
	b.Press("Record how it ended", "amount", "", "price", "14,000").Want("Others (taxi, hotel, site)", "₹14,000", "₹1,400")
}

func TestAPaymentNamesItsGuestOrHotel(t *testing.T) {
	d := soldTwice(t)
	b := d.support.Open(d.path).Follow("Move this guest instead").Press("Record how it ended", "sleeps", "Hotel Padmini", "price", "14,000")
	b.Press("Record the cost", "kind", "goodwill", "amount", "500").Press("Record the cost", "kind", "transport", "amount", "300", "note", "Night taxi")
	b.Open("/settlements")
	for _, part := range []string{".debt h2", ".debt button"} {
		if words := b.Find(part).Text(); !strings.Contains(words, "→ Hotel Padmini") || !strings.Contains(words, "→ Meera") {
			t.Errorf("%s: %s", part, words)
		}
	}
	if hints := b.Find(".debt > .hint").Text(); !strings.Contains(hints, "Transport · Night taxi · Deodar House") {
		t.Errorf("a bill with no name is told by %q", hints)
	}
	if b.Find(".debt details[open]").Length() > 0 {
		t.Error("all hosts' lines are unfolded")
	}
	if b.Open(b.Find("#positions a.row").AttrOr("href", "")).Find(".debt details[open]").Length() != 3 {
		t.Error("one host's lines are folded")
	}
	b.Press("Mark ₹500 as paid").Follow("Payments").Want("→ Meera")
}

func TestAnUndoWarnsOfWhatWillBeOwedBack(t *testing.T) {
	d := rehoused(t)
	b := d.support.Press("Record the cost", "kind", "goodwill", "amount", "500")
	b.Follow("Settle up").Press("Mark ₹500 as paid").Open(d.path).WantNot("owed back")
	b.Follow("Settle up").Press("Mark ₹15,000 as paid").Open(d.path).Want("it will be owed back")
	if words := b.Find("#owed-back").Text(); !strings.Contains(words, "₹15,000") || strings.Contains(words, "₹500") {
		t.Errorf("the warning is %q", words)
	}
	b.Press("Undo and reopen").Press("Offer Loft").Press("The guest said yes").Want("Was it a mistake?").WantNot("owed back")
}

func TestADebtsNotesGoByAllItsLines(t *testing.T) {
	d := soldTwice(t)
	d.offer()
	d.support.Press("The guest said yes")
	enter := func(kind string) { d.OK("POST /v1"+d.path+"/ledger", body{"kind": kind, "amount": 10000}) }
	enter("refund")
	for range 4 {
		enter("goodwill")
	}
	d.support.Open("/settlements").Want("a room's whole price", "have it refund them")
}

func TestTheReceivingHostsMonthAndTodaySayWhatTheStatementOwesHer(t *testing.T) {
	d := rehoused(t)
	const owed = "Double bookings: ₹15,000 to receive"

	d.neighbour.Open("/properties/" + d.Get("/v1/rooms/"+d.spare).Str("property") + "/month").Want(owed)
	d.host.Open("/today").Want("Double bookings: ₹15,000 to pay")
	d.neighbour.Open("/today").Follow(owed).Press("Mark ₹15,000 as paid").Open("/today").WantNot("to receive")
}

func TestAGuestWhoAcceptsAnOfferIsNotSaidToHaveEnteredItsLines(t *testing.T) {
	d := soldTwice(t)
	d.support.Open(d.offer()).Press("Yes, I will take this room")
	for _, page := range []string{d.path, "/settlements"} {
		d.support.Open(page).Want("when the guest accepted the offer")
	}
}

func TestTheRefundOfAGuestWhoHasPaidNeedsItsAmount(t *testing.T) {
	d := soldTwice(t)
	meera := d.Get("/v1/stays?q=Meera").Items(1)[0].ID()
	d.Create("/v1/stays/"+meera+"/payments", body{"amount": 100000, "method": "upi"})
	b := d.host.Open(d.path).Press("Record how it ended", "stay", meera, "outcome", "refunded").Want("how much goes back")
	b.Press("Record how it ended", "amount", "1,000").Open("/settlements").Want("Meera", "₹1,000")
	b.Open("/stays/"+meera).Press("Correct a mistake", "amount", "100").Open("/settlements").Want("₹1,000").WantNot("₹900")
}
