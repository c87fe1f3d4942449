package importer_test

import (
	"strings"
	"testing"
	"time"

	"nightbook/internal/importer"
	"nightbook/internal/testkit/apitest"
)

const agodaFile = "Booking ID,Status,StayDateFrom,StayDateTo,Customer_Name,RoomType"

// onHospitable is Lila's reservation of Airbnb's, as a program that manages the listing shows it.
func onHospitable(from, to int) apitest.Event {
	date := func(day int) string { return strings.ReplaceAll(apitest.Day(day), "-", "") }
	return apitest.Event("BEGIN:VEVENT\r\nUID:1@reservations.hospitable.com\r\nDTSTART;VALUE=DATE:" + date(from) + "\r\nDTEND;VALUE=DATE:" + date(to) +
		"\r\nSUMMARY:Lila Roy (HMTEST0001)\r\nDESCRIPTION:Name: Lila Roy\\nReservation Code: HMTEST0001\r\nEND:VEVENT\r\n")
}

func TestADownloadAndAnotherFeedWithItsCodeAreOneGuest(t *testing.T) {
	const lila = "HMTEST0001,Confirmed,@10,@13,Lila Roy,Attic,8730"
	for _, order := range []string{"hospitable file airbnb", "file hospitable airbnb", "airbnb hospitable file"} {
		t.Run(order, func(t *testing.T) {
			h := newInn(t)
			for step := range strings.FieldsSeq(order + " file") {
				switch step {
				case "file":
					h.download(airbnbFile, lila)
				case "hospitable":
					h.Connect(h.attic, "hospitable", onHospitable(10, 13))
				default:
					h.Connect(h.attic, "airbnb", apitest.Reserved(10, 13, "HMTEST0001"))
				}
				h.Get("/v1/stays?state=confirmed").Items(1)
				h.wantQuiet()
			}
			h.Get("/v1/properties/"+h.property+"/report?from="+apitest.Day(0)+"&to="+apitest.Day(20)).Is("nights_sold", 3).Is("revenue", 873000)
		})
	}
	t.Run("an older file", func(t *testing.T) {
		h := newInn(t)
		h.Connect(h.attic, "hospitable", onHospitable(20, 23))
		h.wantTold(h.apply(airbnbFile, lila), importer.Tally{Updated: 1}, "may be older")
		h.wantStays("Lila Roy booking 20 23 HMTEST0001 tied")
	})
}

func TestTwoSitesMayGiveTheSameNumber(t *testing.T) {
	h := newInn(t)
	h.download(bookingFile, tara)
	h.wantTold(h.apply(agodaFile, "7100000001,Confirmed,@20,@22,Omar Khan,Barn"), importer.Tally{Added: 1})
	h.wantStays("Tara Bisht booking 10 13 7100000001", "Omar Khan booking 20 22 7100000001")
	h.download(bookingFile, omar)
	h.wantTold(h.apply(agodaFile, "7100000002,Cancelled,@13,@15,Lila Roy,Barn"), importer.Tally{Skipped: 1})
	h.WantFree(h.attic, 10, "00000")
}

func TestAFamilyNameMakesNoTwoGuestsOne(t *testing.T) {
	const headings, inTwin = "room,check-in,check-out,guest,site", "7100000001,ok,@10,@13,Tara Bisht,Twin"
	for name, free := range map[string]string{"Mohan Bisht": "111", "Mrs. T. Bisht": "222", "tara": "222"} {
		for _, sheetFirst := range []bool{true, false} {
			t.Run(name, func(t *testing.T) {
				h := newInn(t)
				twin := h.Room(h.property, apitest.Body{"name": "Twin", "units": 3})
				if !sheetFirst {
					h.download(bookingFile, inTwin)
				}
				h.download(headings, "Twin,@10,@13,"+name+",Booking.com")
				h.download(bookingFile, inTwin)
				h.WantFree(twin, 10, free)
			})
		}
	}
}

func TestADownloadBringsBackNoDetailThatHasGone(t *testing.T) {
	const lila = "HMTEST0001,Confirmed,@0,@3,Lila Roy,Attic,8730,+91 00000 00007"
	t.Run("cleared", func(t *testing.T) {
		h := newInn(t)
		h.download(airbnbFile, lila)
		h.OK("PATCH "+h.path(0), apitest.Body{"guest": apitest.Body{"name": "", "phone": ""}})
		h.wantTold(h.download(airbnbFile, lila), importer.Tally{Known: 1})
		h.wantStays("booking 0 3 HMTEST0001")
	})
	t.Run("past its time, in a cancelled row", func(t *testing.T) {
		h := newInn(t)
		h.Connect(h.attic, "airbnb", apitest.Reserved(0, 3, "HMTEST0001"))
		h.OK("POST "+h.path(0)+"/check-in", nil)
		h.Wait(200 * 24 * time.Hour)
		h.apply(airbnbFile, strings.Replace(lila, "Confirmed", "Canceled by guest", 1))
		h.wantStays("booking 0 3 HMTEST0001 tied")
	})
}

func TestADownloadNamesAGuestWhoWasWronglyCountedAsAnother(t *testing.T) {
	const lila = "HMTEST0001,Confirmed,@10,@13,Lila Roy,Attic"
	h := newInn(t)
	direct := h.Book(h.attic, 10, 13)
	h.OK("PATCH /v1/stays/"+direct, apitest.Body{"guest": apitest.Body{"name": "Tara Bisht"}})
	entry := h.Connect(h.attic, "airbnb", apitest.Reserved(10, 13, "HMTEST0001")).Stays(1)[0].ID()
	h.OK("POST /v1/stays/merge", apitest.Body{"stays": []string{direct, entry}})
	h.download(airbnbFile, lila)
	h.OK("POST /v1/stays/"+entry+"/unmerge", nil)
	h.download(airbnbFile, lila)
	h.Get("/v1/stays/"+entry).Is("guest.name", "Lila Roy")
}

func TestADownloadSaysWhenItsGuestMayBeHereAsDirect(t *testing.T) {
	for name, told := range map[string][]string{"Mrs. T. Bisht": {"booking of your own"}, "Mohan Bisht": nil} {
		t.Run(name, func(t *testing.T) {
			h := newInn(t)
			twin := h.Room(h.property, apitest.Body{"name": "Twin", "units": 3})
			h.OK("PATCH /v1/stays/"+h.Book(twin, 10, 13), apitest.Body{"guest": apitest.Body{"name": name}})
			h.wantTold(h.download(bookingFile, "7100000001,ok,@10,@13,Tara Bisht,Twin"), importer.Tally{Added: 1}, told...)
			h.WantFree(twin, 10, "111")
		})
	}
}
