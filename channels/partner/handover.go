package partner

import (
	"context"
	"time"

	"nightbook/channels"
	"nightbook/master"
)

// Holdups implements [channels.HandoverChecker]. A partner sends its bookings unasked, so they are always up to date.
func (s *Service) Holdups(ctx context.Context, q master.Querier, c channels.Connection, a master.AllotmentState, now time.Time) ([]channels.Holdup, error) {
	return channels.PushHoldups(ctx, q, c, a, now, now, s.SaleDelay)
}
