package importer

import (
	"strings"
	"testing"

	"nightbook/master"
)

func TestStatuses(t *testing.T) {
	for want, cells := range map[status]string{
		coming:    "Confirmed|OK|checked-in|Advance paid|Confirmed (paid)|पक्की",
		pending:   "Held|On hold|Tentative|Awaiting payment|Cancellation requested|Not confirmed",
		cancelled: "Canceled by Airbnb|cancelled_by_hotel|Cancelled - refunded|Cancelled by guest (no refund)|Cancelled by Booking.com|no_show|रद्द",
		enquiry:   "Enquiry|INQUIRY|Waitlist",
		"":        "Cancelled?|Not cancelled|Cancelled by mistake|Confirmed (cancelled)|Cancelled, then rebooked|Maybe|✓",
	} {
		for cell := range strings.SplitSeq(cells, "|") {
			if got := layouts.statuses.meaning(cell); got != want {
				t.Errorf("%s means %q, want %q", cell, got, want)
			}
		}
	}
	changeDeclined := strings.Replace(airbnbReservations, "Canceled by Airbnb", "Trip change declined", 1)
	if got := said(placed(t, Options{}, changeDeclined)); !strings.Contains(got, "HMQ2 2027-02-06") {
		t.Error(got)
	}
}

func TestAnUnknownStatusIsAskedAboutOnce(t *testing.T) {
	const file = "Room,Check-in,Nights,Guest,Status\nA,2027-02-01,1,Om,Maybe\nA,2027-02-02,1,Zoë,Off\nA,2027-02-03,1,Lata,MAYBE.\nA,2026-12-01,1,Ira,Gone"
	if got := asked(plan(t, file, "")); got != "status maybe [2, 4] coming cancelled; status off [3] coming cancelled" {
		t.Error(got)
	}
	p := planWith(t, Options{Answers: Answers{AnswerKey(AsksStatus, "maybe"): "coming", AnswerKey(AsksStatus, "OFF"): "cancelled"}}, file)
	if got := said(p); asked(p) != "" || strings.Contains(got, "Zoë") || !strings.Contains(got, "Lata") {
		t.Error(got, asked(p))
	}
}

func TestAnExportsHoldIsNoBooking(t *testing.T) {
	p := plan(t, "property,room,check_in,check_out,kind,status,units,site\nP,A,2027-02-01,2027-02-02,booking,held,1,direct\nP,A,2027-03-04,2027-05-04,booking,confirmed,1,mmt", "")
	if got := said(p); got != "mmt 2027-03-04 to 2027-05-04 0 //" || asked(p)+remarks(p) != "" {
		t.Error(got, asked(p), remarks(p))
	}
}

func TestADayAndMonthThatWereChangedOverAreNoticed(t *testing.T) {
	const slip = "stay 1.csv:3 [3] 2027-04-03/2027-04-05 2027-03-04/2027-05-04"
	for name, c := range map[string]struct{ rows, asks, reads string }{
		"typed month first":         {"A,13/03/2027,15/03/2027\nA,04/03/2027,04/05/2027", slip, ""},
		"converted by Excel":        {"A,13/03/2027,15/03/2027\nA,2027-03-04,2027-05-04", slip, ""},
		"all converted":             {"A,2027-02-01,2027-02-03\nA,2027-03-04,2027-05-04", slip, ""},
		"only the check-out":        {"A,13/03/2027,15/03/2027\nA,04/05/2027,05/06/2027", "stay 1.csv:3 [3] 2027-05-04/2027-05-06 2027-05-04/2027-06-05", ""},
		"converted, with no end":    {"A,13/03/2027,,2\nA,2027-03-04,,2", "stay 1.csv:3 [3] 2027-04-03/2027-04-05 2027-03-04/2027-03-06", ""},
		"the nights settle a file":  {"A,04/03/2027,04/05/2027,2", "", "2027-04-03 to 2027-04-05"},
		"the nights settle a row":   {"A,13/03/2027,15/03/2027,2\nA,2027-03-04,2027-05-04,2", "", "2027-04-03 to 2027-04-05"},
		"a long stay and its count": {"A,13/03/2027,15/03/2027\nA,04/03/2027,04/05/2027,61", "", "2027-03-04 to 2027-05-04"},
		"a long stay in words":      {"A,4 Mar 2027,4 May 2027", "", "2027-03-04 to 2027-05-04"},
		"a long stay among others":  {"A,2027-03-13,2027-03-15\nA,2027-03-04,2027-05-04", "", "2027-03-04 to 2027-05-04"},
	} {
		if p := plan(t, "Room,Check-in,Check-out,Nights\n"+c.rows, ""); asked(p) != c.asks || !strings.Contains(said(p), c.reads) {
			t.Errorf("%s: asks %q, reads %s", name, asked(p), said(p))
		}
	}
	for _, answer := range []string{"2027-04-03/2027-04-05", "2027-03-04/2027-05-04"} {
		p := planWith(t, Options{Dates: DayFirst, Answers: Answers{AnswerKey(AsksStay, "1.csv:2"): answer}}, "Room,Check-in,Check-out\nA,04/03/2027,04/05/2027")
		if asked(p) != "" || !strings.HasPrefix(said(p), strings.Replace(answer, "/", " to ", 1)) {
			t.Error(asked(p), said(p))
		}
	}
}

func TestAJanuaryThatWasGivenThePastYearIsAskedAbout(t *testing.T) {
	sheet := func(dates string) string {
		return "Room,Nights,Check-in\nA,2," + strings.ReplaceAll(dates, " ", "\nA,2,")
	}
	const history = "2026-01-09 2026-04-02 2026-09-20 2026-11-25 2026-12-28"
	for dates, rows := range map[string]string{
		"2026-01-05":                                  "2",
		"2026-12-28 2026-01-05 2026-02-14":            "3-4",
		"2026-01-05 2026-12-28":                       "2",
		history + " 2026-01-05":                       "7",
		history:                                       "",
		"2026-12-28 2026-10-01 2026-01-09":            "",
		"2026-12-01 2025-06-01":                       "",
		"2026-09-20 2026-01-05 2026-10-15 2026-11-25": "3",
	} {
		want := "year 1.csv [" + rows + "] next past"
		if got := asked(plan(t, sheet(dates), "")); rows != "" && got != want || rows == "" && got != "" {
			t.Errorf("%s: %q", dates, got)
		}
	}
	for answer, want := range map[string]string{"next": "2027-01-05 to 2027-01-07", "past": "2026-01-05 to 2026-01-07"} {
		p := planWith(t, Options{Answers: Answers{AnswerKey(AsksYear, "1.csv"): answer}}, sheet(history+" 2026-01-05"))
		if got := said(p); asked(p) != "" || !strings.HasPrefix(got, "2026-01-09") || !strings.Contains(got, want) {
			t.Error(answer, got)
		}
	}
}

func TestACheckOutInTheNewYear(t *testing.T) {
	p := plan(t, "Room,Check-in,Check-out\nA,30 Dec 2026,2 Jan 2026\nA,20 Mar 2027,18 Mar 2027", "")
	if said(p) != "2026-12-30 to 2027-01-02 0 //" || !strings.Contains(remarks(p), "in the new year") || len(p.Report.Problems) != 1 {
		t.Error(said(p), remarks(p))
	}
}

func TestAGuestsStateIsNoStatus(t *testing.T) {
	const file = "Room,Check-in,Nights,State\nA,2027-02-13,1,Kerala"
	if p := plan(t, file, ""); asked(p) != "" || !strings.Contains(remarks(p), "not read: State") {
		t.Error(asked(p), remarks(p))
	}
	if got := asked(plan(t, file+"\nA,2027-02-14,1,Cancelled", "")); got != "status kerala [2] coming cancelled" {
		t.Error(got)
	}
}

func TestSitesByTheirOtherNames(t *testing.T) {
	for cell, want := range map[string]string{
		"MMT": "makemytrip", "Goibibo": "makemytrip", "Make My Trip": "makemytrip", "BDC": "booking", "Air BnB": "airbnb", "www.airbnb.co.in": "airbnb",
		"Agoda.com": "agoda", "Repeat guest": master.Direct, "Yatra": "yatra",
	} {
		p := plan(t, "Room,Check-in,Nights,Source\nA,2027-02-13,1,"+cell, "")
		if got := p.Properties[0].Bookings[0].Source; got != want || strings.Contains(remarks(p), "no site that we know") != (want == "yatra") {
			t.Errorf("%s is %s: %s", cell, got, remarks(p))
		}
	}
}

func TestASheetsOtherCurrencyIsNotTheProperty(t *testing.T) {
	for columns, same := range map[string]bool{"Total (USD)\n": false, "Total ($)\n": false, "Currency,Total\nEUR,": false, "Total (₹)\n": true, "Currency,Total\nRs,": true, "Total (GST)\n": true} {
		total := plan(t, "Room,Check-in,Nights,"+strings.Replace(columns, "\n", "\nA,2027-02-13,1,", 1)+"120", "").Properties[0].Bookings[0].details["total"]
		total.property = &master.Property{PropertyDetails: master.PropertyDetails{Currency: "INR"}}
		if _, err := total.amount(); (err == nil) != same {
			t.Errorf("%q: %v", columns, err)
		}
	}
}

func TestAPartyIsNotOnlyItsChildren(t *testing.T) {
	for cells, want := range map[string]int{",2,1": 3, ",2,": 2, ",,2": 0, "4,,2": 4} {
		p := plan(t, "Room,Check-in,Nights,Guests,Adults,Children\nA,2027-02-13,1,"+cells, "")
		if got := p.Properties[0].Bookings[0].Guest.Party; got != want {
			t.Errorf("%q is a party of %d, want %d", cells, got, want)
		}
	}
}
