package master

import (
	"cmp"
	"context"
	"slices"

	"nightbook/master/night"
)

// Guard replaces the nights that the seller shows closed for a reason that is
// not its own. They claim nothing and are published to nobody. But whenever
// nothing else closes them they are kept from direct sale, since the site may
// have sold them unseen.
func (e *Editor) Guard(ctx context.Context, seller Seller, room RoomID, nights night.Set) error {
	var old []night.Set
	e.queue(`DELETE FROM guards WHERE property_id = $1 AND seller_id = $2 RETURNING nights::text`, e.property.ID, seller.ID).
		Query(into(&old, scanValue[night.Set]))
	if !nights.Empty() {
		e.queue(`INSERT INTO guards (property_id, seller_id, source, room_id, nights) VALUES ($1, $2, $3, $4, $5)`,
			e.property.ID, seller.ID, seller.Site, room, nights)
	}
	if err := e.flush(ctx); err != nil {
		return err
	}
	changed := nights
	for _, was := range old {
		changed = nights.Minus(was).Union(was.Minus(nights))
	}
	return e.settle(ctx, change{rooms: []RoomID{room}, nights: changed})
}

// Parting is what becomes of a departing seller's stays to come.
type Parting string

// The choices for a departing seller's stays.
const (
	RefuseIfStays Parting = ""
	KeepStays     Parting = "keep" // They become ours to change or cancel.
	CancelStays   Parting = "cancel"
)

// DropSeller forgets a seller of the room, with its guard, reserves and allotments.
func (e *Editor) DropSeller(ctx context.Context, seller Seller, room RoomID, parting Parting) error {
	coming, err := collect(ctx, e.tx, scanStay,
		selectStoredStays+`WHERE s.seller_id = $1 AND s.state = 'confirmed' AND greatest(upper(s.nights), s.check_out) > $2 ORDER BY s.id`,
		seller.ID, e.today())
	if err != nil {
		return err
	}
	claiming := slices.DeleteFunc(slices.Clone(coming), func(s Stay) bool { return s.Nights.From(e.today()).Empty() })
	if parting == RefuseIfStays && len(claiming) > 0 {
		return staysInTheWay(claiming, "the connection has stays to come; say whether to keep or cancel them")
	}
	for _, stay := range coming {
		if parting == KeepStays && !stay.Nights.From(e.today()).Empty() {
			stay.Seller, stay.SellerRef = SellerID{}, ""
			e.save(stay)
			e.recordStay(stay, "adopted", "its connection was removed")
		} else {
			e.withdraw(stay)
		}
	}
	if err := e.settle(ctx, changeOf(coming...)); err != nil {
		return err
	}
	if err := e.dropAllotments(ctx, seller.ID); err != nil {
		return err
	}
	if err := e.SetAside(ctx, seller, nil); err != nil {
		return err
	}
	return e.Guard(ctx, seller, room, night.Set{})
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
