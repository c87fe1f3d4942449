package importer_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"nightbook/internal/account"
	"nightbook/internal/importer"
	"nightbook/internal/locale"
	"nightbook/internal/testkit/apitest"
	"nightbook/internal/testkit/channextest"
	"nightbook/master"
)

// The headings of the sites' files.
const (
	bookingFile  = "Book number,Status,Check-in,Check-out,Guest name(s),Unit type,Price,Commission amount,People,Rooms,Booked by"
	airbnbFile   = "Confirmation code,Status,Start date,End date,Guest name,Listing,Earnings,Contact,# of adults,# of children"
	earningsFile = "Confirmation code,Type,Start date,End date,Guest,Listing,Gross earnings,Amount,Service fee,Paid out"
)

// Rows of Booking.com's.
const (
	tara          = "7100000001,ok,@10,@13,Tara Bisht,Attic,9000 INR,1350 INR,2"
	taraLonger    = "7100000001,ok,@10,@14,Tara Bisht,Attic,12000 INR,1800 INR,3"
	taraLater     = "7100000001,ok,@20,@23,Tara Bisht,Attic,9000 INR,1350 INR,2"
	taraCancelled = "7100000001,cancelled_by_guest,@10,@13,Tara Bisht,Attic"
	omar          = "7100000002,ok,@13,@15,Omar Khan,Attic,6000 INR,900 INR,1"
	omarForTara   = "7100000002,ok,@10,@13,Omar Khan,Attic,8000 INR,1200 INR,1"
)

// inn is a property with an Attic and a Barn.
type inn struct {
	*apitest.Daemon

	t                     *testing.T
	property, attic, barn string
}

func newInn(t *testing.T) inn {
	d := apitest.Start(t)
	p := d.Property()
	return inn{d, t, p, d.Room(p, apitest.Body{"name": "Attic"}), d.Room(p, apitest.Body{"name": "Barn"})}
}

func (h inn) importWith(approval importer.Approval, dryRun bool, headings string, rows ...string) importer.Report {
	h.t.Helper()
	im := must(h.App.PlanImport(h.t.Context(), account.Admin, sheets(headings+"\n"+strings.Join(rows, "\n")), importer.Options{Approval: approval}, dryRun))
	if err := h.App.Import(h.t.Context(), account.Admin, im, func() bool { return true }); err != nil || len(im.Report.Problems) > 0 {
		h.t.Fatal(err, im.Report.Problems)
	}
	checkEveryRowIsCounted(h.t, im.Report)
	return im.Report
}

// download imports a file and approves no change.
func (h inn) download(headings string, rows ...string) importer.Report {
	h.t.Helper()
	return h.importWith(importer.Approval{}, false, headings, rows...)
}

func (h inn) apply(headings string, rows ...string) importer.Report {
	h.t.Helper()
	return h.importWith(importer.Approval{All: true}, false, headings, rows...)
}

// wantTold checks a report's bookings, and that its changes and notes are one for each phrase.
func (h inn) wantTold(r importer.Report, bookings importer.Tally, phrases ...string) {
	h.t.Helper()
	var told []string
	for _, c := range r.Changes {
		told = append(told, c.Wording[locale.English])
	}
	for _, n := range r.Notes {
		if n.Row > 0 {
			told = append(told, n.Wording[locale.English])
		}
	}
	if r.Bookings != bookings || !slices.EqualFunc(told, phrases, strings.Contains) {
		h.t.Errorf("%+v %q, want %+v %q", r.Bookings, told, bookings, phrases)
	}
}

func (h inn) guests() []master.Stay {
	filter := master.StayFilter{States: []master.State{master.Confirmed}, Order: master.EarliestArrivalFirst}
	return must(h.App.Stays(h.t.Context(), account.Admin, filter, master.Page[master.Stay]{}))
}

// wantStays checks the standing stays, each written as its guest, kind, days, code, and "tied" if a connection holds it.
func (h inn) wantStays(stays ...string) {
	h.t.Helper()
	var got []string
	for _, s := range h.guests() {
		tied := map[bool]string{false: "tied"}[s.Connection.IsZero()]
		text := fmt.Sprintln(s.Guest.Name, s.Kind, s.Dates.From.Sub(apitest.Today), s.Dates.To.Sub(apitest.Today), s.Code, tied)
		got = append(got, strings.Join(strings.Fields(text), " "))
	}
	if !slices.Equal(got, stays) {
		h.t.Errorf("the stays are %q, want %q", got, stays)
	}
}

func (h inn) wantQuiet() {
	h.t.Helper()
	h.Cases(0)
	h.Get("/v1/alerts").Items(0)
}

func (h inn) path(nth int) string { return "/v1/stays/" + h.guests()[nth].ID.String() }

// drop has a site show only those events, and reopens the rest without the wait.
func (h inn) drop(site *apitest.Site, events ...apitest.Event) {
	site.Sell(events...)
	h.OK("POST "+site.Path+"/release", nil)
}

func TestADownloadsGuestIsTheSitesStayWhicheverComesFirst(t *testing.T) {
	for _, order := range []string{"file connect", "connect file", "empty file sell"} {
		t.Run(order, func(t *testing.T) {
			h := newInn(t)
			var site *apitest.Site
			merged := apitest.Closed(10, 17) // Two guests and a closure.
			for step := range strings.FieldsSeq(order) {
				switch step {
				case "file":
					h.download(bookingFile, tara, omar)
				case "connect":
					site = h.Connect(h.attic, "booking", merged)
				case "empty":
					site = h.Connect(h.attic, "booking")
				default:
					site.Sell(merged)
				}
			}
			all := []string{"Tara Bisht booking 10 13 7100000001 tied", "Omar Khan booking 13 15 7100000002 tied", "unknown 15 17 tied"}
			h.wantStays(all...)
			h.Wait(25 * time.Hour)
			site.Sync()
			h.wantTold(h.download(bookingFile, tara, omar), importer.Tally{Known: 2})
			h.wantStays(all...)
			h.wantQuiet()
			h.Get(h.path(0)).Is("total", 900000).Is("commission", 135000).Is("guest.party", 2)

			h.drop(site, apitest.Closed(13, 17))
			h.WantFree(h.attic, 10, "1110000")
			h.wantTold(h.apply(bookingFile, tara, omar), importer.Tally{Known: 1, Skipped: 1}, "stays so")
			h.WantFree(h.attic, 10, "1110000")
		})
	}
}

func TestADownloadConfirmsASuspectedCase(t *testing.T) {
	for _, closed := range []apitest.Event{apitest.Closed(10, 13), apitest.Closed(8, 15)} {
		t.Run("", func(t *testing.T) {
			h := newInn(t)
			h.Book(h.attic, 12, 13)
			site := h.Connect(h.attic, "booking", closed)
			suspected := h.Cases(1)[0].Is("certainty", "suspected")
			if r := h.importWith(importer.Approval{}, true, bookingFile, tara); !strings.Contains(fmt.Sprint(r.Notes), "double booking") {
				t.Errorf("the check says %v", r.Notes)
			}
			h.download(bookingFile, tara)
			site.Sync()
			h.Cases(1)[0].Is("certainty", "confirmed").Is("id", suspected.ID())
		})
	}
}

func TestASoldStayIsNeverRefused(t *testing.T) {
	h := newInn(t)
	h.Book(h.attic, 12, 13)
	h.wantTold(h.download(bookingFile, tara, "7100000003,ok,@800,@802,Far Off,Attic"), importer.Tally{Added: 2}, "double booking")
	h.Cases(1)[0].Is("certainty", "confirmed")
}

func TestAStayCancelledBeforeTheFirstPollIsAskedAbout(t *testing.T) {
	h := newInn(t)
	h.download(bookingFile, tara)
	h.download(airbnbFile, "HMTEST0001,Confirmed,@10,@12,Lila Roy,Barn", "HMTEST0002,Confirmed,@400,@402,Next Year,Barn")
	booking := h.Connect(h.attic, "booking")
	h.Connect(h.barn, "airbnb", apitest.Reserved(30, 31, "HMTEST0003"))
	for _, q := range h.Get("/v1/alerts").Items(2) {
		if q.Is("kind", "twin_gone").Str("room") == h.barn {
			h.OK("POST /v1/alerts/"+q.ID()+"/answer", apitest.Body{"answer": "release"})
		} else {
			h.OK("POST /v1/alerts/"+q.ID()+"/answer", apitest.Body{"answer": "guest"})
		}
	}
	h.WantFree(h.barn, 10, "11")
	h.Wait(25 * time.Hour)
	booking.Sync()
	h.wantQuiet()

	// A reading has lacked her, so what comes now may be another guest.
	booking.Sell(apitest.Closed(10, 13))
	answerOnly(h.Daemon, "same_guest")
	h.wantTold(h.download(bookingFile, strings.Replace(tara, "9000", "9500", 1)), importer.Tally{Updated: 1}, "to ₹9,500")
	h.Get(h.path(0)).Is("kind", "booking").Is("code", "7100000001").Is("balance", 950000)
}

func TestADownloadLeavesAnEntryThatIsKnownAsSomebodyElse(t *testing.T) {
	for name, questions := range map[string]int{"tara": 0, "Omar": 1} {
		t.Run(name, func(t *testing.T) {
			h := newInn(t)
			h.Connect(h.attic, "booking", apitest.Closed(10, 13))
			h.OK("PATCH "+h.path(0), apitest.Body{"guest": apitest.Body{"name": name}})
			h.download(bookingFile, tara)
			h.Get("/v1/alerts").Items(questions)
			h.Get("/v1/stays?state=confirmed").Items(1 + questions)[0].Is("guest.name", name)
		})
	}
}

func TestAmountsFollowTheSiteAndNeverAPerson(t *testing.T) {
	h := newInn(t)
	h.Connect(h.attic, "airbnb", apitest.Reserved(10, 13, "HMTEST0001"))
	const listed, earned = "HMTEST0001,Confirmed,@10,@13,Lila Roy,Attic,8730,+91 00000 00007,2,1", "HMTEST0001,Reservation,@10,@13,Lila Roy,Attic,9000,8730,270"
	const raised = "HMTEST0001,Reservation,@10,@13,Lila Roy,Attic,10000,9700,300"
	h.wantTold(h.download(airbnbFile, listed), importer.Tally{Updated: 1})
	h.wantTold(h.download(earningsFile, earned), importer.Tally{Updated: 1})
	h.wantTold(h.download(airbnbFile, listed), importer.Tally{Known: 1})
	h.wantStays("Lila Roy booking 10 13 HMTEST0001 tied")
	h.Get(h.path(0)).Is("total", 900000).Is("payout", 873000).Is("commission", 27000).Is("guest.party", 3).Has("guest.phone", "00007")

	h.wantTold(h.download(earningsFile, raised), importer.Tally{Updated: 1}, "payout from ₹8,730 to ₹9,700")
	h.wantTold(h.download(earningsFile, earned), importer.Tally{Known: 1}, "A later file")
	h.download(airbnbFile, listed)
	h.Get(h.path(0)).Is("total", 1000000).Is("payout", 970000)

	h.OK("PATCH "+h.path(0), apitest.Body{"total": 1200000, "guest": apitest.Body{"name": "Lila"}})
	h.wantTold(h.download(earningsFile, "HMTEST0001,Reservation,@10,@13,Lila Roy,Attic,11000,10670,330"), importer.Tally{Updated: 1}, "to ₹10,670", "somebody entered")
	h.Get(h.path(0)).Is("total", 1200000).Is("payout", 1067000).Is("guest.name", "Lila")
}

func TestAChangeIsAppliedOnlyAsItWasShown(t *testing.T) {
	h := newInn(t)
	h.download(bookingFile, tara)
	path := h.path(0)
	h.Create(path+"/payments", apitest.Body{"amount": 100000, "method": "upi"})
	shown := h.download(bookingFile, taraLater)
	h.wantTold(shown, importer.Tally{Waiting: 1}, "Tara Bisht, Booking.com 7100000001: now Attic, Sun")
	approval := shown.Approving([]string{shown.Changes[0].Key})

	h.OK("PATCH "+path, apitest.Body{"room": h.barn})
	h.wantTold(h.importWith(approval, false, bookingFile, taraLater), importer.Tally{Waiting: 1}, "now Barn")
	h.OK("PATCH "+path, apitest.Body{"room": h.attic})
	h.wantTold(h.importWith(approval, false, bookingFile, taraLater), importer.Tally{Updated: 1}, "now Attic")
	h.wantTold(h.apply(bookingFile, tara), importer.Tally{Known: 1}, "may be older")
	h.wantStays("Tara Bisht booking 20 23 7100000001")
	h.WantFree(h.attic, 10, "1111111111000")
	h.Get(path).Is("balance", 800000)
}

func TestGuestsWhoChangePlacesNeverClash(t *testing.T) {
	h := newInn(t)
	h.Connect(h.attic, "booking", apitest.Closed(10, 13))
	h.Connect(h.barn, "booking", apitest.Closed(10, 13))
	inBarn := func(row string) string { return strings.Replace(row, "Attic", "Barn", 1) }
	h.download(bookingFile, tara, inBarn(omarForTara))
	h.wantTold(h.apply(bookingFile, inBarn(tara), omarForTara), importer.Tally{Updated: 2}, "now Barn", "now Attic")
	h.wantStays("Tara Bisht booking 10 13 7100000001 tied", "Omar Khan booking 10 13 7100000002 tied")
	h.Get(h.path(0)).Is("room", h.barn)
	h.Get("/v1/rescues?state=closed").Items(0)
	h.wantQuiet()
}

func TestACancelledNumberIsNeverBroughtBack(t *testing.T) {
	h := newInn(t)
	h.download(bookingFile, tara)
	h.wantTold(h.download(bookingFile, taraCancelled), importer.Tally{Waiting: 1}, "cancelled")
	h.WantFree(h.attic, 10, "000")
	h.apply(bookingFile, taraCancelled, strings.Replace(omar, "ok", "cancelled_by_hotel", 1))
	h.wantTold(h.apply(bookingFile, taraLonger, omar), importer.Tally{Skipped: 2}, "stays so", "lists 7100000002 as cancelled")
	h.wantStays()
}

func TestARowThatItsFeedHasDroppedIsPassedOver(t *testing.T) {
	h := newInn(t)
	h.drop(h.Connect(h.attic, "booking", apitest.Closed(10, 13)))
	h.wantTold(h.download(bookingFile, tara, omar), importer.Tally{Added: 1, Skipped: 1}, "has dropped them", "did not show")
}

func TestACancellationNeverOpensNightsThatAFeedStillShows(t *testing.T) {
	h := newInn(t)
	site := h.Connect(h.attic, "booking", apitest.Closed(10, 13))
	h.download(bookingFile, tara)
	hers := h.path(0)
	h.OK("PATCH "+hers, apitest.Body{"room": h.barn})
	h.wantTold(h.download(bookingFile, tara), importer.Tally{Known: 1})
	h.apply(bookingFile, taraCancelled)
	h.wantStays("unknown 10 13 tied")
	h.WantFree(h.attic, 10, "000")
	h.WantFree(h.barn, 10, "111")
	h.apply(bookingFile, taraCancelled, omarForTara)
	site.Sync()
	h.wantStays("Omar Khan booking 10 13 7100000002 tied")
	h.Get(hers).Is("state", "cancelled").Is("guest.name", "Tara Bisht")
	h.wantQuiet()
}

func TestAResaleEndsRightOnceTheCancellationIsApplied(t *testing.T) {
	h := newInn(t)
	h.Connect(h.attic, "booking", apitest.Closed(10, 13))
	h.download(bookingFile, tara)
	h.wantTold(h.download(bookingFile, taraCancelled, omarForTara), importer.Tally{Waiting: 2}, "Tara", "sold these nights again")
	h.wantQuiet()
	h.apply(bookingFile, taraCancelled, omarForTara)
	h.wantStays("Omar Khan booking 10 13 7100000002 tied")
	h.wantQuiet()
}

func TestAGuestFollowsTheirNewDatesInAFeedWithNoCodes(t *testing.T) {
	h := newInn(t)
	site := h.Connect(h.attic, "booking", apitest.Closed(10, 13))
	h.download(bookingFile, tara)
	path := h.path(0)
	h.wantTold(h.apply(bookingFile, taraLonger), importer.Tally{Known: 1}, "not what Booking.com reports")

	site.Sell(apitest.Closed(10, 14))
	h.wantTold(h.apply(bookingFile, taraLonger), importer.Tally{Updated: 1}, "now Attic", "to ₹12,000")
	h.wantStays("Tara Bisht booking 10 14 7100000001 tied")
	h.Get(path).Is("total", 1200000).Is("guest.party", 3)

	h.drop(site, apitest.Closed(20, 23))
	h.wantTold(h.apply(bookingFile, taraLater), importer.Tally{Updated: 1}, "back in Attic", "to ₹9,000")
	site.Sync()
	h.wantStays("Tara Bisht booking 20 23 7100000001 tied")
	h.Get(path).Is("state", "confirmed").Is("total", 900000)
	h.wantQuiet()
}

func TestAFeedWithCodesOutranksAFile(t *testing.T) {
	h := newInn(t)
	site := h.Connect(h.attic, "airbnb", apitest.Reserved(10, 14, "HMTEST0001"))
	const shorter = "HMTEST0001,Confirmed,@10,@13,Lila Roy,Attic,8730"
	h.wantTold(h.apply(airbnbFile, shorter), importer.Tally{Updated: 1}, "not what Airbnb reports")
	h.wantTold(h.apply(airbnbFile, "HMTEST0001,Canceled by guest,@10,@14,Lila Roy,Attic"), importer.Tally{Known: 1}, "still reports")
	h.wantStays("Lila Roy booking 10 14 HMTEST0001 tied")
	if payout := h.guests()[0].Payout; payout != nil {
		t.Errorf("it took %d, which is for other nights", *payout)
	}
	site.Answer(500, "")
	h.OK("POST "+site.Path+"/sync", nil)
	h.wantTold(h.apply(airbnbFile, shorter), importer.Tally{Known: 1}, "cannot be read")
}

func TestAGuestInTheHouseKeepsTheirCheckIn(t *testing.T) {
	h := newInn(t)
	site := h.Connect(h.attic, "booking", apitest.Closed(0, 6))
	h.Wait((3*24 + 20) * time.Hour) // Before noon on day 4.
	site.Sell(apitest.Closed(4, 6))
	h.download(bookingFile, "7100000001,ok,@0,@2,Tara Bisht,Attic,6000 INR", "7100000002,ok,@2,@6,Omar Khan,Attic,12000 INR")
	for range 2 {
		site.Sync()
		h.Get("/v1/stays?q=Omar").Items(1)[0].Is("check_in", apitest.Day(2)).Is("check_out", apitest.Day(6)).Is("kind", "booking")
		h.Wait(4 * time.Hour)
	}
	h.wantQuiet()
	h.Get("/v1/properties/"+h.property+"/report?from="+apitest.Day(0)+"&to="+apitest.Day(10)).Is("nights_sold", 6).Is("revenue", 1800000)
}

func TestPastStaysGiveTheMonthItsAmountsAndNobodyIsBroughtBack(t *testing.T) {
	h := newInn(t)
	h.Connect(h.attic, "booking", apitest.Closed(10, 13))
	h.Wait(20 * 24 * time.Hour)
	const longAgo = "7100000009,ok,@-400,@-398,Long Gone,Attic,5000 INR,750 INR,2"
	h.wantTold(h.download(bookingFile, tara, omar, longAgo), importer.Tally{Added: 2, Updated: 1})
	h.wantTold(h.download(bookingFile, tara, omar, longAgo), importer.Tally{Known: 3})
	h.wantStays("booking -400 -398 7100000009", "Tara Bisht booking 10 13 7100000001 tied", "Omar Khan booking 13 15 7100000002")
	h.Get("/v1/properties/"+h.property+"/report?from="+apitest.Day(0)+"&to="+apitest.Day(20)).Is("nights_sold", 5).Is("revenue", 1500000)
	h.wantQuiet()
	for _, b := range must(h.App.Balances(t.Context(), account.Admin, h.guests())) {
		if b.ToCollect() != 0 {
			t.Errorf("%s is said to owe, though nobody has recorded any payment", b.Stays[0].Code)
		}
	}
}

func TestTheRoomsOfAReservationShareABalance(t *testing.T) {
	h := newInn(t)
	twin := h.Room(h.property, apitest.Body{"name": "Twin", "units": 3})
	const family = `7100000001,ok,@10,@13,Tara Bisht,"Attic, Twin, Twin",10000 INR,1500 INR,6,3`
	h.Connect(h.attic, "booking", apitest.Closed(10, 13))
	h.download(bookingFile, family)
	h.wantTold(h.download(bookingFile, family), importer.Tally{Known: 3})
	h.Get(h.path(0)).Is("balance", 1000000)
	h.WantFree(twin, 10, "111")
	h.apply(bookingFile, strings.Replace(family, "ok", "cancelled_by_guest", 1))
	h.wantStays("unknown 10 13 tied")
}

func TestABookingThatASheetMadeDirectBecomesItsSites(t *testing.T) {
	h := newInn(t)
	h.download("room,check-in,check-out,guest,reference", "Attic,@10,@13,Tara,7100000001")
	h.Connect(h.attic, "booking", apitest.Closed(10, 13))
	h.download(bookingFile, tara)
	h.wantStays("Tara booking 10 13 7100000001 tied")
	h.wantQuiet()
}

func TestASheetsNumberIsKeptWhenItsFeedHasNone(t *testing.T) {
	h := newInn(t)
	const headings = "room,check-in,check-out,guest,site,reference,status"
	h.download(headings, "Attic,@10,@13,Tara,Booking.com,7100000001")
	h.Connect(h.attic, "booking", apitest.Closed(10, 13))
	h.Get("/v1/stays?reference=7100000001").Items(1)
	h.wantTold(h.apply(headings, "Attic,@10,@13,Tara,Booking.com,7100000001,Cancelled"), importer.Tally{Skipped: 1}, "Cancel it on its page")
}

func TestARowOfASiteConnectedByHandIsThatConnections(t *testing.T) {
	for _, connectFirst := range []bool{true, false} {
		t.Run(fmt.Sprint(connectFirst), func(t *testing.T) {
			h := newInn(t)
			var connection string
			if connectFirst {
				connection = h.Manual(h.attic, nil)
			}
			h.download("room,check-in,check-out,guest,site,reference", "Attic,@10,@13,Tara,MakeMyTrip,NH7001")
			if !connectFirst {
				connection = h.Manual(h.attic, nil)
			}
			h.WantTasks(connection)
			h.Do("POST /v1/connections/"+connection+"/bookings", apitest.Dates(10, 13, apitest.Body{"code": "nh7001"})).Want(409)
			h.Cancel(h.guests()[0].ID.String())
			h.WantFree(h.attic, 10, "111")
		})
	}
}

func TestAHubTakesOverADownloadedStayByItsCode(t *testing.T) {
	d, fake := apitest.StartWithChannex(t)
	p := d.Property()
	h := inn{Daemon: d, t: t, property: p, attic: d.Room(p, apitest.Body{"name": "Attic"})}
	hub := h.ConnectHub(fake, channextest.Property{}, p, h.attic, 1, "booking")
	h.download(bookingFile, tara)
	hub.Revise(hub.Booking("7100000001", 10, 14))
	h.OK("POST "+hub.Path+"/sync", nil)
	h.Get("/v1/stays?state=confirmed").Items(1)[0].Is("check_out", apitest.Day(14)).Is("total", 900000)
	h.wantTold(h.apply(bookingFile, taraLater), importer.Tally{Known: 1}, "not what Booking.com reports")
}

func TestAPartnerTakesOverAnImportedStayByItsCode(t *testing.T) {
	h := newInn(t)
	partner := h.Partner(h.property, nil)
	h.download("room,check-in,check-out,guest,site,reference", "Attic,@10,@13,Tara,"+h.Get(partner.Path).Str("site")+",P-1")
	partner.Put("P-1", 1, "confirmed", h.attic, 10, 14)
	h.wantStays("Tara booking 10 14 P-1 tied")
}
