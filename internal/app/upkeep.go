package app

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"nightbook/internal/account"
	"nightbook/internal/infra/backup"
	"nightbook/internal/infra/jobs"
	"nightbook/master"
	"nightbook/master/refusal"
)

// brokenNamed is how many properties the alert of a broken calendar names.
const brokenNamed = 5

func (a *App) upkeepJobs() []jobs.Job {
	all := []jobs.Job{{Name: "check-calendar", Schedule: "17 22 * * *", Timeout: time.Hour, Run: a.checkCalendar}}
	if a.backupTimes != "" {
		all = append(all, jobs.Job{Name: "back-up", Schedule: a.backupTimes, Timeout: time.Hour, Run: func(ctx context.Context) error {
			return a.backups.Add(ctx, a.pool, a.box)
		}})
	}
	return all
}

// StrayBackup returns a scheduled backup that another database has left in this one's folder, or nil.
func (a *App) StrayBackup(ctx context.Context) (*backup.Kept, error) {
	return a.backups.Stray(ctx, a.pool)
}

// Audit checks the invariants of every property's calendar. It changes nothing.
func (a *App) Audit(ctx context.Context, who account.Token) ([]master.Fault, error) {
	if err := mayOperate.check(who); err != nil {
		return nil, err
	}
	return a.audit(ctx)
}

func (a *App) audit(ctx context.Context) ([]master.Fault, error) {
	properties, err := master.Properties(ctx, a.pool, master.Scope{}, master.Page[master.Property]{})
	if err != nil {
		return nil, err
	}
	var all []master.Fault
	for _, p := range properties {
		err := pgx.BeginTxFunc(ctx, a.pool, pgx.TxOptions{IsoLevel: pgx.RepeatableRead, AccessMode: pgx.ReadOnly}, func(tx pgx.Tx) error {
			faults, err := master.Audit(ctx, tx, p.ID)
			all = append(all, faults...)
			return err
		})
		if err != nil && refusal.CodeOf(err) != refusal.NotFound {
			return nil, err
		}
	}
	return all, nil
}

// Mend repairs the properties that have faults, checks the calendar again, and returns how many they were.
func (a *App) Mend(ctx context.Context, who account.Token) (int, error) {
	faults, err := a.Audit(ctx, who)
	if err != nil {
		return 0, err
	}
	properties := faulty(faults)
	for _, p := range properties {
		_, err := edit(ctx, a, who.Actor(), p.ID, func(_ pgx.Tx, e *master.Editor) (struct{}, error) { return struct{}{}, e.Repair(ctx) })
		if err != nil {
			return 0, err
		}
	}
	return len(properties), a.checkCalendar(ctx)
}

// checkCalendar keeps an alert open while any invariant is broken. It mends nothing,
// so that a person can see what went wrong.
func (a *App) checkCalendar(ctx context.Context) error {
	faults, err := a.audit(ctx)
	if err != nil {
		return err
	}
	for _, f := range faults {
		a.log.Error("the calendar is broken; run nightbook doctor", "invariant", f.Invariant, "property", f.Property.ID, "room", f.Room.ID)
	}
	var names []string
	for _, p := range faulty(faults) {
		names = append(names, p.Name)
	}
	if len(names) > brokenNamed {
		names = append(names[:brokenNamed], "…")
	}
	return pgx.BeginFunc(ctx, a.pool, func(tx pgx.Tx) error {
		alert := master.Alert{Kind: master.CalendarBroken, Detail: strings.Join(names, ", ")}
		if len(faults) == 0 {
			return master.ClearAlert(ctx, tx, alert)
		}
		return master.RaiseAlert(ctx, tx, alert)
	})
}

// Broken names the properties in which the last check found a fault. It is empty if
// there were none, and for a host.
func (a *App) Broken(ctx context.Context, who account.Token) (names string, err error) {
	if who.Role == account.Operator || who.Role == account.Support {
		err = a.db(ctx).QueryRow(ctx, `SELECT coalesce(min(detail), '') FROM alerts WHERE property_id IS NULL AND closed_at IS NULL AND kind = $1`,
			master.CalendarBroken).Scan(&names)
	}
	return names, err
}

// faulty returns each fault's property once.
func faulty(faults []master.Fault) []master.Property {
	var properties []master.Property
	for _, f := range faults {
		properties = append(properties, f.Property)
	}
	return slices.CompactFunc(properties, func(a, b master.Property) bool { return a.ID == b.ID })
}
