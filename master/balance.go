package master

import (
	"context"

	"nightbook/master/terms"
)

// Balance is what a guest should pay, and has paid.
type Balance struct {
	// Lead is the stay under which it is counted. Those that share a balance have the same one.
	Lead     StayID
	Stays    []Stay
	Payments []Payment
	Due      *terms.Money // Nil if nobody has told us.
}

// Paid returns the sum of the payments, less refunds.
func (b Balance) Paid() terms.Money {
	var paid terms.Money
	for _, p := range b.Payments {
		paid += p.Amount
	}
	return paid
}

// Owed returns what is still to pay, which is negative if money should go back, and nil if it is not known.
func (b Balance) Owed() *terms.Money {
	if b.Due == nil {
		return nil
	}
	return new(*b.Due - b.Paid())
}

// Balances returns the balance of each of the stays.
func Balances(ctx context.Context, q Querier, stays []Stay) (map[StayID]Balance, error) {
	balances := make(map[StayID]Balance, len(stays))
	for _, s := range stays {
		payments, err := Payments(ctx, q, []StayID{s.ID})
		if err != nil {
			return nil, err
		}
		b := Balance{Lead: s.ID, Stays: []Stay{s}, Payments: payments, Due: s.CancellationFee}
		if s.Live() && s.Quote != nil {
			b.Due = &s.Quote.Total
		}
		balances[s.ID] = b
	}
	return balances, nil
}
