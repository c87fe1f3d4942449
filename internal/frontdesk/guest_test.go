package frontdesk_test

import (
	"testing"
	"time"

	"nightbook/internal/testkit/apitest"
)

func TestCheckInAndOutFollowTheDatesAndCanBeUndone(t *testing.T) {
	d := newDesk(t)
	late, stay := d.Book(d.deluxe, 0, 1), d.Book(d.attic, 1, 3)
	d.checkIn(stay).Want(409).Has("detail", "not due until")
	d.checkIn(d.Create("/v1/rooms/"+d.attic+"/blocks", apitest.Dates(0, 1)).ID()).Want(409)
	d.checkIn(d.Create("/v1/rooms/"+d.deluxe+"/holds", apitest.Dates(0, 1)).ID()).Want(409)
	d.checkOut(late).Want(409)

	d.Wait(11*time.Hour + 30*time.Minute) // 00:30.
	d.today().Is("arrivals.0.id", late).Is("arrivals.1.id", stay)
	d.checkIn(late).Want(200)
	d.today().Is("arrivals.0.id", stay).Is("departures.0.id", late)

	first := d.checkIn(stay).Want(200).Str("checked_in")
	d.Wait(time.Hour)
	d.checkIn(stay).Want(200)
	d.wantGuest(stay, true)
	if again := d.Get("/v1/stays/" + stay).Str("checked_in"); !sameInstant(first, again) {
		t.Errorf("a second tap moved the check-in from %s to %s", first, again)
	}
	d.Do("PATCH /v1/stays/"+stay, apitest.Dates(10, 12)).Want(409)
	d.checkOut(stay).Want(200)
	d.WantFree(d.attic, 1, "00")
	d.Do("DELETE /v1/stays/"+stay+"/check-in", nil).Want(409)
	d.Do("PATCH /v1/stays/"+stay, apitest.Dates(1, 4)).Want(409)
	d.OK("DELETE /v1/stays/"+stay+"/check-out", nil).Is("checked_out", "")
	d.OK("DELETE /v1/stays/"+stay+"/check-in", nil)
	d.wantGuest(stay, false)

	d.Wait(3 * aDay)
	d.checkIn(stay).Want(409).Has("detail", "has ended")
}

func sameInstant(a, b string) bool {
	first, err := time.Parse(time.RFC3339, a)
	second, _ := time.Parse(time.RFC3339, b)
	return err == nil && first.Equal(second)
}

func TestCheckingInAnUnlabelledEntryMakesItAGuestWhomNoPollForgets(t *testing.T) {
	d := newDesk(t)
	site := d.Connect(d.deluxe, "booking", apitest.Closed(0, 2))
	stay := site.Stays(1)[0].Is("kind", "unknown").ID()
	d.today().Is("arrivals.0.unsure", true)
	d.checkIn(stay).Want(200)
	site.Stays(1)[0].Is("kind", "booking")
	site.Sell(apitest.Closed(0, 2), apitest.Closed(9, 10))
	site.Sell(apitest.Closed(0, 3), apitest.Closed(9, 10))
	d.wantGuest(stay, true, "101")
}

func TestWhenAnEntryIsSplitItsFirstGuestIsTheOneWhoHasArrived(t *testing.T) {
	for name, part := range map[string][2]int{"first": {0, 2}, "last": {2, 4}} {
		t.Run(name, func(t *testing.T) {
			d := newDesk(t)
			site := d.Connect(d.attic, "booking", apitest.Closed(0, 4))
			whole := site.Stays(1)[0].ID()
			d.checkIn(whole).Want(200)
			d.OK("POST /v1/stays/"+whole+"/ruling", body{"verdict": "apart", "from": apitest.Day(part[0]), "to": apitest.Day(part[1])})
			for _, stay := range site.Stays(2) {
				d.wantGuest(stay.ID(), stay.Str("check_in") == apitest.Day(0))
			}
		})
	}
}

func TestMergedStaysShareACheckInUntilTheyAreSeparated(t *testing.T) {
	d := newDesk(t)
	entry := d.Connect(d.deluxe, "booking", apitest.Closed(0, 2)).Stays(1)[0].ID()
	d.checkIn(entry, "102").Want(200)
	direct := d.Book(d.deluxe, 0, 3)
	d.OK("POST /v1/stays/merge", body{"stays": []string{direct, entry}}).Is("id", direct)
	d.wantGuest(direct, true, "102")
	d.checkIn(direct, "103").Want(200)
	d.today().Is("arrivals.0.id", direct).Is("arrivals.1", "")

	d.OK("POST /v1/stays/"+direct+"/unmerge", nil)
	d.wantGuest(direct, false)
	d.wantGuest(entry, true, "103")
}

func TestACaseDoesNotMoveAGuestWhoHasCheckedIn(t *testing.T) {
	d := newDesk(t)
	direct := d.Book(d.attic, 0, 2)
	theirs := d.Connect(d.attic, "airbnb", apitest.Reserved(0, 2, "HMAAAA1111")).Stays(1)[0].ID()
	rescue := "/v1/rescues/" + d.Cases(1)[0].ID()
	d.Get(rescue).Is("advice.stay", theirs)
	d.checkIn(theirs).Want(200)
	d.Get(rescue).Is("advice.stay", direct).Is("advice.reason", "other_arrived")
}

func TestASitesNewNightsAreNotHiddenByACheckOut(t *testing.T) {
	for name, entry := range map[string]func(from, to int) apitest.Event{
		"booking": apitest.Closed, // The next guest may show in the same range.
		"airbnb":  func(from, to int) apitest.Event { return apitest.Reserved(from, to, "HMAAAA1111") },
	} {
		t.Run(name, func(t *testing.T) {
			d := newDesk(t)
			site := d.Connect(d.attic, name, entry(0, 2))
			stay := site.Stays(1)[0].ID()
			d.checkIn(stay).Want(200)
			d.Wait(2 * aDay)
			d.checkOut(stay).Want(200)
			site.Sell(entry(0, 4))
			d.Wait(aDay)
			d.today().Is("staying.0.room", d.attic)
			d.Wait(aDay)
			d.today().Is("cleaning.0.date", apitest.Day(4))
		})
	}
}

func TestAStayThatItsSitePutsOffIsAwaitedAgain(t *testing.T) {
	d := newDesk(t)
	partner := d.Partner(d.property, nil)
	partner.Put("A1", 1, "confirmed", d.deluxe, 0, 2)
	stay := d.Get("/v1/stays").Items(1)[0].ID()
	d.checkIn(stay).Want(200)
	partner.Put("A1", 2, "confirmed", d.deluxe, 20, 22)
	d.wantGuest(stay, false)
}

func TestTheDeskShowsTheDayOnWhichAGuestLeavesEarlyAndNoNoShow(t *testing.T) {
	d := newDesk(t)
	stay := d.Book(d.attic, 0, 5)
	d.OK("POST /v1/stays/"+d.Book(d.deluxe, 0, 1)+"/no-show", nil)
	d.OK("POST /v1/stays/"+stay+"/early-departure", body{"date": apitest.Day(1)})
	d.today().Is("arrivals.0.check_out", apitest.Day(1)).Is("arrivals.1.id", "")
	d.Wait(aDay)
	d.today().Is("departures.0.id", stay)
	d.wantCleaning("Attic")
}

func TestNobodyArrivesWhileAnotherOfTheirStaysIsANoShow(t *testing.T) {
	d := newDesk(t)
	direct := d.Book(d.attic, 0, 3)
	d.OK("POST /v1/stays/"+direct+"/no-show", nil)
	sold := d.Connect(d.attic, "airbnb", apitest.Reserved(0, 3, "HMAAAA1111")).Stays(1)[0].ID()
	d.OK("POST /v1/stays/merge", body{"stays": []string{direct, sold}})
	d.checkIn(sold).Want(409).Has("detail", "no-show")

	first := d.Book(d.deluxe, 0, 3)
	rest := d.OK("POST /v1/stays/"+first+"/change-room", body{"room": d.deluxe, "from": apitest.Day(1)}).ID()
	d.Wait(aDay)
	d.OK("POST /v1/stays/"+rest+"/no-show", nil)
	d.checkOut(first).Want(409)
	d.OK("POST /v1/stays/"+direct+"/reinstate", nil)
	d.checkIn(sold).Want(200)
}
