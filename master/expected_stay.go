package master

import (
	"context"
	"slices"

	"nightbook/master/ground"
	"nightbook/master/night"
)

// selectSellerless selects the stays to come that a site sold in a room, and that no connection has ever held.
const selectSellerless = `WHERE s.property_id = $1 AND s.sold_room_id = $2 AND s.source = $3 AND s.check_out > $4
	AND s.seller_id IS NULL AND s.state = 'confirmed' AND NOT s.kept `

// ExpectedStays returns those that a download or an export says the seller's feed should show, unless it has been read without them.
func (e *Editor) ExpectedStays(ctx context.Context, seller Seller, room RoomID) ([]Stay, error) {
	stays, err := e.stays(ctx, selectStoredStays+selectSellerless+`AND s.from_download ? 'expected' AND s.units = 1 ORDER BY s.id`,
		e.property.ID, room, seller.Site, e.tonight())
	return slices.DeleteFunc(stays, func(s Stay) bool { return slices.Contains(s.fromDownload.LackedBy, seller.ID) }), err
}

// AskAboutUnshown asks [StillComing] about an expected stay whose nights a whole reading of its site
// lacks, unless it has been adopted. An entry that comes there later may be another guest.
func (e *Editor) AskAboutUnshown(ctx context.Context, seller Seller, id StayID, nights night.Set) error {
	stay, err := e.Stay(ctx, id)
	if err != nil || !stay.Connection.IsZero() {
		return err
	}
	if !stay.MergedInto.IsZero() { // It is only a copy, and its guest's own stay keeps the nights.
		if err := e.withdraw(&stay, stay.Dates.From, ground.SaidSameGuest); err != nil {
			return err
		}
		return e.settle(ctx, changeOf(stay))
	}
	stay.fromDownload.LackedBy = append(stay.fromDownload.LackedBy, seller.ID)
	e.save(stay)
	return e.askStillComing(ctx, seller, id, StayID{}, nights)
}

// AdoptImported gives a seller that reports nothing the guests whom files say its site sold in
// the room. refsOf returns the names that a stay may have, of which the first that is free is taken.
func (e *Editor) AdoptImported(ctx context.Context, seller Seller, room RoomID, refsOf func(Stay) []string) error {
	stays, err := e.stays(ctx, selectStoredStays+selectSellerless+`AND s.kind = 'booking' ORDER BY s.id`, e.property.ID, room, seller.Site, e.tonight())
	if err != nil || len(stays) == 0 {
		return err
	}
	taken, err := collect(ctx, e.tx, scanValue[string], `SELECT seller_ref FROM stays WHERE seller_id = $1`, seller.ID)
	if err != nil {
		return err
	}
	for _, s := range stays {
		refs := slices.DeleteFunc(refsOf(s), func(ref string) bool { return slices.Contains(taken, ref) })
		if len(refs) == 0 {
			continue
		}
		s.Connection, s.SellerRef, taken = seller.ID, refs[0], append(taken, refs[0])
		if err := e.mergeOnGround(s, ActionAdopted, s.saleRule()); err != nil {
			return err
		}
	}
	return e.settle(ctx, changeOf(stays...))
}

// saleRule is the ground on which an imported stay is taken to be its site's.
func (s Stay) saleRule() ground.Rule {
	if s.Downloaded() {
		return ground.Downloaded
	}
	return ground.NamedSite
}
