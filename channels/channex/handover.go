package channex

import (
	"context"
	"time"

	"nightbook/channels"
	"nightbook/master"
)

// Holdups implements [channels.HandoverChecker].
func (s *Service) Holdups(ctx context.Context, q master.Querier, c channels.Connection, a master.AllotmentState, now time.Time) ([]channels.Holdup, error) {
	l, err := s.load(ctx, q, c)
	if err != nil {
		return nil, err
	}
	var readAt time.Time
	if l.drained != nil {
		readAt = *l.drained
	}
	return channels.PushHoldups(ctx, q, c, a, now, readAt, s.SaleDelay)
}
