package master

import (
	"cmp"
	"context"

	"nightbook/master/night"
	"nightbook/master/refusal"
	"nightbook/master/terms"
)

// Canceller is on whose wish a booking was cancelled.
type Canceller string

// The sides that can cancel.
const (
	ByGuest Canceller = "guest"
	ByHost  Canceller = "host" // It has no fee.
)

// Cancellation is who cancels a booking, and why.
type Cancellation struct {
	By     Canceller
	Reason string
	Fee    *terms.Money // Lowers or waives the fee of the terms.
}

// FeeOn returns what the stay's terms charge a guest who cancels on that date, or does not come.
// A hold costs nothing to give up, and nor does a booking whose guest the house has turned away or sent elsewhere.
func (s Stay) FeeOn(date night.Night) terms.Money {
	if s.Kind == Block || s.State != Confirmed && s.State != Cancelled || !s.Walked.Empty() || s.turnedAway {
		return 0
	}
	return s.CancellationTerms.Fee(s.Total(), s.Dates.From, date)
}

// FeeIfCancelled is [Stay.FeeOn], unless the stay has a fee already, as that of a guest who did not come has.
func (s Stay) FeeIfCancelled(today night.Night) terms.Money {
	if s.CancellationFee != nil {
		return *s.CancellationFee
	}
	return s.FeeOn(today)
}

// RecordCancellation says who cancelled a booking that has just been cancelled, and fixes its fee and refund.
func (e *Editor) RecordCancellation(ctx context.Context, id StayID, c Cancellation) (Stay, error) {
	stay, err := e.Stay(ctx, id)
	if err != nil || stay.Kind == Block {
		return stay, err
	}
	fee, err := c.fee(stay.FeeIfCancelled(e.today()))
	if err != nil {
		return Stay{}, err
	}
	balance, err := e.balance(ctx, stay)
	if err != nil {
		return Stay{}, err
	}
	stay.CancelledBy, stay.CancellationReason = c.By, c.Reason
	stay.CancellationFee, stay.CancellationRefund = &fee, balance.OfApp(stay.App).IfCancelled(id, fee).Refund()
	e.save(stay)
	return stay, e.flush(ctx)
}

// fee checks the cancellation, and returns what it costs where the terms ask that much.
func (c Cancellation) fee(ofTerms terms.Money) (terms.Money, error) {
	if err := cmp.Or(CheckLine("reason", c.Reason), checkIfSet("fee", c.Fee, 0, maxPrice)); err != nil {
		return 0, err
	}
	switch {
	case c.By != ByGuest && c.By != ByHost:
		return 0, refusal.BadField("by", "input.not_one_of", "Choices", "guest, host")
	case c.By == ByHost && c.Fee != nil && *c.Fee > 0:
		return 0, refusal.BadField("fee", "cancellation.host_has_no_fee")
	case c.By == ByHost:
		return 0, nil
	case c.Fee == nil:
		return ofTerms, nil
	case *c.Fee > ofTerms:
		return 0, refusal.BadField("fee", "cancellation.fee_above_terms")
	}
	return *c.Fee, nil
}

// forgetCancellation is for a stay that had ended, and is back.
func (m *StayMoney) forgetCancellation() {
	m.CancellationFee, m.CancellationRefund, m.CancelledBy, m.CancellationReason = nil, nil, "", ""
}
