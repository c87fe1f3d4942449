package web_test

import (
	"encoding/base64"
	"net/http"
	"net/url"
	"testing"
)

func TestAnEditOnAnOlderViewKeepsWhatWasChangedSince(t *testing.T) {
	h := newHome(t)
	other, stay := h.Room(h.property, body{"name": "Loft"}), h.Book(h.room, 1, 3)
	path := "/v1/stays/" + stay

	b := h.host.Open("/stays/" + stay)
	h.OK("PATCH "+path, body{"check_out": day(5)})
	b.Press("Change the stay", "room", other).Press("Change the stay", "price", "keep")
	h.Get(path).Is("room", other).Is("check_out", day(5))
	b.Want("Moved here from Attic · Loft", "Dates changed from Tue 2 Mar to Thu 4 Mar")

	h.OK("PATCH "+path, body{"guest": body{"name": "Asha", "phone": "90000 11111"}})
	b.Press("Save", "note", "Late\r\narrival")
	h.Get(path).Is("guest.phone", "90000 11111").Is("note", "Late\narrival")

	b.Open("/rooms/" + h.room)
	h.OK("PATCH /v1/rooms/"+h.room, body{"price": 500000, "features": []string{"view"}})
	b.Press("Save", "sleeps", "3")
	h.Get("/v1/rooms/"+h.room).Is("price", 500000).Is("features.0", "view").Is("sleeps", 3)

	b.Open("/properties/" + h.property)
	h.OK("PATCH /v1/properties/"+h.property, body{"refuse_unchecked": true, "phone": "90000 22222"})
	b.Press("Save", "town", "Landour")
	h.Get("/v1/properties/"+h.property).Is("refuse_unchecked", true).Is("phone", "90000 22222").Is("town", "Landour")
}

func TestTwoEditsOfOneFieldAreShownToTheSecondSender(t *testing.T) {
	h := newHome(t)
	stay := h.Book(h.room, 1, 3)
	b := h.host.Open("/stays/" + stay)
	h.OK("PATCH /v1/stays/"+stay, body{"check_out": day(6)})
	b.Press("Change the stay", "check_out", day(4)).WantStatus(http.StatusUnprocessableEntity).
		Want("somebody changed this to: Sun 7 Mar").WantField("check_out", day(4))
	h.Get("/v1/stays/"+stay).Is("check_out", day(6))
	b.Press("Change the stay").Want("The new total, ₹12,600").Press("Change the stay")
	h.Get("/v1/stays/"+stay).Is("check_out", day(4))
}

func TestAnEditThatWaitedForItsSenderToSignInIsStillFromTheOlderView(t *testing.T) {
	h := newHome(t)
	stay := h.Book(h.room, 1, 3)
	_, action, typed := h.host.Open("/stays/"+stay).Form("Save", "note", "Late")
	h.OK("PATCH /v1/stays/"+stay, body{"guest": body{"name": "Asha"}})
	h.host.Post(action, url.Values{"unsent": {base64.RawURLEncoding.EncodeToString([]byte(typed.Encode()))}}).Press("Save")
	h.Get("/v1/stays/"+stay).Is("guest.name", "Asha").Is("note", "Late")
}
