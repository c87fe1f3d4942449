package web_test

import (
	"testing"
	"time"

	"nightbook/internal/testkit/apitest"
	"nightbook/internal/testkit/webtest"
)

func TestAWalkedGuestIsNotShownInTheirOldRoom(t *testing.T) {
	d := soldTwice(t)
	d.support.Open(d.path).Press("Save: Airbnb guest", "guest.name", "Ravi")
	d.offer()
	d.support.Press("The guest said yes")

	b := d.host.Open("/properties/"+d.property+"/calendar").Want("Meera", "Moved elsewhere").WantNot("Ravi")
	if lanes := b.Find("#calendar tbody tr").Length(); lanes != 1 {
		t.Errorf("the room has %d rows", lanes)
	}
	b.Open("/stays?q=Ravi").Want("Moved elsewhere", "Given a bed elsewhere")
	d.Wait(4 * 24 * time.Hour)
	b.Open("/today")
	if b.Find(`#guests a:contains("Ravi")`).Length() > 0 {
		t.Error("the guest is expected today")
	}
}

func TestAGuestMovedWithinTheHouseIsShownOnce(t *testing.T) {
	d := soldTwice(t)
	d.Room(d.property, body{"name": "Barn"})
	b := d.host.Open(d.path).Press("Save: Airbnb guest", "guest.name", "Ravi").Press("Offer Barn").Press("The guest said yes")
	for _, page := range []string{"/properties/" + d.property + "/calendar", "/stays", "/stays?q=Ravi"} {
		if n := b.Open(page).Find(`main a:contains("Ravi")`).Length(); n != 1 {
			t.Errorf("%s shows the guest %d times", page, n)
		}
	}
	b.Want("Barn").Open("/stays?show=all").Want("Moved elsewhere")
}

func TestAGuestWalkedForSomeNightsIsAwayOnJustThose(t *testing.T) {
	d := soldTwice(t)
	d.support.Open(d.path).Press("Hold the room", "clashing_nights_only", "true").Press("The guest said yes")
	d.host.Open("/stays").Want("given a bed elsewhere for 5 Mar").WantNot("Moved elsewhere")
}

func TestOnlyAnOpenOfferSaysThatItsRoomIsHeld(t *testing.T) {
	d := soldTwice(t)
	d.offer()
	if d.support.Find(`#case .note:contains("The room is held")`).Length() != 1 || d.support.Find(`main > .note:contains("held")`).Length() > 0 {
		t.Error("it is said where a refresh would never take it back")
	}
	d.host.Open(d.path).Want("The room is held").WantNot("Drop this offer")
	d.Wait(3 * time.Hour)
	d.support.Open(d.path).Want("Lapsed").WantNot("The room is held")
}

func TestNoRoomIsOfferedOnceTheOtherGuestHasCancelled(t *testing.T) {
	d := soldTwice(t)
	link := d.offer()
	d.Cancel(d.Get("/v1" + d.path).Str("stays.0"))
	d.support.Open(d.path).Want("Make sure nobody is on the road", "Withdrawn").WantNot("Get the guest's answer", "Rooms for", "Find them a room")
	webtest.New(t, d.Base).Open(link).Want("Your own room is yours after all").WantNot("Yes, I will take")
}

func TestAGuestWhomTheirSiteCancelledCanStillBeGivenARoom(t *testing.T) {
	d := soldTwice(t)
	b := d.support.Open(d.path).Press("Take this case")
	d.site.Sell(apitest.Reserved(20, 22, "HMBBBB2222"))
	d.Pass(time.Hour, 20*time.Minute)
	b.Open(d.path).WantNot("Rooms for").Follow("Find them a room").Press("Offer Loft").Press("The guest said yes").Want("The guest has another room")
}

func TestACaseShowsWhatBecomesOfTheNewBed(t *testing.T) {
	d := soldTwice(t)
	d.offer()
	b := d.support.Press("The guest said yes").Press("Save: Airbnb guest", "guest.party", "5").Want("The party is 5 and the room sleeps 2")
	d.neighbour.Open("/today").Want("A guest's details have changed").Open("/rescues").Follow("Loft").Want("need extra beds")

	d.Connect(d.spare, "airbnb").Sell(apitest.Reserved(4, 7, "HMCCCC3333"))
	d.RunJobs()
	d.host.Open("/today").Want("may lose their new room", "new room is too small").Open(d.path).Want("now has a case of its own")
	d.Cancel(d.Get("/v1" + d.path).Str("offers.0.booking"))
	b.Open(d.path).Want("Offer Airbnb guest another room", "no longer has a booking", "opened again").Press("हिन्दी").WantNot(" the ")
}

func TestSnoozesEndWithTheNights(t *testing.T) {
	d := soldTwice(t)
	d.Wait(4*24*time.Hour + 20*time.Hour) // Nine in the morning after the clashing night.
	d.support.Open(d.path).Want("+ 1 hour").WantNot("+ 4 hours", "+ 1 day").Press("Set the deadline", "due", day(5)+"T12:30").Want("last night ends")
}

func TestTheCaseOfAStayWithNoEndHasItsPage(t *testing.T) {
	d := soldTwice(t)
	d.Partner(d.property, nil).Put("r1", 1, "confirmed", d.room, 4, 5, body{"check_out": "9999-12-31"})
	d.support.Open(d.path).Want("Rooms for", "Free only").Open("/stays/" + d.Get("/v1"+d.path).Str("stays.2")).Want("Attic")
}
