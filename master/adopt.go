package master

import (
	"cmp"
	"context"

	"nightbook/master/night"
)

// Disown makes a seller's stays ours to change or cancel, until [Editor.Adopt]
// finds them a seller again.
func (e *Editor) Disown(ctx context.Context, stays []Stay, why string) error {
	for _, stay := range stays {
		stay.Seller, stay.SellerRef = SellerID{}, ""
		e.save(stay)
		e.recordStay(stay, "adopted", why)
	}
	return e.settle(ctx, changeOf(stays...))
}

// Adopt lets a seller take over what a deleted connection to the same site left
// behind, just before it imports the sales. A kept stay with a sale's code, or
// else with its room and dates, becomes the seller's, guest details and all.
// Failing that, an unlabelled range that the site had merged gives up the nights.
// A sale with no dates is matched by code alone.
func (e *Editor) Adopt(ctx context.Context, seller Seller, sales []Sale) error {
	if len(sales) == 0 {
		return nil
	}
	kept, err := collect(ctx, e.tx, scanStay, selectLiveStays+` AND upper(s.nights) > $2 AND s.seller_id IS NULL AND s.source <> $3 ORDER BY s.id`,
		e.rooms.ids(), e.today(), Direct)
	if err != nil || len(kept) == 0 {
		return err
	}
	known, err := e.soldBy(ctx, seller.ID, sales, nil)
	if err != nil {
		return err
	}
	var freed change
	for _, sale := range sales {
		if twin, has := known[sale.Ref]; !has || twin.Live() && !sale.Dates.Empty() {
			e.adopt(seller, sale, has, kept, &freed)
		}
	}
	return e.settle(ctx, freed)
}

// adopt matches one sale. If the seller has its stay already, a match is a second
// copy and is cancelled; in a room of several units only the code can show that.
func (e *Editor) adopt(seller Seller, sale Sale, has bool, kept []Stay, freed *change) {
	free := func(s *Stay) bool { return s.Seller.IsZero() && s.Live() && s.Source == cmp.Or(sale.Site, seller.Site) }
	couldBe := func(s *Stay) bool {
		return free(s) && s.SoldRoom == sale.Room && (s.Kind == Block) == (sale.Kind == Block) && (s.Code == "" || sale.Code == "") &&
			(!has || e.rooms[sale.Room].Units == 1)
	}
	for _, same := range []func(*Stay) bool{
		func(s *Stay) bool { return free(s) && s.Code != "" && s.Code == sale.Code },
		func(s *Stay) bool { // A feed may not show when a stay in progress began.
			return couldBe(s) && s.Dates.To == sale.Dates.To && max(s.Dates.From, e.today()) == max(sale.Dates.From, e.today())
		},
	} {
		for i := range kept {
			if s := &kept[i]; same(s) && has {
				freed.add(*s)
				*s = e.end(*s, Cancelled, "a copy of a stay from "+seller.Site)
				return
			} else if same(s) {
				s.Seller, s.SellerRef = seller.ID, sale.Ref
				e.save(*s)
				e.recordStay(*s, "adopted", "by "+seller.Site)
				return
			}
		}
	}
	wanted := night.SetOf(sale.Dates)
	for i := range kept {
		s := &kept[i]
		if !couldBe(s) || s.Kind == Booking || !s.Nights.Overlaps(wanted) {
			continue
		}
		freed.add(*s)
		given := s.Nights.Intersect(wanted)
		if wanted, s.Nights = wanted.Minus(given), s.Nights.Minus(given); s.Nights.Empty() {
			s.State = Cancelled
		} else {
			s.Dates = s.Nights.Bounds()
		}
		e.save(*s)
		e.record(Line{Action: "vacated", Room: s.Room, Stay: s.ID, Nights: given, Detail: "adopted by " + seller.Site})
	}
}
