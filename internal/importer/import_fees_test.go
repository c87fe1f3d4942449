package importer_test

import (
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"nightbook/internal/account"
	"nightbook/internal/importer"
	"nightbook/internal/testkit/apitest"
	"nightbook/master"
)

const (
	datedEarningsFile = earningsFile + ",Date"

	lilaBooked    = "HMTEST0001,Reservation,@10,@13,Lila Roy,Attic,9000,8730,270,,@11"
	lilaCancelled = "HMTEST0001,Canceled by guest,@10,@13,Lila Roy,Attic,4365"
	lilaCharged   = "HMTEST0001,Reservation,@10,@13,Lila Roy,Attic,4500,4365,135,,@11"
)

func (h inn) cancelledGuest() string {
	filter := master.StayFilter{States: []master.State{master.Cancelled}}
	stays := must(h.App.Stays(h.t.Context(), account.Admin, filter, master.Page[master.Stay]{}))
	if len(stays) != 1 {
		h.t.Fatalf("%d stays are cancelled", len(stays))
	}
	return "/v1/stays/" + stays[0].ID.String()
}

func TestWhatASitePaysForACancelledStayIsItsFee(t *testing.T) {
	for name, before := range map[string]func(inn){
		"never here":        func(inn) {},
		"cancelled by file": func(h inn) { h.download(datedEarningsFile, lilaBooked) },
		"dropped by its feed": func(h inn) {
			site := h.Connect(h.attic, "airbnb", apitest.Reserved(10, 13, "HMTEST0001"))
			h.download(datedEarningsFile, lilaBooked)
			h.drop(site)
		},
	} {
		t.Run(name, func(t *testing.T) {
			h := newInn(t)
			before(h)
			if r := h.apply(airbnbFile, lilaCancelled); !strings.Contains(r.Notes[0].Wording["en"], "cancellation fee of ₹4,365") {
				t.Error(r.Notes)
			}
			h.month().Is("cancellation_fees", 436500).Is("commission", 0).Is("revenue", 0)
			h.wantTold(h.apply(datedEarningsFile, lilaCharged), importer.Tally{Updated: 1}, "cancellation fee from ₹4,365 to ₹4,500")
			h.wantTold(h.apply(airbnbFile, lilaCancelled), importer.Tally{Known: 1})
			h.wantTold(h.apply(datedEarningsFile, lilaBooked), importer.Tally{Skipped: 1}, "₹8,730 for HMTEST0001 was not counted", "stays so")
			h.month().Is("cancellation_fees", 450000).Is("commission", 13500).Is("owed", 0)
			h.Get(h.cancelledGuest()).Is("balance", 0).Is("guest.name", "Lila Roy")
			h.WantFree(h.attic, 10, "111")
			h.wantQuiet()
		})
	}
}

func TestEarningsAloneGiveAFeeOnceItIsPaid(t *testing.T) {
	h := newInn(t)
	h.drop(h.Connect(h.attic, "airbnb", apitest.Reserved(10, 13, "HMTEST0001")))
	h.apply(datedEarningsFile, lilaCharged)
	h.month().Is("cancellation_fees", 0)
	h.Wait(12 * 24 * time.Hour)
	h.wantTold(h.apply(datedEarningsFile, lilaCharged), importer.Tally{Updated: 1}, "cancellation fee of ₹4,500")
	h.month().Is("cancellation_fees", 450000)

	h.OK("PATCH "+h.cancelledGuest(), apitest.Body{"fee": 400000})
	h.wantTold(h.apply(airbnbFile, strings.Replace(lilaCancelled, "4365", "2000", 1)), importer.Tally{Known: 1}, "somebody entered")
	h.month().Is("cancellation_fees", 400000)
}

func TestThePriceOfACancelledRowIsNoFee(t *testing.T) {
	h := newInn(t)
	h.wantTold(h.apply(bookingFile, taraCancelled+",9000 INR,1350 INR"), importer.Tally{Skipped: 1})
	h.wantTold(h.apply(airbnbFile, "HMTEST0001,Request expired,@10,@13,Lila Roy,Attic,8730", "HMTEST0002,Canceled by Airbnb,@10,@13,Om,Attic,₹0.00"), importer.Tally{Skipped: 2})
	h.month().Is("cancellation_fees", 0)
}

func TestAGuestWhoIsBackLosesTheirFee(t *testing.T) {
	h := newInn(t)
	h.download(datedEarningsFile, lilaBooked)
	path := h.path(0)
	h.Cancel(h.guests()[0].ID.String())
	h.Wait(12 * 24 * time.Hour)
	h.apply(datedEarningsFile, lilaCharged)
	h.Get(path).Is("payout", 436500)
	err := pgx.BeginFunc(t.Context(), h.Pool, func(tx pgx.Tx) error {
		s := must(h.App.Stays(t.Context(), account.Admin, master.StayFilter{States: []master.State{master.Cancelled}}, master.Page[master.Stay]{}))[0]
		_, err := must(master.Lock(t.Context(), tx, s.Property, "test")).ReviseFromDownload(t.Context(), s.ID, s.Room, s.Dates)
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	h.apply(datedEarningsFile, lilaBooked)
	h.Get(path).Is("payout", 873000).Is("commission", 27000)
	h.month().Is("cancellation_fees", 0).Is("revenue", 900000)
}

func TestMoneyThatIsNotCountedIsNamed(t *testing.T) {
	h := newInn(t)
	r := h.download(datedEarningsFile, lilaBooked, "HMTEST0001,Resolution Adjustment,,,,,,-700,,,@14", "HMTEST0002,Adjustment,,,,,,-970,-30,,@14")
	h.wantTold(r, importer.Tally{Added: 1}, "“Resolution Adjustment” of -700 was not counted", "“Adjustment” of -970 was not counted")
	if passed := r.Files[0].ByReason(); len(passed) != 1 || passed[0].Reason != importer.IsUncounted {
		t.Error(passed)
	}
}

func TestTheListingOfACancelledStayIsAskedAboutOnlyIfItHasAFee(t *testing.T) {
	h := newListed(t, apitest.Start(t), "Asha")
	h.wantAsked("airbnb:Snow view", airbnbFile+
		"\nHMTEST0001,Canceled by guest,@10,@13,Lila Roy,Snow view,4365\nHMTEST0002,Canceled by guest,@10,@13,Om Das,Cabin,0")
}
