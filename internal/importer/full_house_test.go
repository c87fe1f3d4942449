package importer_test

import (
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"nightbook/internal/account"
	"nightbook/internal/app"
	"nightbook/internal/bill"
	"nightbook/internal/testkit/apitest"
	"nightbook/master"
	"nightbook/master/terms"
)

// fullHouse gives a host a property that uses every field, and leaves the clock at day 2.
func fullHouse(t *testing.T, d *apitest.Daemon, host account.Token) *apitest.Site {
	ctx, a := t.Context(), d.App
	gst := []terms.Tax{{Name: "GST", Percent: 5, UpTo: 7500_00}, {Name: "GST", Percent: 18, Above: 7500_00}}
	p := must(a.CreateProperty(ctx, host, host.Account, master.PropertyDetails{
		Name: "Deodar", Timezone: "Asia/Kolkata", Currency: "INR", Town: "Manali", Phone: "+91 00000 00001", Latitude: new(32.2), Longitude: new(77.2),
		TakesRescues: true, RefuseUnchecked: true, Cancellation: terms.Cancellation{{WithinDays: 7, FeePercent: 50}, {WithinDays: 1, FeePercent: 75.5}},
		PropertyTariff: master.PropertyTariff{Taxes: gst, StayDiscounts: []terms.Discount{{Nights: 4, Percent: 7.5}, {Nights: 28, Percent: 20}}},
	}))
	must(a.UpdateBillIssuer(ctx, host, p.ID, func(i *bill.Issuer) {
		*i = bill.Issuer{LegalName: "=Deodar & Co", Address: "1 Mall Road,\nManali", GSTIN: "05DEMOX0000X1ZU"}
	}))
	room := func(name string, more master.RoomDetails) master.RoomID {
		more.Name, more.Price, more.MinStay, more.Sleeps, more.Units, more.Grade = name, 4000_50, 1, 3, max(1, more.Units), 4
		return must(a.AddRoom(ctx, host, p.ID, more)).ID
	}
	attic := room("Attic", master.RoomDetails{
		Units: 3, UnitNames: []string{"101", "102", "Rose"}, Features: []string{"heater"}, PreparationNights: 1,
		RoomTariff:       master.RoomTariff{IncludedGuests: 2, ExtraGuestPrice: 700_00},
		RoomRestrictions: master.RoomRestrictions{MaxStay: 14, Notice: terms.Notice{Days: 1, CutOff: "18:00"}},
	})
	loft, den := room("Loft", master.RoomDetails{}), room("Den", master.RoomDetails{})
	room("Cottage", master.RoomDetails{Contains: []master.RoomID{loft}})
	for day, values := range map[int]master.NightValues{
		3:  {Price: new(terms.Money(9000_00))},
		15: {MinStay: new(2), Units: new(2), Closed: new(true)},
		17: {NightRestrictions: master.NightRestrictions{MaxStay: new(3)}},
		19: {NightRestrictions: master.NightRestrictions{ClosedToArrival: new(true), ClosedToDeparture: new(true)}},
	} {
		must(a.EditNights(ctx, host, attic, master.NightsEdit{Dates: apitest.Days(day, day+1), NightValues: values}))
	}

	claim := func(name string, room master.RoomID, from, to int) master.Claim {
		guest := master.Guest{Name: name, Phone: "+91 00000 00002", Party: 3, Email: "guest@example.com"}
		return master.Claim{Room: room, Dates: apitest.Days(from, to), Units: 1, Waive: terms.WaiveAll, StayDetails: master.StayDetails{Guest: guest, Note: "Late"}}
	}
	book := func(c master.Claim, sameGuest ...master.StayID) master.StayID {
		return must(a.Book(ctx, host, c, sameGuest)).ID
	}
	pay := func(id master.StayID, amount terms.Money, method master.PaymentMethod, reference string) {
		must(a.RecordPayment(ctx, host, id, master.NewPayment{Amount: amount, Method: method, Reference: reference}))
	}
	update := func(id master.StayID, change func(*app.StayEdit)) { must(a.UpdateStay(ctx, host, id, change)) }

	// Her nights fall in both slabs, and she pays the same amount twice.
	first := claim("Asha", attic, 0, 5)
	first.Reference = "DIARY-1"
	asha := book(first)
	must(a.CheckIn(ctx, host, asha, []string{"Rose"}))
	pay(asha, 2000_00, "upi", "UTR 1 | paid on 2 Mar;-ref")
	pay(asha, 2000_00, "cash", "")
	pay(asha, -500_25, "bank", "")
	must(a.IssueBill(ctx, host, asha, bill.Request{}))
	leavesEarly, noShow := book(claim("Bina", attic, 0, 5)), book(claim("Chitra", loft, 1, 5))
	must(a.CheckIn(ctx, host, leavesEarly, nil))
	pay(noShow, 1000_00, "card", "")

	// A family whose first room will be past, and which cancels another for a fee.
	var family []master.Stay
	err := pgx.BeginFunc(ctx, d.Pool, func(tx pgx.Tx) (err error) {
		family, err = must(master.Lock(ctx, tx, p.ID, "test")).BookGroup(ctx, master.GroupClaim{Claim: claim("Esha", den, 0, 4), Rooms: []master.GroupRoom{
			{Room: den, Units: 1, Then: []master.RoomChange{{Room: attic, From: apitest.Today.Add(1)}}},
		}})
		if err != nil {
			return err
		}
		extra, err := must(master.Lock(ctx, tx, p.ID, "test")).AddToGroup(ctx, family[0].ID, claim("Esha", loft, 6, 8))
		family = append(family, extra)
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	pay(family[0].ID, 3000_00, "upi", "")
	pay(family[2].ID, 1500_00, "upi", "")
	must(a.Cancel(ctx, host, family[2].ID, master.Cancellation{By: master.ByGuest}))

	airbnb := d.Connect(den.String(), "airbnb",
		apitest.Reserved(1, 4, "HMAAAA1111"), apitest.Reserved(10, 12, "HMBBBB2222"), apitest.Reserved(20, 22, "HMCCCC3333"))
	sold := must(a.Stays(ctx, host, master.StayFilter{Room: den, Dates: apitest.Days(1, 30), Order: master.EarliestArrivalFirst}, master.Page[master.Stay]{}))
	update(sold[0].ID, func(e *app.StayEdit) { e.Guest.Name = "Farid" })
	update(sold[1].ID, func(e *app.StayEdit) {
		e.Guest.Name, e.Price.AgreedTotal = "Gita", new(terms.Money(9000_00))
		e.Amounts = master.Amounts{Payout: new(terms.Money(7600_00)), Commission: new(terms.Money(1400_00))}
	})
	// One guest in two merged stays, each with some of the money.
	update(sold[2].ID, func(e *app.StayEdit) { e.Amounts.Payout = new(terms.Money(6000_00)) })
	pay(sold[2].ID, 1000_00, master.ThroughSite, "")
	pay(book(claim("Hari", den, 20, 22), sold[2].ID), 300_00, "cash", "")

	d.Wait(48 * time.Hour)
	airbnb.Sync()
	must(a.CheckOut(ctx, host, leavesEarly))
	must(a.DepartEarly(ctx, host, leavesEarly, 0))
	must(a.MarkNoShow(ctx, host, noShow))
	must(a.MarkNoShow(ctx, host, sold[0].ID))
	book(claim("Indu", den, 2, 4))

	// The totals so far keep their taxes. One is then made with none, and one is a gift.
	must(a.UpdateProperty(ctx, host, p.ID, func(d *master.PropertyDetails) { d.Taxes = nil }))
	book(claim("Jaya", loft, 25, 27))
	must(a.UpdateProperty(ctx, host, p.ID, func(d *master.PropertyDetails) {
		d.Taxes = []terms.Tax{{Name: "GST", Percent: 12}, {Name: "Hill | 2% cess", Percent: 0.5, Above: 1000_00, UpTo: 9000_00}}
	}))
	gift := claim("Dev", loft, 2, 4)
	gift.AgreedTotal = new(terms.Money(0))
	book(gift)

	// A booking app's sale, after which the house sells through apps no more.
	throughApp := claim("Kiran", loft, 28, 29)
	throughApp.Waive = terms.WaiveNothing
	must(a.Book(ctx, account.Token{Role: account.Seller, Name: "=Hill Stays"}, throughApp, nil))
	must(a.UpdateProperty(ctx, host, p.ID, func(d *master.PropertyDetails) { d.KeptFromApps = true }))
	return airbnb
}
