package channex

import (
	"context"
	"errors"

	"github.com/jackc/pgx/v5"

	"nightbook/channels"
	"nightbook/master"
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

// Closure is [Service.Farewell] for a property that goes on selling here. Its
// function first takes the mapped room types off sale, since their bookings would
// no longer reach us. It tries once, and alerts the host if that fails.
func (s *Service) Closure(ctx context.Context, c channels.Connection) func(context.Context) {
	l, loadErr := s.load(ctx, s.Pool, c)
	return func(ctx context.Context) {
		ctx = context.WithoutCancel(ctx)
		err := loadErr
		if err == nil {
			err = s.closeRooms(ctx, l)
		}
		if err != nil {
			alert := master.Alert{Property: c.Property, Kind: AlertLeftOpen, Seller: master.Seller{Site: c.Site}}
			err = errors.Join(err, pgx.BeginFunc(ctx, s.Pool, func(tx pgx.Tx) error { return master.RaiseAlert(ctx, tx, alert) }))
			s.Log.Warn("rooms are left on sale at Channex", "connection", c.ID, "reason", err)
		}
		s.unhook(ctx, c, l, loadErr)
	}
}

func (s *Service) closeRooms(ctx context.Context, l link) error {
	p, err := master.GetProperty(ctx, s.Pool, l.Connection.Property)
	if err != nil {
		return err
	}
	entries := l.closures(l.offered(), p.Today(l.now))
	if len(entries) == 0 {
		return nil
	}
	var answer receipt
	if err := l.client.call(ctx, "POST /availability", nil, update{entries}, &answer); err != nil {
		return err
	}
	if len(answer.Data) == 0 || len(answer.Meta.Warnings) > 0 {
		return errors.New("not every count was taken")
	}
	return nil
}
