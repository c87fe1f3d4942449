package importer_test

import (
	"testing"
	"time"

	"nightbook/internal/account"
	"nightbook/internal/bill"
	"nightbook/internal/importer"
	"nightbook/internal/testkit/apitest"
	"nightbook/master"
)

func TestAFilesNewNightsAreClosedUntilAFailingFeedIsRead(t *testing.T) {
	for name, c := range map[string]struct {
		row, meanwhile string
		from, to       int // What the feed shows once it is mended.
		after          string
	}{
		"longer":         {"@10,@15", "00000111", 10, 15, "00000111"},
		"later":          {"@15,@17", "00011001", 15, 17, "11111001"},
		"an older file":  {"@10,@15", "00000111", 10, 13, "00011111"},
		"no other night": {"@10,@12", "00011111", 10, 12, "00111111"},
	} {
		t.Run(name, func(t *testing.T) {
			h := newInn(t)
			site := h.Connect(h.attic, "airbnb", apitest.Reserved(10, 13, "HMTEST0001"))
			site.Sync()
			site.Answer(500, "")
			h.OK("POST "+site.Path+"/sync", nil)
			row := "HMTEST0001,Confirmed," + c.row + ",Lila Roy,Attic,8730"
			h.wantTold(h.apply(airbnbFile, row), importer.Tally{Updated: 1}, "cannot be read")
			h.wantTold(h.apply(airbnbFile, row), importer.Tally{Known: 1}, "cannot be read")
			h.WantFree(h.attic, 10, c.meanwhile)
			h.wantStays("Lila Roy booking 10 13 HMTEST0001 tied")
			h.Cases(0)

			for range 3 {
				site.Sell(apitest.Reserved(c.from, c.to, "HMTEST0001"))
				h.Wait(11 * time.Minute)
			}
			h.WantFree(h.attic, 10, c.after)
			h.Get("/v1/stays?state=confirmed").Items(1)[0].Is("check_out", apitest.Day(c.to)).Is("guest.name", "Lila Roy")
			h.wantQuiet()
			all := master.StayFilter{States: []master.State{master.Confirmed}, Merged: true}
			if stays := must(h.App.Stays(t.Context(), account.Admin, all, master.Page[master.Stay]{})); len(stays) != 1 {
				t.Errorf("%d stays stand for her", len(stays))
			}
		})
	}
}

func TestANewNightThatIsTakenOpensACaseWhileItsFeedFails(t *testing.T) {
	h := newInn(t)
	h.Book(h.attic, 13, 14)
	site := h.Connect(h.attic, "airbnb", apitest.Reserved(10, 13, "HMTEST0001"))
	site.Answer(500, "")
	h.OK("POST "+site.Path+"/sync", nil)
	h.wantTold(h.download(airbnbFile, "HMTEST0001,Confirmed,@10,@14,Lila Roy,Attic"), importer.Tally{Updated: 1}, "cannot be read", "double booking")
	opened := h.Cases(1)[0].Is("certainty", "confirmed")
	site.Sell(apitest.Reserved(10, 14, "HMTEST0001"))
	h.Cases(1)[0].Is("id", opened.ID())
}

func TestAListingsRoomCanBePutRightAgain(t *testing.T) {
	h := newInn(t)
	files := sheets(bookingFile + "\n7100000001,ok,@10,@13,Tara Bisht,Double Room")
	for _, room := range []string{"Attic", "Barn", "Attic"} {
		answers := importer.Answers{importer.AnswerKey(importer.AsksRoom, "Double Room"): room}
		im := must(h.App.PlanImport(t.Context(), account.Admin, files, importer.Options{Answers: answers, Approval: importer.Approval{All: true}}, false))
		if err := h.App.Import(t.Context(), account.Admin, im, func() bool { return true }); err != nil {
			t.Fatal(err)
		}
	}
	h.WantFree(h.attic, 10, "000")
	h.WantFree(h.barn, 10, "111")
}

func TestABillFollowsAnAppliedChangeOnlyOnceItIsIssuedAgain(t *testing.T) {
	h, ctx := newInn(t), t.Context()
	h.download(bookingFile, "7100000001,ok,@0,@3,Tara Bisht,Attic,9000 INR,1350 INR,2")
	id, path := h.guests()[0].ID, h.path(0)
	h.OK("POST "+path+"/check-in", nil)
	first := must(h.App.IssueBill(ctx, account.Admin, id, bill.Request{}))
	h.wantTold(h.apply(bookingFile, "7100000001,ok,@0,@4,Tara Bisht,Attic,12000 INR,1800 INR,2"), importer.Tally{Updated: 1}, "now Attic", "to ₹12,000")
	h.Get("/v1/bills/"+first.ID.String()).Is("total", 900000)
	if second := must(h.App.IssueBill(ctx, account.Admin, id, bill.Request{Replace: true})); second.Total != 1200000 {
		t.Errorf("the new bill is for %d", second.Total)
	}
	if s := h.guests()[0]; !s.HasArrived() || master.FindStaleTotal([]master.Stay{s}) != nil {
		t.Errorf("%+v", s)
	}
}

func TestAnEarlyDepartureCanBeUndoneAfterAnAppliedChange(t *testing.T) {
	h := newInn(t)
	h.download(bookingFile, "7100000001,ok,@0,@4,Tara Bisht,Attic,12000 INR")
	path := h.path(0)
	h.Wait(48 * time.Hour)
	h.OK("POST "+path+"/early-departure", nil)
	h.apply(bookingFile, "7100000001,ok,@0,@3,Tara Bisht,Attic,9000 INR")
	h.WantFree(h.attic, 2, "11")
	h.OK("POST "+path+"/reinstate", nil)
	h.WantFree(h.attic, 2, "01")
	if stays := h.guests(); master.FindStaleTotal(stays) != nil || stays[0].Total() != 900000 {
		t.Errorf("%+v", stays[0].Quote)
	}
}
