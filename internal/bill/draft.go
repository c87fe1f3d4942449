package bill

import (
	"cmp"
	"context"
	"slices"
	"time"

	"nightbook/master"
	"nightbook/master/refusal"
	"nightbook/master/terms"
)

// Draft is the bill that a stay would be given now, with those that it has had.
type Draft struct {
	Bill

	// Obstacle is why it cannot be issued, if it cannot. Its amounts may then be incomplete.
	Obstacle *refusal.Error
	// LacksGST says that the obstacle is a GSTIN with no GST among the property's taxes.
	LacksGST bool
	// StaleTotals and SlabGaps are for the host to look at before the bill is frozen.
	StaleTotals []master.StaleTotal
	SlabGaps    []terms.SlabGap
	Issued      []Bill // Newest first.
}

// Standing returns the issued bills that have not been replaced. There are several only if stays were joined after being billed.
func (d Draft) Standing() []Bill { return slices.DeleteFunc(slices.Clone(d.Issued), Bill.Replaced) }

// Outdated reports whether the stays have changed since they were billed.
func (d Draft) Outdated() bool {
	standing := d.Standing()
	return len(standing) > 1 || len(standing) == 1 && !standing[0].sameStays(d.Content)
}

// NewDraft works out the bill of a stay and of those that share its balance. It writes nothing.
func NewDraft(ctx context.Context, q master.Querier, p master.Property, stay master.Stay, now time.Time) (Draft, error) {
	balances, err := master.Balances(ctx, q, []master.Stay{stay})
	if err != nil {
		return Draft{}, err
	}
	balance := balances[stay.ID]
	d := Draft{Bill: Bill{Property: p.ID, Stays: []master.StayID{balance.Lead}, Date: p.Today(now)}}
	d.Content = Content{House: p.Name, Town: p.Town, Phone: p.Phone, Currency: p.Currency, Items: []Item{}, Paid: balance.Paid()}
	d.App, d.Prepaid = balance.App, balance.Prepaid
	d.Buyer.Name = stay.Guest.Name
	for _, s := range balance.Stays {
		if s.ID == balance.Lead {
			d.Buyer.Name = cmp.Or(s.Guest.Name, d.Buyer.Name)
		} else {
			d.Stays = append(d.Stays, s.ID)
		}
	}
	if d.Issuer, err = GetIssuer(ctx, q, p.ID); err != nil {
		return d, err
	}
	if d.Issued, err = ofStays(ctx, q, d.Stays); err != nil {
		return d, err
	}
	for _, b := range slices.Backward(d.Standing()) {
		d.Buyer, d.Replaces = b.Buyer, append(d.Replaces, b.Number)
	}
	names, err := master.RoomNames(ctx, q, p.ID)
	if err != nil {
		return d, err
	}
	d.addCharges(balance.Charges(), onlyGST(p.Taxes), names)
	d.noteStaleTotals(balance.Stays)
	if owed := balance.Owed(); owed != nil { // What a site has yet to refund is not the house's to show.
		d.Paid = d.Total - *owed
	}
	return d, nil
}

func (d *Draft) addCharges(charges []master.Charge, gst []terms.Tax, names map[master.RoomID]string) {
	for _, c := range charges {
		switch {
		case c.Stay.Kind == master.Block, c.Quote != nil && c.Quote.Total == 0 && (c.Fee || !c.Stay.Replaces.IsZero()):
		case c.Stay.State == master.Held:
			d.Obstacle = refusal.New(refusal.Conflict, "bill.only_held")
		case c.Quote == nil && !c.Stay.Replaces.IsZero():
			d.Obstacle = refusal.New(refusal.Conflict, "bill.sent_here")
		case c.Quote == nil:
			d.Obstacle = refusal.New(refusal.Conflict, "bill.no_amount")
		case !d.IsTaxInvoice() || len(onlyGST(c.Quote.Tariff.Taxes)) > 0:
			d.addItems(c, *c.Quote, names)
			d.noteSlabGap(*cmp.Or(c.Whole, c.Quote))
		default:
			d.addItems(c, withGSTInside(c, gst), names)
			d.noteSlabGap(wholeWithGSTInside(c, gst))
			d.LacksGST = d.LacksGST || len(gst) == 0
		}
	}
	if d.IsTaxInvoice() {
		d.splitGST()
	}
	switch {
	case d.Obstacle != nil:
		d.LacksGST = false
	case d.LacksGST:
		d.Obstacle = refusal.New(refusal.Conflict, "bill.no_gst_rate")
	case len(d.Items) == 0 && len(d.Replaces) == 0: // An empty bill can still replace one for a stay that was cancelled.
		d.Obstacle = refusal.New(refusal.Conflict, "bill.nothing_to_bill")
	}
}

func (d *Draft) noteStaleTotals(stays []master.Stay) {
	for _, s := range stays {
		if _, continues := s.Previous(stays); continues {
			continue
		}
		if stale := master.FindStaleTotal(s.WithContinuation(stays)); stale != nil {
			d.StaleTotals = append(d.StaleTotals, *stale)
		}
	}
}

func (d *Draft) noteSlabGap(q terms.Quote) {
	if gap := q.SlabGap(); gap != nil && !slices.Contains(d.SlabGaps, *gap) {
		d.SlabGaps = append(d.SlabGaps, *gap)
	}
}

// wholeWithGSTInside is the price of all a charge's nights, which sets the slab even for a cancellation fee.
func wholeWithGSTInside(c master.Charge, gst []terms.Tax) terms.Quote {
	return terms.Tariff{Taxes: gst}.Agreed(max(c.Quote.Net(), cmp.Or(c.Whole, c.Quote).Net()), c.Stay.NightsCharged(), c.Stay.Party())
}

// withGSTInside takes GST out of a price that was made without it, since the guest's total must not change.
func withGSTInside(c master.Charge, gst []terms.Tax) terms.Quote {
	q := c.Quote
	inside := wholeWithGSTInside(c, gst).Part(q.Net())
	inside.Total = q.Total
	for _, line := range q.Lines {
		if line.Kind == terms.TaxLine {
			inside.Lines = append(inside.Lines, line)
		}
	}
	return inside
}
