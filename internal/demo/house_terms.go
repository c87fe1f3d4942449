package demo

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"

	"nightbook/internal/account"
	"nightbook/internal/bill"
	"nightbook/master"
	"nightbook/master/terms"
)

// The first homestay alone has terms, money and a front desk.
var (
	gst = []terms.Tax{{Name: "GST", Percent: 5, UpTo: 7500_00}, {Name: "GST", Percent: 18, Above: 7500_00}}

	weeklyDiscount = []terms.Discount{{Nights: 7, Percent: 10}}

	cancellationTerms = terms.Cancellation{{WithinDays: 7, FeePercent: 50}, {WithinDays: 1, FeePercent: 100}}

	// Nobody can have this GSTIN, since no PAN has O for its fourth letter.
	issuer = bill.Issuer{LegalName: "Rawat Homestays", Address: "1 Pretend Lane\nMussoorie, Uttarakhand", GSTIN: "05DEMOX0000X1ZU"}
)

// firstHouse returns the first homestay, and its host.
func (s *story) firstHouse() (master.PropertyID, account.Token) {
	at := s.places[soldTwice]
	return at.property, at.host
}

func (s *story) registerForGST(ctx context.Context) error {
	house, host := s.firstHouse()
	_, err := s.App.UpdateBillIssuer(ctx, host, house, func(i *bill.Issuer) { *i = issuer })
	return err
}

// restrictCottage comes after its bookings, which may begin on any weekday.
func (s *story) restrictCottage(ctx context.Context) error {
	at := s.places[restricted]
	_, err := s.App.UpdateRoom(ctx, at.host, at.id, false, func(d *master.RoomDetails) {
		d.MinStay, d.MaxStay = 2, 14
		d.PreparationNights = 1
	})
	if err != nil {
		return err
	}
	_, err = s.App.EditNights(ctx, at.host, at.id, master.NightsEdit{
		Dates: s.days(0, pricedAhead), Weekdays: []time.Weekday{time.Saturday},
		NightValues: master.NightValues{NightRestrictions: master.NightRestrictions{ClosedToArrival: new(true)}},
	})
	return err
}

func (s *story) bookFamily(ctx context.Context) error {
	details := master.StayDetails{Guest: s.nextGuest(), Note: "The grandparents want the ground floor."}
	details.Guest.Party, details.Guest.Email = 6, "family@example.com"
	family := master.GroupClaim{
		Claim: master.Claim{Dates: s.days(10, 13), StayDetails: details},
		Rooms: []master.GroupRoom{{Room: s.places[downstairs].id, Units: 1}, {Room: s.places[numbered].id, Units: 1}},
	}
	return s.inBooks(ctx, func(_ pgx.Tx, e *master.Editor) error {
		_, err := e.BookGroup(ctx, family)
		return err
	})
}
