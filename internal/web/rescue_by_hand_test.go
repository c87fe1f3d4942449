package web_test

import (
	"strings"
	"testing"
	"time"

	"nightbook/internal/account"
	"nightbook/internal/testkit/apitest"
	"nightbook/internal/testkit/webtest"
)

// burstPipe is Meera's stay from tonight, for which her host has opened a case.
type burstPipe struct {
	home

	stay, path string
}

func newBurstPipe(t *testing.T) burstPipe {
	p := burstPipe{home: newHome(t)}
	p.OK("PATCH /v1/properties/"+p.property, body{"phone": "0135 000 0000"})
	p.Room(p.property, body{"name": "Loft"})
	p.stay = "/stays/" + p.Create("/v1/bookings", apitest.Dates(0, 3, body{"room": p.room, "guest": body{"name": "Meera"}})).ID()
	p.host.Open(p.stay).Press("Find them another room", "reason", "Burst <b>pipe</b>")
	p.path = "/rescues/" + p.Cases(1)[0].ID()
	return p
}

func (p burstPipe) guestLink() string { return p.host.Find(`[id^=message-] input`).AttrOr("value", "") }

func wantNoDoubleBooking(b *webtest.Browser) *webtest.Browser {
	b.Find(`a[href="/rescues"], .legend`).Remove()
	return b.WantNot("ouble booking", "twice", "more guests")
}

func TestACaseByHandIsNeverCalledADoubleBooking(t *testing.T) {
	p := newBurstPipe(t)
	wantNoDoubleBooking(p.host.Want("Burst <b>pipe</b>", "Offer Meera another room", "Attic is blocked for"))
	for _, page := range []string{p.stay, "/today", "/properties/" + p.property + "/calendar"} {
		wantNoDoubleBooking(p.host.Open(page).Want("A guest needs another room")).WantNot("Find them another room")
	}
	p.host.Open("/rescues").Want("Opened by hand")

	wantNoDoubleBooking(p.host.Open(p.path).Press("Offer Loft")).Want("cannot give you the room that you booked")
	guest := webtest.New(t, p.Base).Open(p.guestLink())
	wantNoDoubleBooking(guest).Want("cannot give you the room", "Call Deodar House").WantNot("pipe")
	guest.Press("Yes, I will take this room").Want("Your room is confirmed")
	for _, page := range []string{p.stay, "/stays/" + p.Get("/v1/offers").Str("items.0.booking"), p.path} {
		wantNoDoubleBooking(p.host.Open(page))
	}
	p.WantFree(p.room, 0, "000")
	p.host.Press("The room can be sold again").WantNot("is blocked for")
	p.WantFree(p.room, 0, "111")
}

func TestWithdrawingACaseTellsTheGuestThatTheyCanStay(t *testing.T) {
	p := newBurstPipe(t)
	p.host.Press("Offer Loft")
	link := p.guestLink()
	p.host.Press("Withdraw the case").Want("The case was withdrawn")
	wantNoDoubleBooking(webtest.New(t, p.Base).Open(link)).Want("You can stay after all")
}

func TestAnUnreachableGuestIsNotToldThatTheirRoomIsTheirs(t *testing.T) {
	p := newBurstPipe(t)
	p.host.Press("Offer Loft")
	link := p.guestLink()
	p.host.Press("Record it").Want("The guest could not be reached", "Meera could not be reached")
	webtest.New(t, p.Base).Open(link).Want("no longer open")
	p.host.Open(p.stay).Want("may still come")
	p.host.Open(p.path).Press("Undo and reopen").Press("Record it", "outcome", "no_show").Want("Meera did not come")
}

func TestTheGuestsPageHasAnOutsidePlaceAndSupportsNumber(t *testing.T) {
	p := newBurstPipe(t)
	operator := webtest.SignIn(t, p.Daemon, account.Operator).Open("/rescues/settings")
	operator.Press("Save the number", "phone", "10000 33333").Want("country code")
	operator.Press("Save the number", "phone", "+911000033333")
	webtest.SignIn(t, p.Daemon, account.Support).Post("/rescues/settings/phone", nil).WantStatus(403)

	p.host.Press("Record how it ended", "sleeps", "Hotel <i>Pine</i>, Mall Road")
	link := p.guestLink()
	if _, message := chatLink(t, p.host, "Send on WhatsApp"); !strings.Contains(message, "Hotel <i>Pine</i>") || !strings.Contains(message, link) {
		t.Errorf("the message is %q", message)
	}
	apitest.NewClient(t, "", "").Get(link).Has("outside.0.place", "Mall Road").Has("help_phone", "33333")
	guest := webtest.New(t, p.Base)
	p.Wait(60 * time.Hour)
	guest.Open(link).Want("another place for you", "Hotel <i>Pine</i>, Mall Road", "Call support: +91").WantNot("pipe", "Call Deodar")
	p.Wait(48 * time.Hour)
	guest.Open(link).Want("no longer works", "Call support")
}

func TestOnlyRoomsSideBySideAreSaidToBeBookedTogether(t *testing.T) {
	h := newHome(t)
	stay := h.Book(h.room, 2, 6)
	h.OK("POST /v1/stays/"+stay+"/change-room", body{"room": h.Room(h.property, body{"name": "Loft"}), "from": apitest.Day(4)})
	h.Connect(h.room, "airbnb").Sell(apitest.Reserved(2, 3, "HMAAAA1111"))
	path := "/rescues/" + h.Cases(1)[0].ID()
	h.host.Open(path).WantNot("Booked together")
	h.Create("/v1/bookings/"+stay+"/rooms", body{"room": h.Room(h.property, body{"name": "Barn"})})
	h.host.Open(path).Want("Booked together")
}
