package app

import (
	"context"
	"fmt"

	"github.com/jackc/pgx/v5"

	"nightbook/internal/account"
	"nightbook/internal/installation"
	"nightbook/master"
)

// RepairCalendars repairs the properties whose calendars have faults, checks again, and returns how many they were.
func (a *App) RepairCalendars(ctx context.Context, who account.Token) (int, error) {
	if err := mayOperate.check(who); err != nil {
		return 0, err
	}
	faults, err := installation.Audit(ctx, a.pool)
	if err != nil {
		return 0, err
	}
	properties := installation.FaultyProperties(faults)
	for _, p := range properties {
		err := a.withLock(ctx, who.Actor(), p.ID, func(ctx context.Context, _ pgx.Tx, e *master.Editor) error { return e.Repair(ctx) })
		if err != nil {
			return 0, fmt.Errorf("repair property %s: %w", p.ID, err)
		}
	}
	return len(properties), installation.CheckCalendar(ctx, a.pool, a.log)
}

// BrokenProperties names those in which the last check found a fault. It is empty if
// there were none, and for a host.
func (a *App) BrokenProperties(ctx context.Context, who account.Token) (string, error) {
	if who.Role != account.Operator && who.Role != account.Support {
		return "", nil
	}
	return installation.BrokenProperties(ctx, a.db(ctx))
}
