package app_test

import (
	"net/http"
	"strings"
	"testing"

	"nightbook/internal/account"
	"nightbook/internal/testkit/apitest"
	"nightbook/master"
	"nightbook/master/refusal"
)

var unreadableEvent = apitest.Event(strings.Replace(string(closed(8, 9)), "DATE:2027", "DATE:x", 1))

func TestASaleThatIsWaitingIsNotLostByDisconnecting(t *testing.T) {
	d := apitest.Start(t)
	property := d.Property()
	selling := func() (string, *apitest.Site) {
		room := d.Room(property)
		site := d.Connect(room, "airbnb")
		site.Show(reserved(2, 4, "HMAAAA1111"))
		return room, site
	}
	room, site := selling()
	d.OK("DELETE "+site.Path+"?stays=keep", nil).Is("unchecked", "")
	d.WantFree(room, 1, "1001")

	room, site = selling()
	d.Do("DELETE "+site.Path, nil).Want(409).Has("type", "has-stays")
	d.WantFree(room, 1, "1001")

	room, site = selling()
	d.Do("PATCH "+site.Path, body{"import_url": ""}).Want(409).Has("type", "has-stays")
	d.WantFree(room, 1, "1001")

	room, site = selling()
	d.Do("DELETE "+site.Path+"?stays=cancel", nil).Want(409).Has("detail", "just closed more nights")
	d.WantFree(room, 1, "1001")
	d.OK("DELETE "+site.Path+"?stays=cancel", nil)
	d.WantFree(room, 1, "1111")
	d.Get("/v1/alerts").Items(0)
}

func TestALastLookThatFailsIsReported(t *testing.T) {
	d := apitest.Start(t)
	room := d.Room(d.Property())
	dead, partial := d.Connect(room, "airbnb"), d.Connect(room, "booking")
	dead.Answer(http.StatusNotFound, "")
	d.OK("DELETE "+dead.Path, nil).Is("unchecked", `["airbnb"]`)
	d.Get("/v1/alerts").Items(1)[0].Is("kind", "left_unread").Has("message", "HTTP 404")
	partial.Show(unreadableEvent)
	d.OK("PATCH "+partial.Path, body{"import_url": ""}).Is("unchecked", `["booking"]`).Is("status", "publish_only")
	d.Get("/v1/alerts").Items(2)[0].Is("kind", "left_unread").Has("message", "some of its entries")
}

func TestNightsThatADepartingSiteNeverHeardOfLeaveAnAlert(t *testing.T) {
	d := apitest.Start(t)
	room := d.Room(d.Property())
	site, diary := d.Connect(room, "airbnb", reserved(20, 22, "HMAAAA1111")), d.Connect(room, "google")
	manual := d.Create("/v1/connections", body{"kind": "manual", "room": room, "site": "makemytrip"}).ID()
	d.Book(room, 2, 4)
	site.WantFeed(2, 4)
	d.Book(room, 6, 7)
	d.Create("/v1/rooms/"+room+"/holds", dates(9, 10))
	d.OK("DELETE "+diary.Path, nil)
	d.OK("DELETE "+site.Path+"?stays=keep", nil)
	d.OK("DELETE /v1/connections/"+manual, nil)
	alerts := d.Get("/v1/alerts").Items(2)
	alerts[0].Is("kind", "left_unheard").Has("message", "MakeMyTrip").Has("nights", day(2)).Has("nights", day(20))
	alerts[1].Is("kind", "left_unheard").Has("message", "Airbnb").Is("nights", `[{"from":"`+day(6)+`","to":"`+day(7)+`"}]`)
}

func TestASaleThatIsWaitingChangesTheChecklistOfAHostWhoLeaves(t *testing.T) {
	d := apitest.Start(t)
	property := d.Property()
	room := d.Room(property)
	d.Connect(room, "booking")
	site := d.Connect(room, "airbnb")
	var accountID master.AccountID
	if err := accountID.UnmarshalText([]byte(d.Get("/v1/properties/" + property).Str("account"))); err != nil {
		t.Fatal(err)
	}
	if err := d.App.SetLeaving(t.Context(), account.Admin, accountID, true); err != nil {
		t.Fatal(err)
	}
	seen, err := d.App.Checklist(t.Context(), account.Admin, accountID)
	if err != nil {
		t.Fatal(err)
	}
	site.Show(reserved(2, 4, "HMAAAA1111"))
	if err := d.App.Leave(t.Context(), account.Admin, accountID, seen.Fingerprint()); refusal.CodeOf(err) != refusal.Conflict {
		t.Errorf("leaving gave %v, want a conflict", err)
	}
	d.WantFree(room, 1, "1001")
}
