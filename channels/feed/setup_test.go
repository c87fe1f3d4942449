package feed_test

import (
	"strings"
	"testing"
	"time"

	"nightbook/internal/testkit/apitest"
)

func TestReplacingALinkKeepsItsStays(t *testing.T) {
	d, room := apitest.StartWithRoom(t)
	old := d.Connect(room, "booking", closed(2, 4), closed(6, 7), anchor)
	stay := old.Stays(3)[0].ID()
	fresh := apitest.NewSite(t, "booking")
	fresh.Answer(200, strings.ReplaceAll(apitest.Calendar("booking", closed(2, 4), anchor), "UID:c", "UID:new"))
	d.OK("POST /v1/connections/preview", body{"connection": strings.TrimPrefix(old.Path, "/v1/connections/"), "import_url": fresh.URL}).
		Is("releases.0.from", day(6)).Is("closes", "[]").Is("clashes", "[]")
	d.OK("PATCH "+old.Path, body{"import_url": fresh.URL}).Is("feed_url", old.FeedURL)
	d.PollDue()
	d.Wait(10 * time.Minute)
	d.PollDue()
	old.Stays(2)[0].Is("id", stay)
}

func TestAFeedsGuestsAreNotLostWhenTheRoomShrinksOrGrows(t *testing.T) {
	d := apitest.Start(t)
	room := d.Room(d.Property(), body{"units": 2})
	site := d.Connect(room, "airbnb", reserved(5, 6, "HMAAAA1111"), reserved(5, 6, "HMBBBB2222"), reserved(5, 6, "HMCCCC3333"))
	d.OK("PATCH /v1/rooms/"+room+"?force=true", body{"units": 1})
	site.Sync()
	d.Cases(1)
	d.OK("PATCH /v1/rooms/"+room, body{"units": 3})
	d.Cases(0)
	d.WantFree(room, 5, "0")
}

func TestAWindowOrNoticeMustBeOneThatASiteCanHave(t *testing.T) {
	d, room := apitest.StartWithRoom(t)
	site := d.Connect(room, "booking", closed(90, 540))
	for _, setting := range []body{{"window_days": 3}, {"window_days": 9999}, {"notice_days": -1}, {"notice_days": 15}} {
		d.Do("PATCH "+site.Path, setting).Want(422)
	}
	d.OK("PATCH "+site.Path, body{"window_days": 90, "notice_days": 0}).Is("window_days", 90).Is("notice_days", 0)
	d.WantFree(room, 89, "11")
	d.Get("/v1/alerts").Items(0)
}
