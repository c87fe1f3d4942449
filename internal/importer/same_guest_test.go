package importer_test

import (
	"testing"
	"time"

	"nightbook/internal/account"
	"nightbook/internal/testkit/apitest"
)

func TestInARoomOfSeveralUnitsEachRowIsAskedAboutOneBooking(t *testing.T) {
	d := apitest.Start(t)
	room := d.Room(d.Property(), apitest.Body{"name": "Attic", "units": 5})
	d.Connect(room, "airbnb", apitest.Reserved(12, 14, "HMAAAA1111"), apitest.Reserved(12, 14, "HMBBBB2222"))
	want(t, run(t, d, account.Admin, false, true, sheets("room,check-in,nights,guest\nAttic,@12,2,Meera\nAttic,@12,2,Ravi\nAttic,@12,2,Zoya")), "[{bookings {3 0 0}}]")
	for _, q := range d.Get("/v1/alerts").Items(2) {
		d.OK("POST /v1/alerts/"+q.ID()+"/answer", apitest.Body{"answer": "same_guest"})
	}
	d.WantFree(room, 12, "22")
}

func TestInARoomOfSeveralUnitsAnUnlabelledEntryOfARowsNightsIsAskedAbout(t *testing.T) {
	d := apitest.Start(t)
	room := d.Room(d.Property(), apitest.Body{"name": "Attic", "units": 3})
	d.Connect(room, "booking", apitest.Closed(12, 14))
	want(t, run(t, d, account.Admin, false, true, sheets("room,check-in,nights,guest\nAttic,@12,2,Meera")), "[{bookings {1 0 0}}]")
	d.WantFree(room, 12, "11")
	d.OK("POST /v1/alerts/"+d.Get("/v1/alerts").Items(1)[0].ID()+"/answer", apitest.Body{"answer": "same_guest"})
	d.WantFree(room, 12, "22")
}

func TestOnlyAGuestWhoBookedOnTheSiteGoesWithItsUnlabelledEntry(t *testing.T) {
	for answer, free := range map[string]string{"booked_there": "11", "same_guest": "00"} {
		t.Run(answer, func(t *testing.T) {
			d := apitest.Start(t)
			room := d.Room(d.Property(), apitest.Body{"name": "Attic"})
			booking := d.Connect(room, "booking", apitest.Closed(12, 14))
			want(t, run(t, d, account.Admin, false, true, sheets("room,check-in,nights,guest\nAttic,@12,2,Meera")), "[{bookings {1 0 0}}]")
			d.OK("POST /v1/alerts/"+d.Get("/v1/alerts").Items(1)[0].ID()+"/answer", apitest.Body{"answer": answer})
			d.Cases(0)
			booking.Sell()
			d.OK("POST "+booking.Path+"/release", nil)
			d.WantFree(room, 12, free)
		})
	}
}

// importGuests imports a sheet that has each guest in the Attic for two nights from day 12, and names no site.
func importGuests(t *testing.T, d *apitest.Daemon, names ...string) {
	t.Helper()
	sheet := "room,check-in,nights,guest"
	for _, name := range names {
		sheet += "\nAttic,@12,2," + name
	}
	run(t, d, account.Admin, false, true, sheets(sheet))
}

func answerOnly(d *apitest.Daemon, answer string) {
	d.OK("POST /v1/alerts/"+d.Get("/v1/alerts").Items(1)[0].ID()+"/answer", apitest.Body{"answer": answer})
}

func TestALaterImportIsAskedAboutAnotherBooking(t *testing.T) {
	d := apitest.Start(t)
	room := d.Room(d.Property(), apitest.Body{"name": "Attic", "units": 3})
	d.Connect(room, "airbnb", apitest.Reserved(12, 14, "HMAAAA1111"), apitest.Reserved(12, 14, "HMBBBB2222"))
	importGuests(t, d, "Meera")
	importGuests(t, d, "Meera", "Ravi")
	for _, q := range d.Get("/v1/alerts").Items(2) {
		d.OK("POST /v1/alerts/"+q.ID()+"/answer", apitest.Body{"answer": "same_guest"})
	}
	stays := d.Get("/v1/stays").Items(2)
	if names := stays[0].Str("guest.name") + stays[1].Str("guest.name"); names != "MeeraRavi" && names != "RaviMeera" {
		t.Errorf("the bookings are for %q", names)
	}
}

func TestAnUnlabelledTwinThatGoesUnansweredIsAskedAbout(t *testing.T) {
	d := apitest.Start(t)
	room := d.Room(d.Property(), apitest.Body{"name": "Attic"})
	booking := d.Connect(room, "booking", apitest.Closed(12, 14))
	importGuests(t, d, "Meera")
	booking.Sell()
	d.OK("POST "+booking.Path+"/release", nil)
	d.WantFree(room, 12, "00")
	answerOnly(d, "release")
	d.WantFree(room, 12, "11")
}

func TestATwinHasNotGoneWhenTheHostMovesTheGuestsDates(t *testing.T) {
	d := apitest.Start(t)
	d.Connect(d.Room(d.Property(), apitest.Body{"name": "Attic"}), "airbnb", apitest.Reserved(12, 14, "HMAAAA1111"))
	importGuests(t, d, "Meera")
	d.OK("PATCH /v1/stays/"+d.Get("/v1/alerts").Items(1)[0].Str("stay"), apitest.Body{"check_in": apitest.Day(20), "check_out": apitest.Day(22)})
	d.Get("/v1/alerts").Items(0)
}

func TestSeparatingTakesBackAHandoverThatFollowedAMerger(t *testing.T) {
	d := apitest.Start(t)
	room := d.Room(d.Property(), apitest.Body{"name": "Attic"})
	d.Connect(room, "booking", apitest.Closed(12, 14))
	importGuests(t, d, "Meera")
	answerOnly(d, "same_guest")
	airbnb := d.Connect(room, "airbnb", apitest.Reserved(12, 14, "HMAAAA1111"))
	answerOnly(d, "same_guest")
	d.OK("POST /v1/stays/"+airbnb.Stays(1)[0].ID()+"/unmerge", nil)
	airbnb.Stays(1)[0].Is("guest.name", "")
	d.Get("/v1/stays").Items(3)
}

func TestAnAnswerCanBeUndoneAfterTheEntryHasGone(t *testing.T) {
	for answer, entry := range map[string]apitest.Event{"same_guest": apitest.Reserved(12, 14, "HMAAAA1111"), "block": apitest.Closed(12, 14)} {
		t.Run(answer, func(t *testing.T) {
			d := apitest.Start(t)
			room := d.Room(d.Property(), apitest.Body{"name": "Attic"})
			site := d.Connect(room, map[string]string{"same_guest": "airbnb", "block": "booking"}[answer], entry)
			importGuests(t, d, "Meera")
			path := "POST /v1/rescues/" + d.Cases(1)[0].ID()
			d.OK(path+"/answer", apitest.Body{"answer": answer})
			site.Sell()
			d.OK("POST "+site.Path+"/release", nil)
			d.OK(path+"/undo", nil)
			d.WantFree(room, 12, "00")
		})
	}
}

func TestAnEntryThatFollowedAMovedGuestGoesBackWhenTheyAreSeparated(t *testing.T) {
	d := apitest.Start(t)
	property := d.Property()
	attic, barn := d.Room(property, apitest.Body{"name": "Attic"}), d.Room(property, apitest.Body{"name": "Barn"})
	site := d.Connect(attic, "booking", apitest.Closed(12, 14))
	importGuests(t, d, "Meera")
	path := "/v1/stays/" + d.Get("/v1/alerts").Items(1)[0].Str("stay")
	d.OK("PATCH "+path, apitest.Body{"room": barn})
	answerOnly(d, "same_guest")
	d.WantFree(attic, 12, "11")
	d.OK("POST "+path+"/unmerge", nil)
	site.Sync()
	d.WantFree(attic, 12, "00")
	d.Cases(0)
}

func TestAGuestJoinsAnEntryThatTheHostHasMoved(t *testing.T) {
	d := apitest.Start(t)
	property := d.Property()
	attic, barn := d.Room(property, apitest.Body{"name": "Attic"}), d.Room(property, apitest.Body{"name": "Barn"})
	entry := d.Connect(attic, "booking", apitest.Closed(12, 14)).Stays(1)[0].ID()
	importGuests(t, d, "Meera")
	d.OK("PATCH /v1/stays/"+entry, apitest.Body{"room": barn})
	answerOnly(d, "same_guest")
	d.WantFree(barn, 12, "00")
	d.WantFree(attic, 12, "11")
}

func TestTheGuestsOfOneRangeCanBeAnsweredFromTheMiddle(t *testing.T) {
	d := apitest.Start(t)
	room := d.Room(d.Property(), apitest.Body{"name": "Attic"})
	d.Connect(room, "booking", apitest.Closed(12, 18))
	run(t, d, account.Admin, false, true, sheets("room,check-in,nights,guest\nAttic,@12,2,Meera\nAttic,@14,2,Ravi\nAttic,@16,2,Zoya"))
	about := map[string]string{}
	for _, q := range d.Get("/v1/alerts").Items(3) {
		about[d.Get("/v1/stays/"+q.Str("stay")).Str("guest.name")] = q.ID()
	}
	for _, name := range []string{"Ravi", "Meera", "Zoya"} {
		d.OK("POST /v1/alerts/"+about[name]+"/answer", apitest.Body{"answer": "booked_there"})
	}
	d.Get("/v1/alerts").Items(0)
	d.Cases(0)
	d.WantFree(room, 12, "000000")
}

func TestAQuestionCanBeAnsweredAfterTheGuestHasLeft(t *testing.T) {
	d := apitest.Start(t)
	site := d.Connect(d.Room(d.Property(), apitest.Body{"name": "Attic"}), "booking", apitest.Closed(1, 3))
	run(t, d, account.Admin, false, true, sheets("room,check-in,nights,guest\nAttic,@1,2,Meera"))
	d.Wait(84 * time.Hour)
	site.Sync()
	answerOnly(d, "booked_there")
	d.Get("/v1/alerts").Items(0)
}
