package api_test

import (
	"archive/zip"
	"bytes"
	"net/http"
	"strings"
	"testing"
	"time"

	"nightbook/internal/testkit/apitest"
)

func TestGuestDetailsAndRoomMovesSurviveChurn(t *testing.T) {
	d := apitest.Start(t)
	property := d.Property()
	a, b := d.Room(property), d.Room(property)
	site := d.Connect(a, "booking", closed(0, 4), closed(6, 8))
	stay := site.Stays(2)[0].ID()
	d.OK("PATCH /v1/stays/"+stay, body{"room": b, "guest": body{"name": "A guest"}})
	lines := len(d.Get("/v1/properties/" + property + "/history").List("items"))

	d.Wait(24 * time.Hour)
	site.Sell(closed(1, 4), closed(6, 8)) // Restarted overnight, with a new UID.
	site.Sell(closed(1, 2), closed(2, 4), closed(6, 8))
	d.Get("/v1/properties/" + property + "/history").Items(lines)
	site.Sell(closed(1, 8)) // A new guest joins the two ranges.
	site.Stays(3)[0].Is("id", stay).Is("room", b).Is("guest.name", "A guest").Is("check_in", day(0)).Is("check_out", day(4))
	d.WantFree(a, 1, "1110000")
	d.WantFree(b, 1, "0001111")
}

func TestAnEmptiedFeedIsHeldBackUntilTheHostsWord(t *testing.T) {
	d, room := withRoom(t)
	site := d.Connect(room, "airbnb", reserved(2, 4, "HMAAAA1111"), reserved(5, 6, "HMBBBB2222"))
	for range 4 {
		site.Sell()
		d.Wait(30 * time.Minute)
	}
	d.WantFree(room, 2, "0010")
	d.Get("/v1/alerts").Items(1)[0].Is("kind", "mass_release").Has("message", "Airbnb's calendar")
	d.OK("POST /v1/stays/"+site.Stays(2)[1].ID()+"/ruling", body{"verdict": "release"}).Is("state", "cancelled")
	d.WantFree(room, 2, "0011")
	d.OK("POST "+site.Path+"/release", nil).Is("nights.held", "[]")
	d.WantFree(room, 2, "1111")
	d.Get("/v1/alerts").Items(0)
}

func TestVerdictsBindToTheirNights(t *testing.T) {
	d, room := withRoom(t)
	site := d.Connect(room, "booking")
	d.Book(room, 2, 4)
	d.Book(room, 5, 6)
	site.Sell(closed(1, 4), anchor)
	d.OK("POST /v1/rescues/"+d.Cases(1)[0].ID()+"/answer", body{"answer": "block"}).Is("state", "closed")
	site.Sell(closed(1, 6), anchor)
	c := d.Cases(1)[0].Is("nights", `["`+day(5)+`"]`)
	d.OK("POST /v1/rescues/"+c.ID()+"/answer", body{"answer": "guest"}).Is("certainty", "confirmed")
}

func TestClosingOneSiteOnly(t *testing.T) {
	d, room := withRoom(t)
	airbnb, booking := d.Connect(room, "airbnb", blocked(2, 3), reserved(3, 4, "HMAAAA1111")), d.Connect(room, "booking", closed(200, 540))
	d.Get("/v1/alerts").Items(1)[0].Is("kind", "long_closure")
	d.OK("POST /v1/stays/"+booking.Stays(1)[0].ID()+"/ruling", body{"verdict": "site_only"}).Is("closes", "[]")
	d.OK("PATCH "+airbnb.Path, body{"ignore_blocks": true}).Is("nights.site_only.0.from", day(2))
	d.WantFree(room, 2, "10")
	d.Do("POST /v1/stays/"+airbnb.Stays(2)[1].ID()+"/ruling", body{"verdict": "block"}).Want(409)

	d.Wait(24 * time.Hour)
	booking.Sell(closed(200, 541))
	airbnb.WantFeed()
	d.Get("/v1/alerts").Items(0)
}

func TestAPreviewChangesNothing(t *testing.T) {
	d := apitest.Start(t)
	property := d.Property()
	room := d.Room(property)
	stay := d.Book(room, 3, 5)
	version := d.Get("/v1/properties/" + property).Str("version")
	site := apitest.NewSite(t, "airbnb", reserved(2, 4, "HMAAAA1111"))
	preview := func(link string) apitest.Reply {
		return d.Do("POST /v1/connections/preview", body{"room": room, "site": "booking", "import_url": link})
	}
	preview(" <"+site.URL+"&amp;x=1> ").Want(200).Is("site", "airbnb").Has("warnings.0", "from Airbnb, not from Booking.com").
		Is("closes", `[{"from":"`+day(2)+`","to":"`+day(3)+`"}]`).
		Is("clashes.0.nights", `["`+day(3)+`"]`).Is("clashes.0.with", `["`+stay+`"]`).Is("clashes.0.certainty", "confirmed")
	site.Answer(200, "<html><body>A lovely cottage</body></html>")
	preview(site.URL).Want(422).Has("detail", "web page")
	d.Get("/v1/properties/"+property).Is("version", version)
	d.Cases(0)
}

func TestReplacingALinkKeepsItsStays(t *testing.T) {
	d, room := withRoom(t)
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

func TestAHostsPastIsOneReviewAndTheSameGuestSettlesIt(t *testing.T) {
	d, room := withRoom(t)
	airbnb := d.Connect(room, "airbnb", blocked(2, 4), reserved(10, 12, "HMAAAA1111"))
	booking := d.Connect(room, "booking", closed(2, 4), closed(10, 14))
	agoda := d.Connect(room, "agoda")
	agoda.Sell(closed(2, 4))
	queue := d.Cases(2)
	phone := queue[0].Is("review", "").Has("answers", "same_guest")
	review := d.Get("/v1/rescues?review=" + queue[1].Str("review")).Items(1)[0]

	d.OK("POST /v1/rescues/"+review.ID()+"/answer", body{"answer": "same_guest"}).Is("state", "closed")
	booking.Stays(3)[1].Is("check_in", day(12)).Is("merged_into", "") // The rest of the range may be another guest.
	d.OK("POST /v1/rescues/"+phone.ID()+"/answer", body{"answer": "same_guest", "book": true, "guest": body{"name": "By phone"}})
	d.Cases(0)
	for _, site := range []*apitest.Site{airbnb, booking, agoda} {
		site.Sell()
		d.OK("POST "+site.Path+"/release", nil)
	}
	d.Get("/v1/stays").Items(1)[0].Is("guest.name", "By phone").Is("source", "direct")
	booking.WantFeed(2, 4)
}

func TestARefusedBookingOffersTheSameGuest(t *testing.T) {
	d, room := withRoom(t)
	d.Connect(room, "airbnb", blocked(2, 4))
	d.Connect(room, "booking", closed(2, 9))
	request := dates(2, 4, body{"room": room})
	var entries []string
	for _, id := range d.Do("POST /v1/bookings", request).Want(409).List("stays") {
		entries = append(entries, id.Text())
	}
	d.Create("/v1/bookings", dates(2, 4, request, body{"same_guest": entries}))
	d.Cases(0)
	d.Get("/v1/stays").Items(2)
}

func TestPollsThatMeantSomethingAreKeptFor90Days(t *testing.T) {
	d, room := withRoom(t)
	site := d.Connect(room, "booking", closed(2, 4), anchor)
	site.Sync()
	site.Sell(anchor)
	d.Wait(10 * time.Minute)
	site.Sync()
	d.Wait(10 * time.Minute)
	site.Sync()
	names := func() string {
		raw := d.Get(site.Path + "/evidence").Raw
		archive, err := zip.NewReader(bytes.NewReader(raw), int64(len(raw)))
		if err != nil {
			t.Fatal(err)
		}
		var names []string
		for _, file := range archive.File {
			names = append(names, file.Name)
		}
		return strings.Join(names, " ")
	}
	if got := names(); got != "20270301T073000Z.ics 20270301T073001Z.ics 20270301T074000Z.ics" {
		t.Errorf("kept %s", got)
	}
	d.Wait(90*24*time.Hour - 15*time.Minute)
	d.RunJobs()
	if got := names(); got != "20270301T074000Z.ics" {
		t.Errorf("after 90 days kept %s", got)
	}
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

func TestOneStaleAnswerDoesNotEraseGuestDetails(t *testing.T) {
	d, room := withRoom(t)
	site := d.Connect(room, "airbnb", reserved(5, 8, "HMBBBB2222"))
	d.OK("PATCH /v1/stays/"+site.Stays(1)[0].ID(), body{"guest": body{"name": "A guest"}})
	site.Sell(reserved(5, 8, "HMAAAA1111"))
	site.Sell(reserved(5, 8, "HMBBBB2222"))
	site.Stays(1)[0].Is("guest.name", "A guest")
}

func TestMovingAGuestAtTheEdgeOfAWindowLeavesTheWindow(t *testing.T) {
	d := apitest.Start(t)
	property := d.Property()
	attic, barn := d.Room(property), d.Room(property)
	d.Book(barn, 90, 92)
	site := d.Connect(attic, "booking", closed(27, 540))
	d.Do("PATCH /v1/stays/"+site.Stays(1)[0].ID(), body{"room": d.Room(property)}).Want(http.StatusConflict).Has("detail", "513 nights")
	d.OK("PATCH "+site.Path, body{"window_days": 30})
	d.OK("PATCH /v1/stays/"+site.Stays(1)[0].ID(), body{"room": barn}).Is("check_out", day(30))
	site.Sync()
	d.WantFree(barn, 26, "100011")
	d.WantFree(attic, 26, "111111")
}

func TestSeparatingSendsBackOnlyAStayThatFollowedTheOther(t *testing.T) {
	d := apitest.Start(t)
	property := d.Property()
	attic, barn, loft := d.Room(property), d.Room(property), d.Room(property)
	entry := "/v1/stays/" + d.Connect(attic, "booking", closed(12, 14)).Stays(1)[0].ID()
	moved := d.OK("PATCH "+entry, body{"room": barn}).ID()
	ours := "/v1/stays/" + d.Create("/v1/bookings", apitest.Dates(12, 14, body{"room": barn, "same_guest": []string{moved}})).ID()
	d.OK("PATCH "+ours, body{"room": loft})
	d.Get(entry).Is("room", loft)
	d.OK("POST "+ours+"/unmerge", nil).Is("room", loft)
	d.Get(entry).Is("room", barn)
	d.WantFree(barn, 12, "00")
}

func TestSeparatingNeverGoesBackToARoomThatIsNoLongerTheStays(t *testing.T) {
	d := apitest.Start(t)
	property := d.Property()
	attic, barn, loft := d.Room(property), d.Room(property), d.Room(property)
	mergeIn := func(room, entry string, from, to int) string {
		return d.Create("/v1/bookings", apitest.Dates(from, to, body{"room": room, "same_guest": []string{entry}})).ID()
	}
	mergeAndMove := func(entry string, from, to int) string {
		return d.OK("PATCH /v1/stays/"+mergeIn(attic, entry, from, to), body{"room": loft}).ID()
	}

	partner := d.Partner(property, nil) // It moves its own booking meanwhile.
	partner.Put("r1", 1, "confirmed", attic, 2, 4)
	ours := mergeAndMove(d.Get("/v1/stays").Items(1)[0].ID(), 2, 4)
	partner.Put("r1", 2, "confirmed", barn, 2, 4)
	d.OK("POST /v1/stays/"+ours+"/unmerge", nil)
	d.WantFree(barn, 2, "00")

	entry := d.Connect(attic, "airbnb", apitest.Reserved(12, 14, "HMAAAA1111")).Stays(1)[0].ID() // Its first merger ends.
	d.Cancel(mergeAndMove(entry, 12, 14))
	d.OK("POST /v1/stays/"+mergeIn(loft, entry, 12, 14)+"/unmerge", nil)
	d.Get("/v1/stays/"+entry).Is("room", loft)

	entry = d.Connect(attic, "booking", closed(22, 26)).Stays(1)[0].ID() // It is cut in two.
	ours = mergeAndMove(entry, 22, 26)
	d.OK("POST /v1/stays/"+entry+"/ruling", body{"verdict": "guest", "from": day(24), "to": day(26)})
	d.OK("POST /v1/stays/"+ours+"/unmerge", nil)
	d.WantFree(attic, 22, "0000")
}
