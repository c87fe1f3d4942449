package web_test

import (
	"strings"
	"testing"

	"nightbook/internal/testkit/apitest"
)

func TestAStayShowsTheEndOfAPhoneAndItsNightWhyTwoFeedsAreOneGuest(t *testing.T) {
	h := newHome(t)
	guest := apitest.Reserved(5, 8, "HMAAAA1111")
	withDigits := strings.Replace(string(guest), "\r\nEND:", `\nPhone Number (Last 4 Digits): 5670`+"\r\nEND:", 1)
	stay := h.Connect(h.room, "airbnb", apitest.Event(withDigits)).Stays(1)[0].ID()
	h.host.Open("/stays/" + stay).Want("Ends in 5670")
	h.Get("/v1/stays?q=5670").Items(1)

	night := "/rooms/" + h.room + "/nights/" + day(5)
	h.host.Open(night).WantNot("same reservation code")
	h.Connect(h.room, "airbnb", guest)
	h.host.Open(night).Want("under the same reservation code, so we count one guest")
}
