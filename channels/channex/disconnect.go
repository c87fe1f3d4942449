package channex

import (
	"context"

	"github.com/jackc/pgx/v5"

	"nightbook/channels"
	"nightbook/master"
)

// Disconnect implements [channels.Disconnecter]. It also asks Channex to stop the connection's webhooks.
func (s *Service) Disconnect(ctx context.Context, tx pgx.Tx, c channels.Connection, closeRooms bool) (func(context.Context), error) {
	l, err := s.load(ctx, tx, c)
	if err != nil {
		return nil, err
	}
	if closeRooms {
		if err := queueClosure(ctx, tx, c); err != nil {
			return nil, err
		}
	}
	return func(ctx context.Context) {
		ctx = context.WithoutCancel(ctx)
		if closeRooms {
			s.closeNow(ctx, c.ID)
		}
		s.removeWebhook(ctx, l)
	}, nil
}

// closeNow makes the first attempt at a closure that has just been committed. [Service.closeDue] makes any others.
func (s *Service) closeNow(ctx context.Context, id master.ConnectionID) {
	if _, err := s.closeNext(ctx, id); err != nil {
		s.Log.Warn("cannot record a closure at Channex; it is tried again later", "connection", id, "error", err)
	}
}
