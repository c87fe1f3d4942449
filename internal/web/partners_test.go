package web_test

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"nightbook/internal/account"
	"nightbook/internal/testkit/apitest"
	"nightbook/internal/testkit/channextest"
	"nightbook/internal/testkit/webtest"
)

// copyable returns the nth text that the page offers for copying.
func copyable(b *webtest.Browser, n int) string {
	return b.Find(".copyable input").Eq(n).AttrOr("value", "")
}

func TestAPartner(t *testing.T) {
	h, receiver := newHome(t), apitest.NewReceiver(t)
	b := h.host.Open(h.grid()).Follow("Connect a partner").Press("Connect", "name", markup, "callback_url", "nowhere").Want("whole address").
		Press("Connect", "callback_url", receiver.URL).Want("Keys for "+markup, "shown only once")
	api, token := copyable(b, 0), copyable(b, 1)
	receiver.Trust(copyable(b, 2))
	h.As(token).OK("GET "+api, nil)
	page := b.Follow("I have copied it").Want("on their way").URL.Path
	if html, _ := b.Html(); b.Find("#planted").Length() > 0 || strings.Contains(html, token) || strings.Contains(html, receiver.URL) {
		t.Error("the page shows a credential, or a name as markup")
	}

	b.Press("Save", "rules.markup_percent", "NaN").Want("Type a number").Press("Save", "rules.markup_percent", "900").Want("between -90 and 500")
	b.Press("Save", "rules.markup_percent", "12.5", "aside."+h.room, "1").WantField("rules.markup_percent", "12.5").WantField("aside."+h.room, "1")
	h.Pass(10*time.Second, 5*time.Second)
	b.Open(h.grid()).Want("Up to date; last sent").Open(page).Follow("What it is offered").Want("₹4,725", "1 room")

	receiver.Fail(http.StatusGone)
	b.Open(page).Press("Send everything again")
	h.Pass(10*time.Second, 5*time.Second)
	b.Open(page).Want("Sending is paused", "its callback is gone").Press("Resume sending").WantNot("Sending is paused")
	b.Press("Stop sending").Want("Nothing is sent to it").Press("Send to this address", "callback_url", receiver.URL).WantNot("Nothing is sent to it")
	b.Follow("Make new keys").Want("cannot be undone").Press("Make new keys")
	h.As(token).Do("GET "+api, nil).Want(401)
	h.As(copyable(b, 1)).OK("GET "+api, nil)
}

func TestChannex(t *testing.T) {
	d, fake := apitest.StartWithChannex(t)
	h := home{Daemon: d, property: d.Property()}
	h.room = h.Room(h.property, body{"price": 420000})
	h.Connect(h.room, "airbnb")
	b := h.browser(t, account.Host).Open(h.grid()).Follow("Connect Channex").Press("Continue", "api_key", "wrong").Want("does not accept the API key")
	b.Press("Continue", "api_key", channextest.Key).Want("no property at Channex")

	fake.AddProperty(channextest.Property{Title: "Elsewhere"})
	remote := fake.AddProperty(channextest.Property{Title: markup})
	garden, loft := fake.AddRoomType(remote, markup, 1), fake.AddRoomType(remote, "Loft", 1)
	plan := fake.AddRatePlan(garden, channextest.RatePlan{Title: "Standard"})
	b.Press("Continue").Want("Elsewhere", markup).Press("Continue", "channex_property", remote).Want("Now match your rooms", markup)
	b.Press("Save").Want("Match at least one room")
	b.Press("Save", "room."+garden, h.room, "room."+loft, h.room).Want("matched only once")
	if b.Find("select[aria-invalid]").AttrOr("name", "") != "room."+loft || b.Find("#planted").Length() > 0 {
		t.Error("the mistake is not at its field, or a title became markup")
	}
	page := b.Press("Save", "room."+loft, "", "sites", "airbnb").Want("being sent to Channex", "Attic").URL.Path
	h.Get("/v1/connections").Items(1)[0].Is("channex.rooms.0.rate_plans.0", plan)
	fake.Revise(channextest.Booking{
		Property: remote, Channel: "BDC", Code: markup, Status: "new", Rooms: []channextest.Room{{RoomType: loft, Dates: apitest.Days(1, 2)}},
	})
	b.Press("Read now").Want("Read just now", "whose room is not closed here", markup).Follow("Match rooms").WantField("room."+garden, h.room).WantField("sites", "airbnb")
	b.Open(h.grid()).Want("Through Channex").WantNot("Connect Channex")
	b.Open(page).Press("Check and save the key", "api_key", "wrong").Want("does not accept").Press("Check and save the key", "api_key", channextest.Key).Want("Saved")
	b.Follow("Disconnect").Press("Disconnect").Want("Channex is disconnected")
}

func TestBookingApps(t *testing.T) {
	h, receiver := newHome(t), apitest.NewReceiver(t)
	h.host.Open("/subscriptions").WantStatus(http.StatusForbidden)
	b := h.browser(t, account.Operator).Open(h.grid()).Follow("Booking apps").Press("Start sending", "app", "Hill app", "callback_url", receiver.URL)
	first := copyable(b, 0)
	b.Follow("I have copied it").Press("Send everything again", "callback_url", "nowhere").Want("whole address").Press("Make a new secret")
	if second := copyable(b, 0); second == first || second == "" {
		t.Errorf("the secret went from %q to %q", first, second)
	}
	receiver.Trust(copyable(b, 0))
	h.PushDue()
	b.Follow("I have copied it").Want("Working").Press("Disconnect")
	h.Get("/v1/subscriptions").Items(0)
}
