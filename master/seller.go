package master

import (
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

// DropSeller forgets a seller of the room, with its guard and its reserves.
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
	if err := e.SetAside(ctx, seller, nil); err != nil {
		return err
	}
	return e.Guard(ctx, seller, room, night.Set{})
}

// Adopt lets a seller take over what a retired connection to the same site left
// behind, just before it imports the sale. A kept stay with the sale's code, or
// else with its room and dates, becomes the seller's, guest details and all.
// Failing that, an unlabelled range that the site had merged gives up the nights.
// A sale with no dates is matched by code alone.
func (e *Editor) Adopt(ctx context.Context, seller Seller, sale Sale) error {
	kept, err := collect(ctx, e.tx, scanStay, selectStoredStays+`
		WHERE s.property_id = $1 AND s.seller_id IS NULL AND s.source = $2 AND s.state = 'confirmed' AND s.check_out > $3
			AND NOT EXISTS (SELECT FROM stays WHERE seller_id = $4 AND seller_ref = $5)
		ORDER BY s.id`, e.property.ID, sale.Site, e.today(), seller.ID, sale.Ref)
	if err != nil {
		return err
	}
	couldBe := func(s Stay) bool {
		return s.SoldRoom == sale.Room && s.Kind != Block && (s.Code == "" || sale.Code == "")
	}
	i := slices.IndexFunc(kept, func(s Stay) bool { return s.Code != "" && s.Code == sale.Code })
	if i < 0 {
		// A feed may not show when a stay in progress began.
		coming := night.SetOf(sale.Dates).From(e.today())
		i = slices.IndexFunc(kept, func(s Stay) bool { return couldBe(s) && night.SetOf(s.Dates).From(e.today()).Equal(coming) })
	}
	if i >= 0 {
		kept[i].Seller, kept[i].SellerRef = seller.ID, sale.Ref
		e.save(kept[i])
		e.recordStay(kept[i], "adopted", "by "+seller.Site)
		return e.flush(ctx)
	}
	wanted := night.SetOf(sale.Dates)
	var c change
	for _, s := range kept {
		given := s.Nights.Intersect(wanted)
		if !couldBe(s) || s.Kind != Unknown || given.Empty() {
			continue
		}
		c.add(s)
		if wanted, s.Nights = wanted.Minus(given), s.Nights.Minus(given); s.Nights.Empty() {
			s.State = Cancelled
		} else {
			s.Dates = s.Nights.Bounds()
		}
		e.save(s)
		e.record(Line{Action: "vacated", Room: s.Room, Stay: s.ID, Nights: given, Detail: "adopted by " + seller.Site})
	}
	return e.settle(ctx, c)
}
