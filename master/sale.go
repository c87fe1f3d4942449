package master

import (
	"cmp"
	"context"
	"slices"

	"nightbook/master/ground"
	"nightbook/master/night"
	"nightbook/master/refusal"
)

// Sale is a stay as a seller now reports it.
type Sale struct {
	Ref   string // The seller's lasting name for the stay.
	Room  RoomID // The room sold. While it is unchanged, a move made here stands.
	Kind  Kind
	Dates night.Range
	// Nights is what the stay takes from tonight on. It also keeps every night that
	// it had, unless Opens has a rule for giving that night up.
	Nights night.Set
	Opens  ground.Findings
	// Leaving is those of its nights that have left the seller's feed. They stay closed, but
	// a clash that their release would end opens no case unless they come back.
	Leaving night.Set
	// Linked says that the site closes this room along with those inside it. The stay then opens
	// no case with that site's own entries there, unless both are known to be guests.
	Linked bool
	// MayBeEcho is those of Nights that the seller began to show only after we gave them.
	// They are closed like the rest, but have no preparation nights around them.
	MayBeEcho night.Set
	// Whole says that the seller reports whole stays, so that Nights is simply Dates.
	Whole bool
	Units int
	Guest *Guest // Nil keeps what is known.
	Site  string // Where a hub says that the sale was made, if not on the seller's own site.

	Code    string // The site's reservation code.
	Link    string // The reservation's page on the site.
	Summary string // The site's own label.
	UID     string

	// SplitFrom is the Ref of a stay that this new one was part of. It takes over
	// that stay's room, guest and merger.
	SplitFrom string
	// Expected is the one of [Editor.ExpectedStays] that this new one has been found to be.
	Expected StayID
	// Review sends the suspected cases that this sale opens to the seller's
	// review, where they wake nobody until a night is near.
	Review bool
	// PossibleDuplicates are the stays that a new one may be the guest of; see [SameGuest].
	PossibleDuplicates []Stay
}

// Withdrawal is a stay that its seller no longer has.
type Withdrawal struct {
	Ref  string
	From night.Night // The first night to open. Earlier ones were slept; zero is none.
	Rule ground.Rule
}

// RecordSales records what a seller has sold and withdrawn, in one step. A sale is
// never refused: it takes the nights that are free, displaces holds, and is
// overflow on the rest.
func (e *Editor) RecordSales(ctx context.Context, seller Seller, sales []Sale, withdrawn []Withdrawal) error {
	if len(sales) == 0 && len(withdrawn) == 0 {
		return nil
	}
	return e.recordSales(ctx, seller, sales, withdrawn, nil)
}

// guestIdentifier runs once a seller's stays are stored and before they are counted, and adds
// what it edits to the change. It returns those of the added stays whose guests were known already.
type guestIdentifier func(ctx context.Context, c *change, added map[StayID]bool) (known map[StayID]bool, _ error)

func (e *Editor) recordSales(ctx context.Context, seller Seller, sales []Sale, withdrawn []Withdrawal, identify guestIdentifier) error {
	known, err := e.soldBy(ctx, seller.ID, sales, withdrawn)
	if err != nil {
		return err
	}
	c := change{reviewed: map[StayID]bool{}}
	var gained []Stay
	var added [][]any
	var entries []entryChange
	isNew := map[StayID]bool{}
	splitOff := map[string]night.Set{}
	for _, sale := range sales {
		splitOff[sale.SplitFrom] = splitOff[sale.SplitFrom].Union(sale.Nights)
	}
	for _, sale := range sales {
		old, existed := known[sale.Ref]
		stay, err := e.applySale(seller, sale, old, known[sale.SplitFrom])
		if err != nil {
			return err
		}
		e.recordSale(old, stay)
		entries = append(entries, entryChange{old, stay, splitOff[sale.Ref]})
		if existed {
			e.save(stay)
			c.add(old)
		} else {
			added = append(added, stay.row())
			isNew[stay.ID] = sale.SplitFrom == ""
		}
		c.add(stay)
		c.reviewed[stay.ID] = sale.Review
		if whole, split := known[sale.SplitFrom]; split && !existed {
			e.followSplit(whole.ID, stay)
		}
		for _, other := range sale.PossibleDuplicates {
			e.askSameGuest(other, stay)
		}
		if stay.Kind != Block && sale.SplitFrom == "" && (!sale.Review || e.near(stay.Nights)) {
			stay.Nights = stay.Nights.From(e.tonight()).Minus(old.Nights)
			gained = append(gained, stay)
		}
	}
	for _, w := range withdrawn {
		stay := known[w.Ref]
		if !stay.Live() {
			continue
		}
		c.add(stay)
		if err := e.withdraw(&stay, w.From, w.Rule); err != nil {
			return err
		}
		entries = append(entries, entryChange{known[w.Ref], stay, splitOff[w.Ref]})
	}
	if err := e.insert(ctx, staysTable, added); err != nil {
		return err
	}
	e.passPresenceToFirstParts(known, sales)
	if err := e.followEntries(ctx, seller, entries); err != nil {
		return err
	}
	if identify != nil {
		knownGuests, err := identify(ctx, &c, isNew)
		if err != nil {
			return err
		}
		gained = slices.DeleteFunc(gained, func(s Stay) bool { return knownGuests[s.ID] })
	}
	s, err := e.settled(ctx, c)
	if err != nil {
		return err
	}
	e.alertOnBlocks(s, seller.ID, gained)
	e.alertOnPreparation(s, gained)
	return e.flush(ctx)
}

func (e *Editor) soldBy(ctx context.Context, seller ConnectionID, sales []Sale, withdrawn []Withdrawal) (map[string]Stay, error) {
	var refs []string
	for _, w := range withdrawn {
		refs = append(refs, w.Ref)
	}
	for _, sale := range sales {
		refs = append(refs, sale.Ref, sale.SplitFrom)
	}
	stays, err := e.stays(ctx, selectStoredStays+`WHERE s.seller_id = $1 AND s.seller_ref = ANY($2) AND s.property_id = $3`, seller, refs, e.property.ID)
	known := make(map[string]Stay, len(stays))
	for _, s := range stays {
		known[s.SellerRef] = s
	}
	return known, err
}

// CheckSale refuses a sale whose room, dates, reference or units could not be recorded.
func (e *Editor) CheckSale(sale Sale) error {
	if _, err := e.rooms.get(sale.Room); err != nil {
		return err
	}
	if sale.Dates.Empty() {
		return refusal.BadField("check_out", "stay.check_out_not_after")
	}
	return cmp.Or(CheckName("ref", sale.Ref), checkBetween("units", sale.Units, 1, maxUnits))
}

// applySale returns the stay as the sale leaves it. Old and parent are zero if
// there is no such stay.
func (e *Editor) applySale(seller Seller, sale Sale, old, parent Stay) (Stay, error) {
	if err := e.CheckSale(sale); err != nil {
		return Stay{}, err
	}
	stay := old
	if stay.ID.IsZero() {
		stay = Stay{
			ID: NewID[Stay](), Property: e.property.ID, Source: cmp.Or(sale.Site, seller.Site), Connection: seller.ID, SellerRef: sale.Ref,
			Created: e.now,
		}
		if !parent.ID.IsZero() {
			stay.Room, stay.SoldRoom, stay.Guest, stay.MergedInto, stay.Created =
				parent.Room, parent.SoldRoom, parent.Guest, parent.MergedInto, parent.Created
			stay.Walked, stay.guestCopied, stay.Earlier, stay.roomIfApart = parent.Walked, parent.guestCopied, parent.Earlier, parent.roomIfApart
			stay.EarlyEnd, stay.fromFeed = parent.EarlyEnd, parent.fromFeed
		}
	}
	switch {
	case sale.Whole:
		sale.Nights = night.SetOf(sale.Dates)
		sale.Opens = ground.Findings{ground.Redated: old.Nights.Minus(sale.Nights)}
	case stay.Room != stay.SoldRoom && old.Dates.Contains(e.tonight()): // It may have been slept before the move.
		sale.Nights = sale.Nights.From(e.today())
	default:
		sale.Nights = sale.Nights.From(e.tonight())
	}
	if !old.Live() {
		stay.Nights = night.Set{}
		stay.forgetCancellation()
		stay.forgetSiteFee()
	}
	e.reopen(&stay, sale.Opens)
	if _, exists := e.rooms[stay.Room]; !exists || stay.SoldRoom != sale.Room {
		if old.Live() && old.Room != sale.Room {
			stay.leaveRoom(sale.Room, e.sleptUntil(e.tonight()))
		}
		stay.Room, stay.SoldRoom, stay.roomIfApart = sale.Room, sale.Room, RoomID{}
	}
	stay.State, stay.Kind, stay.Dates, stay.Units = Confirmed, sale.Kind, sale.Dates, sale.Units
	stay.Nights = stay.Nights.Union(sale.Nights)
	stay.MayBeEcho = stay.MayBeEcho.Minus(sale.Nights).Union(sale.MayBeEcho).Intersect(stay.Nights)
	e.keepEarlyEnd(&stay, old, sale)
	e.keepUnreached(&stay, old, sale)
	e.fitPresenceToDates(&stay, old.Dates)
	stay.Walked, stay.Leaving, stay.Linked = stay.Walked.Intersect(stay.Nights), sale.Leaving, sale.Linked
	stay.Refunded = stay.Refunded.Intersect(stay.Walked)
	if sale.Guest != nil {
		was := stay.Guest
		stay.Guest, stay.guestCopied = *sale.Guest, false
		if was.Name == stay.Guest.Name { // Few sellers send an address, so it is usually the host's.
			stay.Guest.Email = cmp.Or(stay.Guest.Email, was.Email)
		}
	}
	if stay.Downloaded() { // Its feed may have no codes.
		sale.Code, stay.fromDownload.GaveCode = cmp.Or(sale.Code, stay.Code), sale.Code == ""
	}
	stay.Code, stay.Link, stay.Summary, stay.UID = sale.Code, cmp.Or(sale.Link, stay.Link), sale.Summary, sale.UID
	return stay, stay.Guest.check()
}

// recordSale writes history only for a real change.
func (e *Editor) recordSale(old, stay Stay) {
	switch {
	case !old.Live() && stay.Kind == Block:
		e.recordStay(stay, ActionBlocked, refusal.Message{})
	case !old.Live():
		e.recordStay(stay, ActionSold, refusal.Message{})
	case old.Kind != stay.Kind:
		e.recordStay(stay, ActionReclassified, refusal.NewMessage("history_detail.reclassified", "Was", old.Kind, "Now", stay.Kind))
	case !stay.Nights.Minus(old.Nights).Empty(), old.Room != stay.Room, old.Units != stay.Units:
		e.recordStay(stay, ActionMoved, e.describeMove(old, stay))
	}
}

// SoldStay returns the stay that a seller knows by ref.
func (e *Editor) SoldStay(ctx context.Context, seller ConnectionID, ref string) (Stay, error) {
	return scanStay(e.tx.QueryRow(ctx, selectStoredStays+`WHERE s.seller_id = $1 AND s.seller_ref = $2 AND s.property_id = $3`,
		seller, ref, e.property.ID))
}

// Withdraw cancels the whole of a stay that a seller has sold, past nights too.
// A stay that is unknown or already cancelled is no error.
func (e *Editor) Withdraw(ctx context.Context, seller Seller, ref string) error {
	stay, err := e.SoldStay(ctx, seller.ID, ref)
	if refusal.CodeOf(err) == refusal.NotFound {
		return nil
	}
	if err != nil || !stay.Live() {
		return err
	}
	was := stay
	if err := e.withdraw(&stay, stay.Dates.From, ground.Cancelled); err != nil {
		return err
	}
	if err := e.followEntries(ctx, seller, []entryChange{{was: was, is: stay}}); err != nil {
		return err
	}
	return e.settle(ctx, changeOf(stay))
}
