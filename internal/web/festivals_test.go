package web_test

import (
	"testing"
	"time"

	"nightbook/internal/account"
	"nightbook/internal/testkit/apitest"
	"nightbook/internal/testkit/webtest"
)

func TestAHostPlansAFestivalAndFreesAStuckRoom(t *testing.T) {
	d := apitest.Start(t)
	property := d.Property()
	attic, garden := d.Room(property), d.Room(property, apitest.Body{"name": "Garden <b>"})
	d.Connect(attic, "airbnb", apitest.Reserved(20, 25, "HM1"))
	d.Connect(garden, "airbnb")
	booking := d.Connect(attic, "booking")
	page := "/properties/" + property + "/festivals"
	b := webtest.SignIn(t, d, account.Host, property).Open(page).Follow("Plan a festival").
		Press("Show the plan", "name", "Holi", "from", apitest.Day(12), "last", apitest.Day(10)).WantStatus(422).WantField("name", "Holi").
		Press("Show the plan", "last", apitest.Day(13), "sites", "airbnb").Want("Attic Only on Airbnb", "Garden <b> Only on Airbnb", "5 nights").
		Follow("Change dates or sites").WantField("last", apitest.Day(13)).Press("Show the plan")

	d.OK("PUT /v1/rooms/"+garden+"/allotments", apitest.Body{"from": apitest.Day(12), "to": apitest.Day(14), "connection": "direct"})
	b.Press("Turn on festival mode").Want("plan has changed", "Stays as you have allotted it").
		Press("Turn on festival mode").Want("Holi", "Booking.com has not read our calendar yet")

	d.Wait(7 * time.Hour)
	booking.WantFeed(12, 14, 20, 25)
	b.Open(page).Want("Some rooms are stuck").Press("Open the stuck rooms").WantNot("Some rooms are stuck")
	d.WantFree(garden, 12, "11")
	d.Get("/v1/rooms/" + attic + "/allotments").Items(1)[0].Is("state", "handover")
	webtest.SignIn(t, d, account.Support).Open(page).Want("Holi").WantNot("End festival mode")

	b.Press("End it now").WantNot("Holi").Press("Sell everywhere again").Want("Every room is on sale everywhere").
		Follow("Allot one room").Press("Allot these nights", "room", garden, "from", apitest.Day(3), "last", apitest.Day(3), "connection", "booking").
		Want("not listed there").Press("Allot these nights", "connection", "airbnb").Want("Only on Airbnb", "On sale")
	d.WantFree(garden, 2, "101")
}
