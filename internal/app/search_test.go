package app_test

import (
	"net/url"
	"testing"

	"nightbook/internal/testkit/apitest"
)

func searchPath(from, to int, more string) string {
	return "/v1/search?check_in=" + day(from) + "&check_out=" + day(to) + more
}

func TestATownIsFoundByItsWords(t *testing.T) {
	d := apitest.Start(t)
	for _, town := range []string{"Landour, Mussoorie", "Landour", "Mussoorie", "लंढौर, मसूरी", ""} {
		d.Room(d.Create("/v1/properties", body{"name": "In " + town, "timezone": "Asia/Kolkata", "currency": "INR", "town": town}).ID())
	}
	for typed, rooms := range map[string]int{
		"landour": 2, "Mussoorie": 2, " mussoorie  landour": 1, "Landour,Mussoorie": 2, "मसूरी": 1, "Land": 0, "Landour Bazaar": 0, ",": 0, "%": 0, "": 5,
	} {
		if found := d.Get(searchPath(2, 3, "&town="+url.QueryEscape(typed))).List("items"); len(found) != rooms {
			t.Errorf("%q found %d rooms, want %d", typed, len(found), rooms)
		}
	}
}

func TestASearchForDatesThatNobodySellsFindsNothing(t *testing.T) {
	d, _ := apitest.StartWithRoom(t)
	d.Get(searchPath(-1, 1, "")).Items(0)
	d.Get(searchPath(800, 801, "")).Items(0)
}

func TestOnlyThoseWhoMayWaiveAMinimumStaySearchPastIt(t *testing.T) {
	d, room := apitest.StartWithRoom(t)
	d.OK("PATCH /v1/rooms/"+room+"/nights", body{"from": day(2), "to": day(3), "min_stay": 3})
	d.Get(searchPath(2, 3, "")).Items(0)
	d.Get(searchPath(2, 3, "&override_allotment=true")).Items(0)
	d.Get(searchPath(2, 3, "&ignore_min_stay=true")).Items(1)[0].Is("min_stay", 3).Is("too_short", true)
	seller := d.As(d.Create("/v1/tokens", body{"role": "seller", "name": "app"}).Str("token"))
	seller.Do("GET "+searchPath(2, 3, "&ignore_min_stay=true"), nil).Want(403)
	seller.Do("GET "+searchPath(2, 3, "&override_allotment=true"), nil).Want(403)
}
