package master

import (
	"context"
	"slices"

	"nightbook/master/terms"
)

// AppRefund returns what a booking app should send back, of the money that it took, for those of some
// stays that it sold and that have a cancellation fee. It is nil if there are none.
func (b Balance) AppRefund(stays ...Stay) *terms.Money {
	var sum *terms.Money
	for _, s := range b.Stays {
		asked := slices.ContainsFunc(stays, func(other Stay) bool { return other.ID == s.ID })
		if !asked || !s.SoldByApp() || s.CancellationFee == nil {
			continue
		}
		if sum == nil {
			sum = new(terms.Money)
		}
		*sum += b.appRefundFor(s)
	}
	if sum != nil && b.AppRecords() {
		*sum = max(0, min(*sum, b.TakenByApp(), b.ToRefund()))
	}
	return sum
}

// AppRefundFor reads [Balance.AppRefund] for one stay.
func AppRefundFor(ctx context.Context, q Querier, id StayID) (*terms.Money, error) {
	stay, err := GetStay(ctx, q, id)
	if err != nil || !stay.SoldByApp() {
		return nil, err
	}
	balances, err := Balances(ctx, q, []Stay{stay})
	return balances[id].AppRefund(stay), err
}

func (b Balance) appRefundFor(s Stay) terms.Money {
	switch {
	case b.AppRecords() && s.CancellationRefund != nil:
		return *s.CancellationRefund
	case b.AppRecords():
		return b.ToRefund()
	case s.PaidToApp == nil || s.Quote == nil:
		return 0
	}
	byCase := s.Total() - s.grossWithout(s.Refunded) // A case has seen to those nights.
	atHouse := sumPaid(b.Payments, func(p Payment) bool { return p.Stay == s.ID && p.Method != ThroughSite })
	return max(0, *s.PaidToApp-byCase-max(0, *s.CancellationFee-atHouse))
}
