package channex

import (
	"context"
	"time"

	"nightbook/channels"
	"nightbook/master"
)

// Witness returns what tells a handover that Channex has stopped selling: it has
// taken the closure, and its bookings have been read at least settle later.
func (s *Service) Witness(settle time.Duration) channels.PushHandover {
	return channels.PushHandover{
		Settle: settle,
		Rooms: func(ctx context.Context, q master.Querier, c channels.Connection) ([]master.RoomID, error) {
			l, err := s.load(ctx, q, c)
			rooms := make([]master.RoomID, len(l.Rooms))
			for i, m := range l.Rooms {
				rooms[i] = m.Room
			}
			return rooms, err
		},
		Drained: func(ctx context.Context, q master.Querier, c channels.Connection) (time.Time, error) {
			l, err := s.load(ctx, q, c)
			if l.drained == nil {
				return time.Time{}, err
			}
			return *l.drained, err
		},
	}
}
