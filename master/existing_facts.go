package master

import (
	"cmp"
	"context"
	"errors"
	"reflect"
	"time"

	"nightbook/master/refusal"
	"nightbook/master/terms"
)

// StayFacts is what a spreadsheet says of a guest's money and arrival. None is worth refusing
// the stay for. A zero field says nothing.
type StayFacts struct {
	Amounts

	Email string
	Total *terms.Money // Taxes included.
	// TotalNights is how many nights the total is for. Zero is those that the guest stays.
	TotalNights int
	// TaxRates are those under which the total was made. Nil is the property's.
	TaxRates []terms.Tax
	// TaxLines are the taxes in the total. Nil works them out, and an empty list is none.
	TaxLines     []terms.Line
	Cancellation terms.Cancellation
	Payments     []NewPayment
	FromSite     FromSite

	CheckedIn, CheckedOut *time.Time
	UnitNames             []string
}

// AddFacts gives a confirmed stay the facts that it and those merged with it lack, and all the payments.
// A fact that it cannot have is left out, and its refusal is returned.
func (e *Editor) AddFacts(ctx context.Context, id StayID, f StayFacts) (leftOut []error, _ error) {
	if reflect.ValueOf(f).IsZero() {
		return nil, nil
	}
	old, err := e.Stay(ctx, id)
	if err != nil || old.State != Confirmed || old.Kind == Block {
		return nil, err
	}
	b, err := e.balance(ctx, old)
	if err != nil {
		return nil, err
	}
	known, _ := b.AsOneStay(id)
	stay := old
	payments, leftOut := e.applyFacts(&stay, f.without(known).without(old))
	if !reflect.DeepEqual(stay, old) {
		e.save(stay)
		e.recordStay(stay, ActionDescribed, refusal.Message{})
	}
	e.addPayments(stay, payments)
	return leftOut, e.flush(ctx)
}

// without leaves out what is known of a stay already.
func (f StayFacts) without(known Stay) StayFacts {
	if known.Guest.Email != "" {
		f.Email = ""
	}
	if known.Quote != nil {
		f.Total = nil
	}
	if known.Payout != nil || known.Commission != nil {
		f.Payout, f.Commission = nil, nil
	}
	if known.CancellationFee != nil {
		f.Fee = nil
	}
	if len(known.CancellationTerms) > 0 {
		f.Cancellation = nil
	}
	if known.HasArrived() {
		f.CheckedIn, f.CheckedOut, f.UnitNames = nil, nil, nil
	}
	return f
}

// applyFacts returns the payments that can be recorded, and the refusals of the facts that the stay cannot have.
func (e *Editor) applyFacts(stay *Stay, f StayFacts) (payments []NewPayment, leftOut []error) {
	if err := (PropertyTariff{Taxes: f.TaxRates}).checkTaxes(); err != nil {
		f.TaxRates, leftOut = nil, append(leftOut, err)
	}
	if err := f.checkTaxLines(); err != nil {
		f.TaxLines, leftOut = nil, append(leftOut, err)
	}
	steps := []func(*Editor, *Stay) error{f.setEmail, f.setTotal, f.setPayout, f.markSites, f.setFee, f.setCancellation, f.setPresence, f.setUnits}
	for _, step := range steps {
		with := *stay
		if err := step(e, &with); err != nil {
			leftOut = append(leftOut, err)
			continue
		}
		*stay = with
	}
	for _, p := range f.Payments {
		p.Date = cmp.Or(p.Date, e.today())
		if refused, ok := errors.AsType[*refusal.Error](e.checkPayment(p)); ok {
			return nil, append(leftOut, refused.At("payments"))
		}
		payments = append(payments, p)
	}
	return payments, leftOut
}

func (e *Editor) addPayments(stay Stay, payments []NewPayment) {
	for _, p := range payments {
		e.addPayment(stay, p)
	}
}

func (f StayFacts) checkTaxLines() error {
	if f.Total == nil {
		return nil
	}
	left := *f.Total
	for _, line := range f.TaxLines {
		if err := cmp.Or(CheckName("tax", line.Name), line.Percent.Check("tax")); err != nil {
			return err
		}
		if line.Amount > left || line.Taxable > *f.Total {
			return refusal.BadField("tax", "import.tax_above_total")
		}
		left -= line.Amount
	}
	return nil
}

func (f StayFacts) setEmail(_ *Editor, s *Stay) error {
	s.Guest.Email = cmp.Or(f.Email, s.Guest.Email)
	return checkEmail("guest.email", f.Email)
}

func (f StayFacts) setTotal(e *Editor, s *Stay) (err error) {
	if f.Total == nil {
		return nil
	}
	if s.Dates.Len() > maxPricedNights {
		return refusal.BadField("total", "total.stay_too_long")
	}
	tariff := e.Tariff(s.Room)
	if f.TaxRates != nil || f.TaxLines != nil && len(f.TaxLines) == 0 {
		tariff.Taxes = f.TaxRates
	}
	if f.TotalNights > 0 && f.TotalNights <= maxPricedNights {
		s.Quote, err = s.agreedQuoteFor(f.TotalNights, tariff, *f.Total)
	} else {
		s.Quote, err = s.agreedQuote(tariff, *f.Total)
	}
	if err != nil {
		return err
	}
	if f.TaxLines != nil {
		s.Quote = new(s.Quote.WithTaxLines(f.TaxLines))
	}
	return s.CheckTotalCoversPayout()
}

func (f StayFacts) setPayout(_ *Editor, s *Stay) error {
	isZero := func(m *terms.Money) bool { return m == nil || *m == 0 }
	if !s.TakesPayout() && isZero(f.Payout) && isZero(f.Commission) { // A sheet has one column for every guest.
		return nil
	}
	s.Payout, s.Commission = cmp.Or(f.Payout, s.Payout), cmp.Or(f.Commission, s.Commission)
	return s.checkPayout()
}

func (f StayFacts) setFee(_ *Editor, s *Stay) error {
	if f.Fee == nil || *f.Fee == 0 && !s.TakesFee() {
		return nil
	}
	err := s.checkFee(f.Fee)
	s.CancellationFee = f.Fee
	return err
}

func (f StayFacts) setCancellation(_ *Editor, s *Stay) error {
	if f.Cancellation != nil {
		s.CancellationTerms = f.Cancellation
	}
	return f.Cancellation.Check()
}

func (f StayFacts) setPresence(e *Editor, s *Stay) error {
	last, field := f.CheckedIn, "checked_in_at"
	if f.CheckedOut != nil {
		last, field = f.CheckedOut, "checked_out_at"
	}
	switch {
	case last == nil:
		return nil
	case s.NoShow:
		return refusal.BadField(field, "stay.ended_early")
	case e.property.Today(*last) > e.today():
		return refusal.BadField(field, "input.date_too_late", "Last", e.today())
	case s.Dates.From > e.today():
		return refusal.BadField(field, "presence.too_early", "Date", s.Dates.From)
	}
	s.CheckedIn, s.CheckedOut = f.CheckedIn, f.CheckedOut
	return nil
}

// setUnits does not ask who else has the units, since rows come in any order.
func (f StayFacts) setUnits(e *Editor, s *Stay) error {
	switch room := e.rooms[s.Room]; {
	case len(f.UnitNames) == 0:
		return nil
	case !s.HasArrived():
		return refusal.BadField("unit_names", "presence.not_checked_in")
	case len(f.UnitNames) > s.Units:
		return refusal.BadField("unit_names", "input.too_many", "Most", s.Units)
	case len(namesNotIn(f.UnitNames, room.NamedUnits())) > 0:
		return refusal.BadField("unit_names", "unit.unknown", "Room", room.Name)
	}
	s.UnitNames = f.UnitNames
	return nil
}
