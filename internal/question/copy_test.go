package question_test

import (
	"testing"
	"time"

	"nightbook/internal/testkit/apitest"
)

func TestTheHostIsAskedAboutTheirCopyOfAGuestWhoHasLeftItsNights(t *testing.T) {
	other := reserved(40, 50, "HMBBBB2222")
	for name, c := range map[string]struct {
		feed  []apitest.Event
		asked bool
	}{
		"cancelled": {[]apitest.Event{other}, true},
		"re-dated":  {[]apitest.Event{reserved(14, 17, "HMAAAA1111"), other}, true},
		"extended":  {[]apitest.Event{reserved(4, 8, "HMAAAA1111"), other}, false},
	} {
		t.Run(name, func(t *testing.T) {
			d, room := apitest.StartWithRoom(t)
			d.Book(room, 4, 7)
			airbnb := d.Connect(room, "airbnb")
			airbnb.Sell(reserved(4, 7, "HMAAAA1111"), other)
			d.OK("POST /v1/rescues/"+d.Cases(1)[0].ID()+"/answer", body{"answer": "same_guest"})
			for range 3 {
				airbnb.Sell(c.feed...)
				d.Wait(15 * time.Minute)
			}
			d.WantFree(room, 4, "000")
			if !c.asked {
				d.Get("/v1/alerts").Items(0)
				return
			}
			d.OK("POST /v1/alerts/"+d.Get("/v1/alerts").Items(1)[0].Is("kind", "twin_gone").ID()+"/answer", body{"answer": "release"})
			d.WantFree(room, 4, "111")
		})
	}
}

func TestTheHostIsAskedAboutTheirCopyOfAGuestWhoLeavesBeforeNoon(t *testing.T) {
	d, room := apitest.StartWithRoom(t)
	d.Book(room, 0, 4)
	other := reserved(40, 50, "HMBBBB2222")
	airbnb := d.Connect(room, "airbnb")
	airbnb.Sell(reserved(0, 4, "HMAAAA1111"), other)
	d.OK("POST /v1/rescues/"+d.Cases(1)[0].ID()+"/answer", body{"answer": "same_guest"})
	d.Wait(37 * time.Hour) // It is two in the morning.
	for range 5 {
		airbnb.Sell(other)
		d.Wait(time.Hour)
	}
	d.Get("/v1/alerts").Has("items", "twin_gone")
}

// withCopy is a booking of ours on nights 4 to 7 that is one guest with Airbnb's reservation.
func withCopy(t *testing.T) (d *apitest.Daemon, room string, airbnb *apitest.Site) {
	d, room = apitest.StartWithRoom(t)
	d.Book(room, 4, 7)
	airbnb = d.Connect(room, "airbnb")
	airbnb.Sell(reserved(4, 7, "HMAAAA1111"))
	d.OK("POST /v1/rescues/"+d.Cases(1)[0].ID()+"/answer", body{"answer": "same_guest"})
	return d, room, airbnb
}

func sellAtOnce(d *apitest.Daemon, site *apitest.Site, events ...apitest.Event) {
	site.Sell(events...)
	d.OK("POST "+site.Path+"/release", nil)
}

func reopen(d *apitest.Daemon) {
	d.OK("POST /v1/alerts/"+d.Get("/v1/alerts").Items(1)[0].Is("kind", "twin_gone").ID()+"/answer", body{"answer": "release"})
}

func TestReopeningFreesOnlyTheNightsThatTheSitesGuestLeft(t *testing.T) {
	d, room, airbnb := withCopy(t)
	sellAtOnce(d, airbnb, reserved(5, 7, "HMAAAA1111"))
	d.WantFree(room, 4, "000")
	reopen(d)
	d.WantFree(room, 4, "100")
	d.Get("/v1/stays").Items(1)[0].Is("source", "direct").Is("check_in", day(5))
}

func TestTheQuestionAboutACopyIsWithdrawnIfTheEntryReturns(t *testing.T) {
	d, _, airbnb := withCopy(t)
	sellAtOnce(d, airbnb, reserved(5, 6, "HMAAAA1111"))
	airbnb.Sell(reserved(4, 6, "HMAAAA1111"))
	d.Get("/v1/alerts").Items(1)[0].Is("nights.0.from", day(6))
	airbnb.Sell(reserved(4, 7, "HMAAAA1111"))
	d.Get("/v1/alerts").Items(0)

	sellAtOnce(d, airbnb)
	airbnb.Sell(reserved(4, 7, "HMAAAA1111"))
	d.Get("/v1/alerts").Items(1)[0].Is("kind", "same_guest")
	sellAtOnce(d, airbnb, reserved(4, 7, "HMBBBB2222")) // Another guest is not that one's return.
	d.Get("/v1/alerts").Items(1)[0].Is("kind", "twin_gone")
}

func TestTheHostIsAskedAboutACopyWhoseSiteIsDisconnected(t *testing.T) {
	d, room, airbnb := withCopy(t)
	d.OK("DELETE "+airbnb.Path+"?stays=cancel", nil)
	d.WantFree(room, 4, "000")
	reopen(d)
	d.WantFree(room, 4, "111")
}

func TestAnAnswerFromAnOlderPageDoesNotReopenNightsThatItNeverShowed(t *testing.T) {
	d, room, airbnb := withCopy(t)
	sellAtOnce(d, airbnb, reserved(5, 7, "HMAAAA1111"))
	older := d.Get("/v1/alerts").Items(1)[0].ID()
	sellAtOnce(d, airbnb)
	d.Do("POST /v1/alerts/"+older+"/answer", body{"answer": "release"})
	d.WantFree(room, 4, "000")
	reopen(d)
	d.WantFree(room, 4, "111")
}

func TestTheQuestionAboutACopyFollowsAnEntryThatShiftsBack(t *testing.T) {
	d, room, airbnb := withCopy(t)
	sellAtOnce(d, airbnb, reserved(6, 7, "HMAAAA1111"))
	sellAtOnce(d, airbnb, reserved(4, 5, "HMAAAA1111"))
	reopen(d)
	d.WantFree(room, 4, "011")
	sellAtOnce(d, airbnb)
	d.WantFree(room, 4, "011") // Our own booking still has the first night.
}

func TestReopeningMoreOfAStayDoesNotTakeBackWhatWasReopenedBefore(t *testing.T) {
	d, room := apitest.StartWithRoom(t)
	d.Book(room, 4, 9)
	booking := d.Connect(room, "booking")
	booking.Sell(closed(4, 9))
	d.OK("POST /v1/stays/"+booking.Stays(1)[0].ID()+"/ruling", body{"verdict": "guest"})
	d.OK("POST /v1/rescues/"+d.Cases(1)[0].ID()+"/answer", body{"answer": "same_guest"})
	sellAtOnce(d, booking, closed(4, 6), closed(7, 9))
	reopen(d)
	sellAtOnce(d, booking, closed(4, 6), closed(7, 8))
	reopen(d)
	d.WantFree(room, 4, "00101")
}
