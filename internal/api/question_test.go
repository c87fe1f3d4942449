package api_test

import (
	"testing"
	"time"

	"nightbook/internal/testkit/apitest"
)

func TestAClosedSeasonClosesEverySiteUntilTheHostAnswers(t *testing.T) {
	d, room := withRoom(t)
	site := d.Connect(room, "booking", closed(60, 540))
	for today := 1; today <= 4; today++ {
		d.Wait(24 * time.Hour)
		site.Sell(closed(60, 540+today))
	}
	d.WantFree(room, 199, "00")
	path := "POST /v1/alerts/" + d.Get("/v1/alerts").Items(1)[0].Is("kind", "long_closure").Is("answers.0", "site_only").ID() + "/answer"
	d.Do(path, body{"answer": "release"}).Want(422)
	d.OK(path, body{"answer": "site_only"})
	d.WantFree(room, 199, "11")
	d.Get("/v1/rooms/"+room+"/nights/"+day(200)).Is("shown.0.rule", "said_window").Has("shown.0.message", "A person said")
	d.Do(path, body{"answer": "block"}).Want(409)
	d.WantFree(room, 199, "11")
}

func TestAHabitMustBeOneThatASiteCanHave(t *testing.T) {
	d, room := withRoom(t)
	site := d.Connect(room, "booking", closed(90, 540))
	for _, habit := range []body{{"window_days": 3}, {"window_days": 9999}, {"notice_days": -1}, {"notice_days": 15}} {
		d.Do("PATCH "+site.Path, habit).Want(422)
	}
	d.OK("PATCH "+site.Path, body{"window_days": 90, "notice_days": 0}).Is("window_days", 90).Is("notice_days", 0)
	d.WantFree(room, 89, "11")
	d.Get("/v1/alerts").Items(0)
}

func TestAGuestInTheHouseOutlastsAStaleFeed(t *testing.T) {
	d, room := withRoom(t)
	site := d.Connect(room, "airbnb", reserved(-1, 2, "HMAAAA1111"), reserved(20, 30, "HMBBBB2222"))
	for range 2 {
		site.Sell(reserved(20, 30, "HMBBBB2222"))
		d.Wait(11 * time.Minute)
	}
	d.WantFree(room, 0, "001")
	question := d.Get("/v1/alerts").Items(1)[0].Is("kind", "guest_missing")
	d.OK("POST /v1/alerts/"+question.ID()+"/answer", body{"answer": "release"})
	d.WantFree(room, 0, "111")
}

func TestAReviewHoldsACaseOnlyUntilANightIsWithinAWeek(t *testing.T) {
	d, room := withRoom(t)
	for _, from := range []int{0, 9, 20} {
		d.Book(room, from, from+2)
	}
	site := d.Connect(room, "booking", closed(0, 1), closed(9, 10), closed(20, 21))
	d.Cases(2)[0].Is("review", "").Is("nights.0", day(0))
	review := "/v1/rescues?review=" + site.Stays(3)[0].Str("connection")
	near := "/v1/rescues/" + d.Get(review).Items(2)[0].ID()
	d.Wait(48 * time.Hour)
	d.RunJobs()
	d.Get(review).Items(1)
	d.Get(near).Is("review", "").Is("escalated", false)
}

func TestCopiesByHandNeverQuietenTheNextClash(t *testing.T) {
	d, room := withRoom(t)
	site := d.Connect(room, "booking")
	var copies []apitest.Event
	for i := range 5 {
		d.Book(room, 3*i+10, 3*i+12)
		copies = append(copies, closed(3*i+10, 3*i+12))
		site.Sell(copies...)
	}
	for _, c := range d.Cases(5) {
		c.Is("review", "")
	}
}

func TestANewGuestOnARefundedGuestsNightsOpensACase(t *testing.T) {
	d, room := withRoom(t)
	site := d.Connect(room, "booking")
	d.Book(room, 12, 14)
	site.Sell(closed(12, 14))
	refunded := site.Stays(1)[0].ID()
	d.OK("POST /v1/rescues/"+d.Cases(1)[0].ID()+"/close", body{"outcome": "refunded", "stay": refunded, "sleeps": "At home"})
	d.Cases(0)
	site.Sell()
	site.Sell(closed(12, 14))
	d.Cases(1)
	d.Get("/v1/stays/"+refunded).Is("state", "cancelled")
}

func TestReconnectingAdoptsTheKeptStaysThatTheSiteNames(t *testing.T) {
	for site, events := range map[string][]apitest.Event{
		"airbnb": {reserved(2, 4, "HMAAAA1111"), blocked(6, 7)}, "booking": {closed(2, 4), closed(6, 7)},
	} {
		t.Run(site, func(t *testing.T) {
			d, room := withRoom(t)
			old := d.Connect(room, site, events...)
			stay := old.Stays(2)[0].ID()
			d.OK("DELETE "+old.Path+"?stays=keep", nil)
			d.Connect(room, site, events...).Stays(2)[0].Is("id", stay)
			d.Get("/v1/stays").Items(2)
			d.Cases(0)
		})
	}
}

// keptThenReconnected keeps Meera's stay from Booking.com, and connects that site again.
func keptThenReconnected(t *testing.T, events ...apitest.Event) (*apitest.Daemon, string, *apitest.Site) {
	d, room := withRoom(t)
	old := d.Connect(room, "booking", closed(12, 14))
	d.OK("PATCH /v1/stays/"+old.Stays(1)[0].ID(), body{"guest": body{"name": "Meera"}})
	d.OK("DELETE "+old.Path+"?stays=keep", nil)
	return d, room, d.Connect(room, "booking", events...)
}

func TestAKeptStayThatOnlyItsDatesMatchIsAskedAbout(t *testing.T) {
	d, room, site := keptThenReconnected(t, closed(11, 14))
	d.Get("/v1/stays").Items(2)
	d.OK("POST /v1/alerts/"+d.Get("/v1/alerts").Items(1)[0].Is("kind", "same_guest").ID()+"/answer", body{"answer": "same_guest"})
	d.Cases(0)
	d.Get("/v1/stays?q=Meera").Items(1)[0].Is("check_in", day(12))
	site.Sell()
	d.OK("POST "+site.Path+"/release", nil)
	d.WantFree(room, 11, "111")
}

func TestALaterSaleOnAKeptStaysDatesIsAnotherGuest(t *testing.T) {
	d, _, site := keptThenReconnected(t)
	site.Sell(closed(12, 14))
	d.Cases(1)[0].Is("review", "")
}

func TestAnAnswerReachesNoNightThatItsQuestionDidNotShow(t *testing.T) {
	d, room := withRoom(t)
	here, due, later := reserved(-1, 1, "HMAAAA1111"), reserved(1, 3, "HMBBBB2222"), reserved(20, 40, "HMCCCC3333")
	site := d.Connect(room, "airbnb", here, due, later)
	site.Sell(here, later)
	seen := d.Get("/v1/alerts").Items(1)[0].ID()
	site.Sell(later)
	d.Do("POST /v1/alerts/"+seen+"/answer", body{"answer": "release"}).Want(404)
	d.WantFree(room, 0, "000")
	d.Get("/v1/alerts").Items(1)[0].Is("nights.0.from", day(0))
}

func TestTheSameGuestCanBeTakenBack(t *testing.T) {
	d, room, site := keptThenReconnected(t, closed(12, 14))
	path := "/v1/rescues/" + d.Cases(1)[0].ID()
	d.OK("POST "+path+"/answer", body{"answer": "same_guest"})
	d.Get("/v1/stays").Items(1)[0].Is("guest.name", "Meera").Is("id", site.Stays(1)[0].ID())
	d.OK("POST "+path+"/undo", nil)
	site.Stays(1)[0].Is("guest.name", "")
	d.OK("POST "+path+"/answer", body{"answer": "guest"}).Is("certainty", "confirmed")
	site.Sell()
	d.OK("POST "+site.Path+"/release", nil)
	d.WantFree(room, 12, "00")
}

func TestTheSameGuestOpensNoNightThatTheEntryLacks(t *testing.T) {
	d, room, _ := keptThenReconnected(t, closed(10, 13))
	d.OK("POST /v1/alerts/"+d.Get("/v1/alerts").Items(1)[0].ID()+"/answer", body{"answer": "same_guest"})
	d.Cases(0)
	d.WantFree(room, 10, "00001")
}

func TestTwoGuestsConfirmsTheCase(t *testing.T) {
	d, _, _ := keptThenReconnected(t, closed(12, 14))
	d.OK("POST /v1/alerts/"+d.Get("/v1/alerts").Items(1)[0].ID()+"/answer", body{"answer": "two_guests"})
	d.Cases(1)[0].Is("certainty", "confirmed").Is("review", "")
}

func TestAMovedGuestsEntryThatGoesAndComesBackClosesBothRooms(t *testing.T) {
	d := withTwoRooms(t)
	site := d.Connect(d.a, "booking", closed(12, 14), closed(30, 40))
	d.OK("PATCH /v1/stays/"+site.Stays(2)[0].ID(), body{"room": d.b, "guest": body{"name": "Meera"}})
	site.Sell(closed(30, 40))
	site.Sell(closed(12, 14), closed(30, 40))
	d.WantFree(d.a, 12, "00")
	d.WantFree(d.b, 12, "00")
	d.OK("POST /v1/alerts/"+d.Get("/v1/alerts").Items(1)[0].ID()+"/answer", body{"answer": "same_guest"})
	site.Sync()
	d.WantFree(d.a, 12, "11")
	site.Stays(2)[1].Is("guest.name", "Meera").Is("room", d.b)
}

func TestUndoingAnAnswerBringsTheDoubtBack(t *testing.T) {
	for _, answer := range []string{"block", "site_only", "echo"} {
		t.Run(answer, func(t *testing.T) {
			d, room := withRoom(t)
			site := d.Connect(room, "booking")
			d.Book(room, 12, 14)
			site.Sell(closed(10, 16))
			path := "/v1/rescues/" + d.Cases(1)[0].ID()
			d.OK("POST "+path+"/answer", body{"answer": answer}).Is("state", "closed")
			d.OK("POST "+path+"/undo", nil)
			site.Sync()
			d.Cases(1)[0].Is("certainty", "suspected").Is("clash_ended", false).Has("answers", answer)
			d.Get(site.Path).Is("echoes", "auto")
		})
	}
}

func TestAKeptStayIsNotCutToFitAnEntryWithItsUID(t *testing.T) {
	for _, to := range []int{13, 15} {
		t.Run(day(to), func(t *testing.T) {
			d, _, _ := keptThenReconnected(t, closed(12, to))
			d.Get("/v1/stays?q=Meera").Items(1)[0].Is("check_in", day(12)).Is("check_out", day(14))
			d.Get("/v1/alerts").Items(1)[0].Is("kind", "same_guest")
		})
	}
}

func TestNightsResoldFromAMovedGuestCloseTheRoomThatWasSold(t *testing.T) {
	d := withTwoRooms(t)
	site := d.Connect(d.a, "booking", closed(12, 16))
	d.OK("PATCH /v1/stays/"+site.Stays(1)[0].ID(), body{"room": d.b})
	site.Sell(closed(12, 14))
	site.Sell(closed(12, 14), closed(14, 16))
	d.WantFree(d.a, 14, "00")
	d.WantFree(d.b, 12, "0000")
	for _, q := range d.Get("/v1/alerts").Items(2) {
		d.OK("POST /v1/alerts/"+q.ID()+"/answer", body{"answer": "same_guest"})
	}
	site.Sync()
	d.WantFree(d.a, 12, "1111")
	d.WantFree(d.b, 12, "0000")
	d.Cases(0)
}

func TestUndoingALaterMergerLeavesAnEarlierOne(t *testing.T) {
	d, room, site := keptThenReconnected(t, closed(12, 14))
	d.OK("POST /v1/alerts/"+d.Get("/v1/alerts").Items(1)[0].ID()+"/answer", body{"answer": "same_guest"})
	d.Connect(room, "agoda").Sell(closed(12, 14))
	path := "POST /v1/rescues/" + d.Cases(1)[0].ID()
	d.OK(path+"/answer", body{"answer": "same_guest"})
	d.OK(path+"/undo", nil)
	d.Get("/v1/stays").Items(2)
	site.Stays(1)[0].Is("guest.name", "Meera")
}
