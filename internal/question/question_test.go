package question_test

import (
	"testing"
	"time"

	"nightbook/internal/testkit/apitest"
)

func TestAClosedSeasonClosesEverySiteUntilTheHostAnswers(t *testing.T) {
	d, room := apitest.StartWithRoom(t)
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

func TestAGuestInTheHouseOutlastsAStaleFeed(t *testing.T) {
	d, room := apitest.StartWithRoom(t)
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
	d, room := apitest.StartWithRoom(t)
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
	d, room := apitest.StartWithRoom(t)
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
	d, room := apitest.StartWithRoom(t)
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

func TestAnAnswerReachesNoNightThatItsQuestionDidNotShow(t *testing.T) {
	d, room := apitest.StartWithRoom(t)
	here, due, later := reserved(-1, 1, "HMAAAA1111"), reserved(1, 3, "HMBBBB2222"), reserved(20, 40, "HMCCCC3333")
	site := d.Connect(room, "airbnb", here, due, later)
	site.Sell(here, later)
	seen := d.Get("/v1/alerts").Items(1)[0].ID()
	site.Sell(later)
	d.Do("POST /v1/alerts/"+seen+"/answer", body{"answer": "release"}).Want(404)
	d.WantFree(room, 0, "000")
	d.Get("/v1/alerts").Items(1)[0].Is("nights.0.from", day(0))
}

func TestUndoingAnAnswerMakesTheCaseSuspectedAgain(t *testing.T) {
	for _, answer := range []string{"block", "site_only", "echo"} {
		t.Run(answer, func(t *testing.T) {
			d, room := apitest.StartWithRoom(t)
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
