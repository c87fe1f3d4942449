package channels

import (
	"context"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"

	"nightbook/internal/infra/jobs"
	"nightbook/internal/infra/prune"
	"nightbook/master/night"
)

// Registry is an installation's drivers, one for each kind of connection.
type Registry []Driver

// DriverAs returns the driver of a kind, if there is one and it is a T.
func DriverAs[T any](r Registry, kind Kind) (T, bool) {
	for _, d := range r {
		if d.Kind() == kind {
			t, ok := d.(T)
			return t, ok
		}
	}
	var none T
	return none, false
}

// DriversAs returns the drivers that are a T, in order.
func DriversAs[T any](r Registry) []T {
	var all []T
	for _, d := range r {
		if t, ok := d.(T); ok {
			all = append(all, t)
		}
	}
	return all
}

// KindsOf returns the kinds whose drivers are a T, in order.
func KindsOf[T any](r Registry) []Kind {
	var kinds []Kind
	for _, d := range r {
		if _, ok := d.(T); ok {
			kinds = append(kinds, d.Kind())
		}
	}
	return kinds
}

// Jobs returns the periodic work of every [JobOwner].
func (r Registry) Jobs() []jobs.Job {
	var all []jobs.Job
	for _, owner := range DriversAs[JobOwner](r) {
		all = append(all, owner.Jobs()...)
	}
	return all
}

// EraseGuests calls every [Eraser].
func (r Registry) EraseGuests(ctx context.Context, tx pgx.Tx, before night.Night) error {
	for _, eraser := range DriversAs[Eraser](r) {
		if err := eraser.EraseGuests(ctx, tx, before); err != nil {
			return fmt.Errorf("erase guests kept by %T: %w", eraser, err)
		}
	}
	return nil
}

// PruneRules returns the rules of every [Pruner].
func (r Registry) PruneRules(guestRetention time.Duration) []prune.Rule {
	var all []prune.Rule
	for _, pruner := range DriversAs[Pruner](r) {
		all = append(all, pruner.PruneRules(guestRetention)...)
	}
	return all
}

// Disconnect calls the connection's driver, if that is a [Disconnecter]. Without an error, afterCommit is never nil.
func (r Registry) Disconnect(ctx context.Context, tx pgx.Tx, c Connection, closeRooms bool) (afterCommit func(context.Context), err error) {
	d, ok := DriverAs[Disconnecter](r, c.Kind)
	if !ok {
		return func(context.Context) {}, nil
	}
	afterCommit, err = d.Disconnect(ctx, tx, c, closeRooms)
	if err != nil {
		return nil, fmt.Errorf("disconnect connection %s: %w", c.ID, err)
	}
	return afterCommit, nil
}
