package master

import (
	"cmp"
	"context"
	"slices"

	"nightbook/master/ground"
	"nightbook/master/night"
	"nightbook/master/refusal"
)

// DetachStays makes a seller's stays ours to change or cancel, until [Editor.Adopt]
// finds them a seller again.
func (e *Editor) DetachStays(ctx context.Context, stays []Stay, why refusal.Message) error {
	for _, stay := range stays {
		stay.Connection, stay.SellerRef = ConnectionID{}, ""
		e.save(stay)
		e.recordStay(stay, ActionAdopted, why)
	}
	return e.settle(ctx, changeOf(stays...))
}

// KeepAsOurs makes one of a seller's stays ours, as a deleted connection's are.
func (e *Editor) KeepAsOurs(ctx context.Context, seller ConnectionID, ref string) (Stay, error) {
	stay, err := e.SoldStay(ctx, seller, ref)
	if err != nil {
		return stay, err
	}
	stay.Kept, stay.Dates = true, stay.Nights.Union(night.SetOf(stay.Dates)).Bounds() // Nights that were waiting to reopen are kept too.
	return stay, e.DetachStays(ctx, []Stay{stay}, refusal.NewMessage("history_detail.entry_replaced"))
}

// adoption is a seller taking over the stays that its site sold before it was connected.
type adoption struct {
	*Editor

	seller    Seller
	datesRule ground.Rule
	waiting   []Stay
	changed   change
}

// Adopt lets a seller take over its site's stays that have no seller, guest details
// and all, just before it imports the sales. A stay with a sale's code is adopted.
// Dates will do only with another ground, and only if datesRule is not empty: it is
// [ground.HubCarries] for a hub, and [ground.SameEntry] for a feed's first read.
//
// It returns, by Ref, the stays that a sale may be though nothing says so.
func (e *Editor) Adopt(ctx context.Context, seller Seller, sales []Sale, datesRule ground.Rule) (map[string][]Stay, error) {
	if len(sales) == 0 {
		return nil, nil
	}
	waiting, err := e.stays(ctx, selectLiveStays+` AND upper(s.nights + s.freed) > $2 AND s.seller_id IS NULL AND s.source <> $3 ORDER BY s.id`,
		e.rooms.ids(), e.tonight(), Direct)
	if err != nil || len(waiting) == 0 {
		return nil, err
	}
	known, err := e.soldBy(ctx, seller.ID, sales, nil)
	if err != nil {
		return nil, err
	}
	a := adoption{Editor: e, seller: seller, datesRule: datesRule, waiting: waiting}
	var unmatched []Sale
	for _, sale := range expectedFirst(sales) {
		own, has := known[sale.Ref]
		if has && (!own.Live() || sale.Dates.Empty()) {
			continue
		}
		if s, rule := a.find(sale, has); s != nil {
			err = a.takeOver(ctx, s, sale, own, rule)
		} else {
			err = a.takeNights(ctx, sale, own)
			unmatched = append(unmatched, sale)
		}
		if err != nil {
			return nil, err
		}
	}
	return a.possibleDuplicates(unmatched), e.settle(ctx, a.changed)
}

// expectedFirst keeps a stay that has been found from going to another sale by its dates.
func expectedFirst(sales []Sale) []Sale {
	found, others := slices.Clone(sales), slices.Clone(sales)
	return append(slices.DeleteFunc(found, func(s Sale) bool { return s.Expected.IsZero() }),
		slices.DeleteFunc(others, func(s Sale) bool { return !s.Expected.IsZero() })...)
}

func (a *adoption) unclaimed(s Stay, sale Sale) bool {
	return s.Connection.IsZero() && s.Live() && s.Source == cmp.Or(sale.Site, a.seller.Site)
}

// couldBe reports whether nothing says that the stay is another than the sale's. If
// the seller has its stay already, then in a room of several units only a code will do.
func (a *adoption) couldBe(s Stay, sale Sale, has bool) bool {
	return a.unclaimed(s, sale) && s.SoldRoom == sale.Room && (s.Kind == Block) == (sale.Kind == Block) &&
		(s.Code == "" || sale.Code == "") && (!has || a.rooms[sale.Room].Units == 1)
}

// sameDates allows that a feed may not show when a stay in progress began.
func (a *adoption) sameDates(s Stay, sale Sale) bool {
	return s.Dates.To == sale.Dates.To && max(s.Dates.From, a.today()) == max(sale.Dates.From, a.today())
}

// byDates returns the rule on which the stay may go by its dates, if there is one.
func (a *adoption) byDates(s Stay, sale Sale) ground.Rule {
	switch {
	case s.Kind == Block:
		return ground.SameBlock
	case a.datesRule == "":
		return ""
	case !s.Kept:
		return ground.NamedSite
	case a.datesRule == ground.SameEntry && (s.UID == "" || s.UID != sale.UID):
		return ""
	case a.datesRule == ground.SameEntry && s.Kind == Unknown && (s.EnteredGuest() != Guest{} || s.Room != s.SoldRoom || !s.Walked.Empty()):
		return "" // Such a site's UID may be only its dates, which is too little to pass a known guest on.
	}
	return a.datesRule
}

func (a *adoption) find(sale Sale, has bool) (*Stay, ground.Rule) {
	for i, s := range a.waiting {
		if s.ID == sale.Expected {
			return &a.waiting[i], s.saleRule()
		}
		if sale.Expected.IsZero() && a.unclaimed(s, sale) && s.Code != "" && s.Code == sale.Code {
			return &a.waiting[i], ground.SameCode
		}
	}
	for i, s := range a.waiting {
		if rule := a.byDates(s, sale); rule != "" && a.couldBe(s, sale, has) && a.sameDates(s, sale) {
			return &a.waiting[i], rule
		}
	}
	return nil, ""
}

// takeOver makes the stay the sale's. If the seller has one already, it is a second copy.
func (a *adoption) takeOver(ctx context.Context, s *Stay, sale Sale, own Stay, rule ground.Rule) error {
	a.changed.add(*s)
	if own.Live() {
		return a.withdrawCopy(ctx, s, own, rule)
	}
	if !sale.Whole && !sale.Dates.Empty() {
		a.reopen(s, ground.Findings{rule: s.Nights.From(a.today()).Minus(sale.Nights)})
	}
	if sale.Code == "" && !s.Downloaded() { // The seller has no codes, so the number is kept as the host's own.
		s.Reference = cmp.Or(s.Reference, s.Code)
	}
	s.Connection, s.SellerRef, s.Kept = a.seller.ID, sale.Ref, false
	return a.mergeOnGround(*s, ActionAdopted, rule)
}

// withdrawCopy cancels a second copy of the seller's own stay, which is zero if there is none yet.
// A copy with money on it is superseded, so that the two share a balance.
func (a *adoption) withdrawCopy(ctx context.Context, s *Stay, own Stay, rule ground.Rule) error {
	b, err := a.balance(ctx, *s)
	if err != nil {
		return err
	}
	if err := a.withdraw(s, s.Dates.From, rule); err != nil {
		return err
	}
	hasMoney := s.Gross() != nil || s.Commission != nil || len(b.Payments) > 0
	if !hasMoney || !own.Live() || !s.MergedInto.IsZero() || own.MergedInto == s.ID {
		return nil
	}
	s.MergedInto, s.Superseded = own.leadID(), true
	return a.mergeOnGround(*s, ActionMerged, rule)
}

// takeNights has the unlabelled ranges that the site had merged give up the sale's nights.
// A UID is no ground for that, since it names the whole of an entry.
func (a *adoption) takeNights(ctx context.Context, sale Sale, own Stay) error {
	wanted := night.SetOf(sale.Dates)
	for i := range a.waiting {
		s := &a.waiting[i]
		rule, given := a.byDates(*s, sale), s.Nights.Intersect(wanted)
		if rule == "" || rule == ground.SameEntry || given.Empty() || s.Kind == Booking || !a.couldBe(*s, sale, own.Live()) {
			continue
		}
		a.changed.add(*s)
		wanted = wanted.Minus(given)
		if given.Equal(s.Nights) {
			if err := a.withdrawCopy(ctx, s, own, rule); err != nil {
				return err
			}
			continue
		}
		a.reopen(s, ground.Findings{rule: given})
		s.Dates = s.Nights.Bounds()
		a.save(*s)
	}
	return nil
}

// possibleDuplicates pairs the sales with the waiting stays on their nights. In a room of several
// units stays overlap as a matter of course, so there the dates must be the same.
func (a *adoption) possibleDuplicates(sales []Sale) map[string][]Stay {
	duplicates := map[string][]Stay{}
	for _, sale := range sales {
		mayBe := func(s Stay) bool {
			return s.Kind != Block && (a.datesRule != "" || !s.Kept) && a.couldBe(s, sale, false) && s.Nights.Overlaps(sale.Nights)
		}
		if a.rooms[sale.Room].Units == 1 {
			duplicates[sale.Ref] = slices.DeleteFunc(slices.Clone(a.waiting), func(s Stay) bool { return !mayBe(s) })
		} else if i := slices.IndexFunc(a.waiting, func(s Stay) bool { return mayBe(s) && a.sameDates(s, sale) }); i >= 0 {
			duplicates[sale.Ref] = []Stay{a.waiting[i]}
			a.waiting = slices.Delete(a.waiting, i, i+1)
		}
	}
	return duplicates
}
