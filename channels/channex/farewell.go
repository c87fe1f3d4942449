package channex

import (
	"context"

	"nightbook/channels"
)

// Farewell returns a function that asks Channex to stop the connection's webhooks,
// and leaves its calendar as it stands. Call that once the connection has been deleted.
func (s *Service) Farewell(ctx context.Context, c channels.Connection) func(context.Context) {
	l, loadErr := s.load(ctx, s.Pool, c)
	return func(ctx context.Context) { s.unhook(context.WithoutCancel(ctx), c, l, loadErr) }
}

// unhook takes the error, if any, with which l was loaded.
func (s *Service) unhook(ctx context.Context, c channels.Connection, l link, err error) {
	if err == nil && l.hooked() {
		err = l.client.call(ctx, "DELETE /webhooks/{}", nil, nil, nil, *l.hookID)
	}
	if err != nil {
		s.Log.Warn("a webhook is left at Channex", "connection", c.ID, "reason", err)
	}
}
