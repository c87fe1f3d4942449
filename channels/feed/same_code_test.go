package feed_test

import (
	"testing"
	"time"

	"nightbook/internal/testkit/apitest"
)

const code = "HMLEELA001"

var (
	onAirbnb     = withDigits(5, 8, code)
	onHospitable = managed(5, 8, code, leela)
	// far keeps a feed from being empty, without being a guest.
	far = entry(100, 110, "far@reservations.hospitable.com", "Not available", "")
)

// inTwoFeeds is one reservation on a room that Airbnb and Hospitable both list.
type inTwoFeeds struct {
	*apitest.Daemon

	room               string
	airbnb, hospitable *apitest.Site
}

func withOneGuestInTwoFeeds(t *testing.T) inTwoFeeds {
	d, room := apitest.StartWithRoom(t)
	return inTwoFeeds{d, room, d.Connect(room, "airbnb", onAirbnb, blocked(120, 130)), d.Connect(room, "hospitable", onHospitable, far)}
}

// guests returns the bookings that are listed.
func guests(d *apitest.Daemon, n int) []apitest.Value {
	return d.Get("/v1/stays?kind=booking").Items(n)
}

func sellAndWait(d *apitest.Daemon, site *apitest.Site, events ...apitest.Event) {
	site.Sell(events...)
	d.Wait(11 * time.Minute)
	site.Sync()
}

func TestOneCodeInTwoFeedsIsOneGuestInEitherOrder(t *testing.T) {
	events := map[string]apitest.Event{"airbnb": onAirbnb, "hospitable": onHospitable}
	for first, second := range map[string]string{"airbnb": "hospitable", "hospitable": "airbnb"} {
		t.Run(first+" first", func(t *testing.T) {
			d, room := apitest.StartWithRoom(t)
			a, b, third := d.Connect(room, first, events[first]), d.Connect(room, second), d.Connect(room, "booking")
			d.OK("PATCH /v1/stays/"+a.Stays(1)[0].ID(), body{"note": "Comes late"})
			b.Sell(events[second])

			guests(d, 1)[0].Is("source", "airbnb").Has("link", code).Is("guest.name", "Leela Menon").Is("guest.party", 4).
				Is("guest.phone", "+91 98123 45670").Is("phone_ending", "").Is("note", "Comes late")
			d.Cases(0)
			d.Get("/v1/alerts").Items(0)
			d.Get("/v1/rooms/"+room+"/nights/"+day(5)).Has("history", `"same_code"`)
			if n := sqlText(t, d, `SELECT count(*)::text FROM cases`); n != "0" {
				t.Errorf("%s cases were opened on the way", n)
			}
			a.WantFeed()
			b.WantFeed()
			third.WantFeed(5, 8)

			a.Sync()
			b.Sync()
			version := sqlText(t, d, `SELECT version::text FROM properties`)
			d.Wait(13 * time.Hour)
			a.Sync()
			b.Sync()
			if now := sqlText(t, d, `SELECT version::text FROM properties`); now != version {
				t.Errorf("unchanged feeds moved the calendar from version %s to %s", version, now)
			}
		})
	}
}

func TestOneGuestInTwoFeedsTakesOneUnitAndDisplacesNoHold(t *testing.T) {
	d := apitest.Start(t)
	room := d.Room(d.Property(), body{"units": 2})
	d.Connect(room, "airbnb", onAirbnb)
	hold := d.Create("/v1/rooms/"+room+"/holds", dates(5, 6))
	d.Connect(room, "hospitable", onHospitable)
	d.Get("/v1/stays/"+hold.ID()).Is("state", "held")
	d.WantFree(room, 5, "0112")
}

func TestOneCodeForTwoUnitsIsTwoGuestsInBothFeeds(t *testing.T) {
	d := apitest.Start(t)
	room := d.Room(d.Property(), body{"units": 4})
	both := []apitest.Event{entry(5, 8, "a", "Reservation "+code, ""), entry(5, 7, "b", "Reservation "+code, "")}
	d.Connect(room, "guesty", both...)
	d.Connect(room, "guesty", both...)
	guests(d, 2)
	d.WantFree(room, 5, "2234")
}

func TestNightsOpenOnlyWhenNeitherFeedShowsThem(t *testing.T) {
	d := withOneGuestInTwoFeeds(t)
	sellAndWait(d.Daemon, d.airbnb, withDigits(7, 10, code), blocked(120, 130))
	d.WantFree(d.room, 4, "1000001")
	d.hospitable.WantFeed(8, 10, 120, 130)
	sellAndWait(d.Daemon, d.hospitable, managed(7, 10, code, leela), far)
	d.WantFree(d.room, 4, "1110001")

	d.OK("PATCH /v1/stays/"+guests(d.Daemon, 1)[0].ID(), body{"guest": body{"name": "Dr Menon"}, "note": "Comes late", "payout": 9000})
	sellAndWait(d.Daemon, d.airbnb, blocked(120, 130))
	guests(d.Daemon, 1)[0].Is("source", "hospitable").Is("merged_into", "").Is("guest.name", "Dr Menon").Is("note", "Comes late").Is("payout", 9000)
	d.WantFree(d.room, 7, "000")
	d.airbnb.WantFeed(7, 10, 100, 110)

	sellAndWait(d.Daemon, d.hospitable, far)
	d.WantFree(d.room, 7, "111")
	d.Cases(0)
	d.Get("/v1/alerts").Items(0)
}

func TestAGuestWhomOneFeedStillShowsClashesAtOnce(t *testing.T) {
	d := withOneGuestInTwoFeeds(t)
	d.airbnb.Sell(blocked(120, 130))
	d.Connect(d.room, "booking").Sell(closed(5, 8))
	d.Cases(1)
}

func TestDisconnectingEitherSiteLeavesTheGuestToTheOther(t *testing.T) {
	for _, gone := range []string{"airbnb", "hospitable"} {
		t.Run(gone, func(t *testing.T) {
			d := withOneGuestInTwoFeeds(t)
			leaves, stays := d.airbnb, d.hospitable
			if gone == "hospitable" {
				leaves, stays = stays, leaves
			}
			d.OK("DELETE "+leaves.Path+"?stays=keep", nil)
			stays.Sync()
			guests(d.Daemon, 1)[0].Is("guest.phone", "+91 98123 45670").Has("link", code).Is("merged_into", "")
			d.WantFree(d.room, 5, "000")
			sellAndWait(d.Daemon, stays, map[string]apitest.Event{"airbnb": far, "hospitable": blocked(120, 130)}[gone])
			d.WantFree(d.room, 5, "111")
		})
	}
}

func TestAGuestIsKeptIfTheOtherFeedIsDroppingThem(t *testing.T) {
	d := withOneGuestInTwoFeeds(t)
	d.hospitable.Sell(far)
	d.OK("DELETE "+d.airbnb.Path+"?stays=keep", nil)
	sellAndWait(d.Daemon, d.hospitable, far)
	d.WantFree(d.room, 5, "000")
	d.Get("/v1/alerts").Has("items", "twin_gone")
}

func TestAmountsOutliveTheFeedOnWhoseStayTheyWereEntered(t *testing.T) {
	ends := map[string]func(*apitest.Daemon, *apitest.Site){
		"dropped":      func(d *apitest.Daemon, s *apitest.Site) { sellAndWait(d, s, far) },
		"disconnected": func(d *apitest.Daemon, s *apitest.Site) { d.OK("DELETE "+s.Path+"?stays=keep", nil) },
	}
	for name, end := range ends {
		t.Run(name, func(t *testing.T) {
			d, room := apitest.StartWithRoom(t)
			site := d.Connect(room, "hospitable", onHospitable, far)
			d.OK("PATCH /v1/stays/"+guests(d, 1)[0].ID(), body{"total": 10000, "payout": 9000})
			d.Connect(room, "airbnb", onAirbnb)
			guests(d, 1)[0].Is("paid", 10000)
			end(d, site)
			guests(d, 1)[0].Is("source", "airbnb").Is("payout", 9000).Is("paid", 10000)
		})
	}
}

func TestAKeptStayIsTheGuestOfAnotherSitesEntryWithItsCode(t *testing.T) {
	d, room := apitest.StartWithRoom(t)
	d.OK("DELETE "+d.Connect(room, "airbnb", onAirbnb).Path+"?stays=keep", nil)
	site := d.Connect(room, "hospitable", onHospitable, far)
	guests(d, 1)[0].Is("source", "airbnb").Is("guest.name", "Leela Menon")
	d.Cases(0)
	sellAndWait(d, site, far)
	d.Get("/v1/alerts").Items(1)[0].Is("kind", "twin_gone")
}

func TestACodeJoinsOnlyStaysOnTheSameBeds(t *testing.T) {
	d := withTwoRooms(t)
	d.Connect(d.a, "airbnb", onAirbnb)
	d.Connect(d.b, "hospitable", onHospitable)
	guests(d.Daemon, 2)

	cottage := d.Room(d.property, body{"contains": []string{d.a, d.b}})
	d.Connect(cottage, "hospitable", onHospitable)
	d.Cases(0)
	guests(d.Daemon, 1)
	d.WantFree(d.b, 5, "000")
}

func TestCodesThatTwoSitesMayBothGiveJoinNobody(t *testing.T) {
	for shared, second := range map[string]string{"4410927365": "guesty", "RES-000123": "guesty", "4410": "hospitable", "DIRECT": "hospitable", "000000": "hospitable"} {
		t.Run(shared, func(t *testing.T) {
			d, room := apitest.StartWithRoom(t)
			both := entry(5, 8, "r", "Reservation "+shared, "Reservation Code: "+shared)
			d.Connect(room, "hospitable", both).Stays(1)[0].Is("code", shared)
			d.Connect(room, second, both).Stays(1)[0].Is("code", shared)
			d.Cases(1)
		})
	}
}

func TestASecondFeedsEntryFollowsAGuestWhoWasMoved(t *testing.T) {
	d := withTwoRooms(t)
	d.OK("PATCH /v1/stays/"+d.Connect(d.a, "airbnb", onAirbnb).Stays(1)[0].ID(), body{"room": d.b})
	d.Connect(d.a, "hospitable", onHospitable).Sync()
	guests(d.Daemon, 1)[0].Is("room", d.b)
	d.WantFree(d.a, 5, "111")
}

func TestASecondFeedsEntryDoesNotBringBackANoShow(t *testing.T) {
	d, room := apitest.StartWithRoom(t)
	d.OK("POST /v1/stays/"+d.Connect(room, "airbnb", withDigits(0, 3, code)).Stays(1)[0].ID()+"/no-show", nil)
	d.Connect(room, "hospitable", managed(0, 3, code, leela)).Sync()
	d.WantFree(room, 0, "111")
}

func TestAPersonCanSeparateTwoStaysWithOneCode(t *testing.T) {
	d := withOneGuestInTwoFeeds(t)
	d.OK("POST /v1/stays/"+guests(d.Daemon, 1)[0].ID()+"/unmerge", nil)
	d.airbnb.Sync()
	d.hospitable.Sync()
	guests(d.Daemon, 2)[0].Is("guest.name", "").Is("phone_ending", "5670")
	d.Cases(1)
}

func TestSeparatedStaysKeepOnlyTheirOwnPhoneEndings(t *testing.T) {
	d, room := apitest.StartWithRoom(t)
	airbnb := d.Connect(room, "airbnb", onAirbnb)
	other := d.Connect(room, "hospitable", managed(5, 8, code, ""))
	d.OK("POST /v1/stays/"+guests(d, 1)[0].ID()+"/unmerge", nil)
	airbnb.Stays(1)[0].Is("phone_ending", "5670")
	other.Stays(1)[0].Is("guest.phone", "").Is("phone_ending", "")
}

func TestTheCaseThatAnEarlierReleaseRaisedForOneCodeCloses(t *testing.T) {
	d, room := apitest.StartWithRoom(t)
	d.Connect(room, "airbnb", withDigits(0, 3, code))
	site := d.Connect(room, "other", entry(0, 3, "h", "Leela Menon ("+code+")", "")) // As it was read with no profile.
	d.Cases(1)
	sql(t, d, `UPDATE connections SET site = 'hospitable' WHERE site = 'other'`)
	site.Sync()
	d.Cases(0)
	guests(d, 1)
}

func TestTwoStaysThatHadOneCodeBeforeAnUpgradeAreJoinedByAnUnchangedFeed(t *testing.T) {
	d := withOneGuestInTwoFeeds(t)
	d.OK("POST /v1/stays/"+guests(d.Daemon, 1)[0].ID()+"/unmerge", nil)
	sql(t, d.Daemon, `DELETE FROM history WHERE action IN ('merged', 'unmerged')`)
	d.Cases(1)
	d.airbnb.Sync()
	d.Cases(0)
	guests(d.Daemon, 1)
}
