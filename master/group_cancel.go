package master

import (
	"context"
	"slices"

	"nightbook/master/night"
	"nightbook/master/terms"
)

// Bookings returns those of a group's stays that are confirmed.
func Bookings(group []Stay) []Stay {
	return slices.DeleteFunc(slices.Clone(group), func(s Stay) bool { return s.State != Confirmed })
}

// IfAllCancelled returns what the terms charge for cancelling some of the balance's stays on a date,
// and the balance as it would be if the guest did so, and if the host did.
func (b Balance) IfAllCancelled(stays []Stay, date night.Night) (fee terms.Money, byGuest, byHost Balance) {
	byGuest, byHost = b, b
	for _, s := range stays {
		fee += s.FeeIfCancelled(date)
		byGuest, byHost = byGuest.IfCancelled(s.ID, s.FeeIfCancelled(date)), byHost.IfCancelled(s.ID, 0)
	}
	return fee, byGuest, byHost
}

// CancelTogether cancels direct bookings that share a balance, and records who did. A lowered
// fee is spread over them by what the terms ask of each, and each refund leaves out those before it.
func (e *Editor) CancelTogether(ctx context.Context, stays []Stay, c Cancellation) ([]Stay, error) {
	fees := make([]terms.Money, len(stays))
	for i, s := range stays {
		fees[i] = s.FeeIfCancelled(e.today())
	}
	if _, err := c.fee(terms.Sum(fees)); err != nil {
		return nil, err
	}
	if c.Fee != nil {
		fees = c.Fee.Spread(fees)
	}
	var cancelled []Stay
	var refunded terms.Money
	for i, s := range stays {
		if _, err := e.Cancel(ctx, s.ID); err != nil {
			return nil, err
		}
		if c.Fee != nil {
			c.Fee = &fees[i]
		}
		stay, err := e.RecordCancellation(ctx, s.ID, c)
		if err != nil {
			return nil, err
		}
		if refund := stay.CancellationRefund; refund != nil {
			stay.CancellationRefund, refunded = new(max(0, *refund-refunded)), max(refunded, *refund)
			e.save(stay)
		}
		cancelled = append(cancelled, stay)
	}
	return cancelled, e.flush(ctx)
}
