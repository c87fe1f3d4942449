package web_test

import (
	"strings"
	"testing"
)

func TestAGuestInTwoRoomsHasOneSetOfTermsAndOneFee(t *testing.T) {
	const terms = "Cancelling costs 50% of the total, ₹8,400"
	h := newHome(t)
	h.OK("PATCH /v1/properties/"+h.property, body{"cancellation": []body{{"within_days": 1, "fee_percent": 50}}})
	first, rest := h.bookInTwoRooms()
	h.Create("/v1"+first+"/payments", body{"amount": 100000, "method": "cash"})
	b := h.host.Open(rest).Want(terms, "₹15,800 to pay").WantNot("group", "Booked together")
	b.Open("/today").Want("₹15,800 to pay").WantNot("group")
	if text := b.Open(rest + "/confirmation").Find("#confirmation").Text(); strings.Count(text, "% of the total") != 1 || !strings.Contains(text, terms) {
		t.Errorf("the confirmation says %s", text)
	}

	b.Open(first).Want(terms).Press("Yes, cancel", "fee", "5,000")
	for _, page := range []string{first, rest} {
		b.Open(page).Want("₹16,800", "Cancellation fee₹5,000").WantNot("₹2,500", "Due in all", "group")
	}
	b.Press("Set the fee", "fee", "17,000").Want("more than")
	b.Press("Set the fee", "fee", "9,000").Want("Cancellation fee₹9,000", "₹8,000 to pay")
}

func TestAGuestWhoHasLeftEarlyHasNoCancellationTerms(t *testing.T) {
	h := newHome(t)
	h.OK("PATCH /v1/properties/"+h.property, body{"cancellation": []body{{"within_days": 1, "fee_percent": 50}}})
	first, _ := h.bookInTwoRooms()
	b := h.host.Open(first).Want("Cancelling costs").Press("Free the nights", "date", day(2)).WantNot("Cancelling costs")
	b.Open(first + "/confirmation").WantNot("Cancelling costs")
}
