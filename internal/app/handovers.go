package app

import (
	"context"

	"github.com/jackc/pgx/v5"

	"nightbook/channels"
	"nightbook/internal/account"
	"nightbook/master"
	"nightbook/master/night"
)

// ForceHandover opens an allotment's pending nights without waiting for the other
// sellers, who may then sell them too. It looks at the room's sites first.
func (a *App) ForceHandover(ctx context.Context, who account.Token, id master.AllotmentID) (channels.Handover, error) {
	seen, err := a.allotment(ctx, who, mayManage, id)
	if err != nil {
		return channels.Handover{}, err
	}
	if _, _, err := a.recheck(ctx, seen.Property, seen.Room); err != nil {
		return channels.Handover{}, err
	}
	err = a.withLock(ctx, who.Actor(), seen.Property, func(tx pgx.Tx, e *master.Editor) error {
		return a.allotments.ForceHandover(ctx, tx, e, id)
	})
	if err != nil {
		return channels.Handover{}, err
	}
	return a.Allotment(ctx, who, id)
}

// recallFor closes allotted nights again until a connection that has just gained rooms
// has stopped selling them.
func (a *App) recallFor(ctx context.Context, tx pgx.Tx, e *master.Editor, id master.ConnectionID) error {
	return a.drivers.RestartHandovers(ctx, tx, e, id, night.SetOf(e.Property().Open))
}

// chaseHandovers moves a property's handovers on. It locks the calendar only to open nights.
func (a *App) chaseHandovers(ctx context.Context, property master.PropertyID) error {
	ctx = context.WithValue(ctx, keyedKey{}, nil) // Its transactions must not share a request's locks.
	ready, err := write(ctx, a, func(tx pgx.Tx) (bool, error) { return a.drivers.CheckHandovers(ctx, tx, property) })
	if err != nil || !ready {
		return unlessGone(err)
	}
	return unlessGone(a.withLock(ctx, master.Daemon, property, func(tx pgx.Tx, e *master.Editor) error {
		return a.drivers.CompleteHandovers(ctx, tx, e)
	}))
}
