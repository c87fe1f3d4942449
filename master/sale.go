package master

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"nightbook/master/night"
)

// Seller is a connection, as far as the calendar knows it.
type Seller struct {
	ID   SellerID
	Site string
}

// Sale is a stay as a seller now reports it.
type Sale struct {
	Ref   string // The seller's lasting name for the stay.
	Room  RoomID // The room sold. While it is unchanged, a move made here stands.
	Kind  Kind
	Dates night.Range
	// Nights is what the stay takes from today on. Its past nights are kept.
	Nights night.Set
	Units  int
	Guest  Guest // Zero keeps what is known.

	Code    string // The site's reservation code.
	Link    string // The reservation's page on the site.
	Summary string // The site's own label.

	// SplitFrom is the Ref of a stay that this new one was part of. It takes over
	// that stay's room, guest and merger.
	SplitFrom string
	// Review sends the suspected clashes that this sale opens to the seller's
	// review, where they wake nobody.
	Review bool
}

// Import records what a seller has sold and withdrawn, in one step. A sale is
// never refused: it takes the nights that are free, displaces holds, and is
// overflow on the rest.
func (e *Editor) Import(ctx context.Context, seller Seller, sales []Sale, withdrawn []string) error {
	if len(sales) == 0 && len(withdrawn) == 0 {
		return nil
	}
	known, err := e.soldBy(ctx, seller.ID, sales, withdrawn)
	if err != nil {
		return err
	}
	c := change{reviewed: map[StayID]bool{}}
	var gained []Stay
	for _, sale := range sales {
		old, existed := known[sale.Ref]
		stay, err := e.applySale(seller, sale, old, known[sale.SplitFrom])
		if err != nil {
			return err
		}
		e.save(stay)
		e.recordSale(old, stay)
		if existed {
			c.add(old)
		}
		c.add(stay)
		c.reviewed[stay.ID] = sale.Review
		if stay.Kind != Block && sale.SplitFrom == "" && !sale.Review {
			stay.Nights = sale.Nights.Minus(old.Nights)
			gained = append(gained, stay)
		}
	}
	for _, ref := range withdrawn {
		if stay, ok := known[ref]; ok && stay.Live() {
			c.add(stay)
			e.withdraw(stay)
		}
	}
	s, err := e.settled(ctx, c)
	if err != nil {
		return err
	}
	e.alertOnBlocks(s, gained)
	return e.flush(ctx)
}

func (e *Editor) soldBy(ctx context.Context, seller SellerID, sales []Sale, withdrawn []string) (map[string]Stay, error) {
	refs := slices.Clone(withdrawn)
	for _, sale := range sales {
		refs = append(refs, sale.Ref, sale.SplitFrom)
	}
	stays, err := collect(ctx, e.tx, scanStay,
		selectStoredStays+`WHERE s.seller_id = $1 AND s.seller_ref = ANY($2) AND s.property_id = $3`, seller, refs, e.property.ID)
	known := make(map[string]Stay, len(stays))
	for _, s := range stays {
		known[s.SellerRef] = s
	}
	return known, err
}

// applySale returns the stay as the sale leaves it. Old and parent are zero if
// there is no such stay.
func (e *Editor) applySale(seller Seller, sale Sale, old, parent Stay) (Stay, error) {
	if _, err := e.rooms.get(sale.Room); err != nil {
		return Stay{}, err
	}
	if sale.Dates.Empty() {
		return Stay{}, BadField("check_out", "must be after check_in")
	}
	if err := cmp.Or(CheckName("ref", sale.Ref), checkBetween("units", sale.Units, 1, maxUnits), sale.Guest.check()); err != nil {
		return Stay{}, err
	}
	stay := old
	if stay.ID.IsZero() {
		stay = Stay{
			ID: NewID[Stay](), Property: e.property.ID, Source: seller.Site, Seller: seller.ID, SellerRef: sale.Ref,
			Created: e.now,
		}
		if !parent.ID.IsZero() {
			stay.Room, stay.SoldRoom, stay.Guest, stay.MergedInto, stay.Created =
				parent.Room, parent.SoldRoom, parent.Guest, parent.MergedInto, parent.Created
		}
	}
	if _, exists := e.rooms[stay.Room]; !exists || stay.SoldRoom != sale.Room {
		stay.Room, stay.SoldRoom = sale.Room, sale.Room
	}
	stay.State, stay.Kind, stay.Dates, stay.Units = Confirmed, sale.Kind, sale.Dates, sale.Units
	stay.Nights = sale.Nights.From(e.today()).Union(old.Nights.Before(e.today()))
	stay.Guest, stay.Code, stay.Link, stay.Summary = cmp.Or(sale.Guest, stay.Guest), sale.Code, sale.Link, sale.Summary
	return stay, nil
}

// recordSale writes history only for a real change.
func (e *Editor) recordSale(old, stay Stay) {
	switch {
	case !old.Live() && stay.Kind == Block:
		e.recordStay(stay, "blocked", "")
	case !old.Live():
		e.recordStay(stay, "sold", "")
	case old.Kind != stay.Kind:
		e.recordStay(stay, "reclassified", fmt.Sprintf("was %s, now %s", old.Kind, stay.Kind))
	case !stay.Nights.Minus(old.Nights).Empty(), old.Room != stay.Room, old.Units != stay.Units:
		e.recordStay(stay, "moved", "was "+old.Dates.String())
	}
	if left := old.Nights.Minus(stay.Nights); old.Live() && !left.Empty() {
		e.record(Line{Action: "vacated", Room: old.Room, Stay: old.ID, Nights: left})
	}
}

// withdraw cancels a stay, or cuts it short if some of its nights have passed.
func (e *Editor) withdraw(stay Stay) {
	today := e.today()
	slept := stay.Nights.Before(today).Within(stay.Dates)
	if slept.Empty() {
		e.end(stay, Cancelled, "")
		return
	}
	e.record(Line{Action: "vacated", Room: stay.Room, Stay: stay.ID, Nights: stay.Nights.From(today)})
	stay.Nights, stay.Dates.To = slept, slept.Bounds().To
	e.save(stay)
}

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

// DropSeller forgets a seller of the room, with its guard and its alerts.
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
	e.queue(`UPDATE alerts SET closed_at = $3 WHERE property_id = $1 AND seller_id = $2 AND closed_at IS NULL`,
		e.property.ID, seller.ID, e.now)
	if err := e.settle(ctx, changeOf(coming...)); err != nil {
		return err
	}
	return e.Guard(ctx, seller, room, night.Set{})
}

// SoldStay returns the stay that a seller knows by ref.
func (e *Editor) SoldStay(ctx context.Context, seller SellerID, ref string) (Stay, error) {
	return scanStay(e.tx.QueryRow(ctx, selectStoredStays+`WHERE s.seller_id = $1 AND s.seller_ref = $2 AND s.property_id = $3`,
		seller, ref, e.property.ID))
}
