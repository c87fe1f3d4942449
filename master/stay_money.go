package master

import (
	"cmp"
	"context"
	"reflect"
	"slices"

	"nightbook/master/night"
	"nightbook/master/refusal"
	"nightbook/master/terms"
)

// StayMoney is what a stay earns, beside its quote. An amount that nobody has told us is nil.
type StayMoney struct {
	// CancellationTerms are the property's, as they stood when the stay was held or booked.
	CancellationTerms terms.Cancellation
	// CancellationFee is owed in place of the total, by a guest who did not stay.
	CancellationFee *terms.Money
	// CancellationRefund is what was to go back at the moment of cancelling, as its booking app sees
	// the balance if one made it. [Balance] has what is left of it.
	CancellationRefund *terms.Money
	CancelledBy        Canceller // Empty if a site, a rescue or an answer to a question cancelled it.
	CancellationReason string

	// Payout is what the stay's site passes on to the host, and Commission what it keeps.
	Payout, Commission *terms.Money

	// PaidToApp is what the guest paid the booking app that sold it, unless [Balance.AppRecords].
	PaidToApp *terms.Money

	// Refunded is those of the walked nights that the guest does not pay for.
	Refunded night.Set
	// Replaces is the stay, of any property, whose guest a rescue sent here.
	Replaces StayID

	// saidUnpaid is the host's word that the guest owes the total; see [PastStay.Unpaid].
	saidUnpaid bool
}

func (m *StayMoney) columns() columns {
	return columns{
		{"cancellation_terms", &m.CancellationTerms}, {"cancellation_fee", &m.CancellationFee}, {"cancellation_refund", &m.CancellationRefund},
		{"cancelled_by", &m.CancelledBy}, {"cancellation_reason", &m.CancellationReason},
		{"payout", &m.Payout}, {"commission", &m.Commission}, {"refunded", &m.Refunded}, {"replaces", &m.Replaces},
		{"said_unpaid", &m.saidUnpaid}, {"paid_to_app", &m.PaidToApp},
	}
}

// Gross returns what the whole stay costs its guest: its total, or else its site's
// payout with any commission. It is nil if neither is known.
func (s Stay) Gross() *terms.Money {
	switch {
	case s.Quote != nil:
		return new(s.Quote.Total)
	case !s.PaidToSite():
		return nil
	case s.Commission == nil:
		return new(*s.Payout)
	}
	return new(*s.Payout + *s.Commission)
}

// PaidToSite reports whether the site collects the guest's money, which a payout shows. With
// a commission alone the guest pays at the house, and the host owes the commission to the site.
func (m StayMoney) PaidToSite() bool { return m.Payout != nil && *m.Payout > 0 }

// TakesPayout reports whether the stay can have a payout and a commission.
func (s Stay) TakesPayout() bool { return s.Source != Direct && s.Kind != Block }

// TakesFee reports whether the stay can have a cancellation fee: its guest did not stay.
func (s Stay) TakesFee() bool {
	return s.Kind != Block && !s.Superseded && (!s.Live() || s.NoShow || s.CancellationFee != nil)
}

// Amounts are those of [StayMoney] that a host types.
type Amounts struct {
	Payout, Commission, Fee *terms.Money
}

// Amounts returns those that a host can change.
func (m StayMoney) Amounts() Amounts { return Amounts{m.Payout, m.Commission, m.CancellationFee} }

// Equal compares the amounts, and not where they are kept.
func (a Amounts) Equal(other Amounts) bool { return reflect.DeepEqual(a, other) }

// SetAmounts replaces a stay's payout, commission and cancellation fee.
func (e *Editor) SetAmounts(ctx context.Context, id StayID, to Amounts) error {
	stay, err := e.Stay(ctx, id)
	if err != nil {
		return err
	}
	if !reflect.DeepEqual(stay.Payout, to.Payout) || !reflect.DeepEqual(stay.Commission, to.Commission) {
		stay.Payout, stay.Commission = to.Payout, to.Commission
		if err := stay.checkPayout(); err != nil {
			return err
		}
		e.recordMoney(stay, ActionPayoutChanged)
	}
	if !reflect.DeepEqual(stay.CancellationFee, to.Fee) {
		if err := stay.checkFee(to.Fee); err != nil {
			return err
		}
		stay.CancellationFee = to.Fee
		e.recordMoney(stay, ActionFeeChanged)
	}
	e.save(stay)
	return e.flush(ctx)
}

// SetFeeInAllRooms replaces a guest's one cancellation fee, which is spread over their rooms by what each cost.
func (e *Editor) SetFeeInAllRooms(ctx context.Context, id StayID, fee terms.Money) (Stay, error) {
	stay, err := e.Stay(ctx, id)
	if err != nil {
		return Stay{}, err
	}
	if err := checkBetween("fee", fee, 0, maxPrice); err != nil {
		return Stay{}, err
	}
	group, err := e.Group(ctx, stay)
	if err != nil {
		return Stay{}, err
	}
	parts := slices.DeleteFunc(stay.AsBooked(group), func(s Stay) bool { return s.ID != id && !s.TakesFee() })
	for i, share := range fee.Spread(totalsOf(parts)) {
		amounts := parts[i].Amounts()
		amounts.Fee = &share
		if err := e.SetAmounts(ctx, parts[i].ID, amounts); err != nil {
			return Stay{}, err
		}
	}
	return e.Stay(ctx, id)
}

func (s Stay) checkPayout() error {
	if err := cmp.Or(checkIfSet("payout", s.Payout, 0, maxPrice), checkIfSet("commission", s.Commission, 0, maxPrice)); err != nil {
		return err
	}
	field, sum := "", terms.Money(0)
	if s.Commission != nil {
		field, sum = "commission", *s.Commission
	}
	if s.Payout != nil {
		field, sum = "payout", sum+*s.Payout
	}
	switch {
	case field != "" && !s.TakesPayout():
		return refusal.BadField(field, "payout.not_a_sites_stay")
	case s.Quote != nil && sum > s.Quote.Total:
		return refusal.BadField(field, "payout.above_total")
	}
	return nil
}

func (s Stay) checkFee(fee *terms.Money) error {
	switch gross := s.Gross(); {
	case !s.TakesFee():
		return refusal.BadField("fee", "cancellation.not_cancelled")
	case fee != nil && gross != nil && *fee > *gross:
		return refusal.BadField("fee", "cancellation.fee_above_total")
	}
	return checkIfSet("fee", fee, 0, maxPrice)
}

// recordMoney leaves a line with no amount, since not all who read the history may see money.
func (e *Editor) recordMoney(s Stay, action Action) {
	e.record(HistoryLine{Action: action, Room: s.Room, Stay: s.ID})
}

// MarkReplacement records that a stay is the bed which a rescue found for another's guest. That guest
// pays nothing more for it, and never agreed to this property's cancellation terms.
func (e *Editor) MarkReplacement(ctx context.Context, id, first StayID) error {
	e.queue(`UPDATE stays SET replaces = $3, cancellation_terms = NULL WHERE id = $1 AND property_id = $2`, id, e.property.ID, first)
	return e.flush(ctx)
}
