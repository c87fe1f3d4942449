package installation

import (
	"context"
	"fmt"
	"log/slog"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"nightbook/master"
	"nightbook/master/refusal"
)

// brokenNamed is how many properties the alert of a broken calendar names.
const brokenNamed = 5

// Audit checks the invariants of every property's calendar. It changes nothing.
func Audit(ctx context.Context, pool *pgxpool.Pool) ([]master.Fault, error) {
	properties, err := master.Properties(ctx, pool, master.Scope{}, master.Page[master.Property]{})
	if err != nil {
		return nil, err
	}
	var all []master.Fault
	for _, p := range properties {
		err := pgx.BeginTxFunc(ctx, pool, pgx.TxOptions{IsoLevel: pgx.RepeatableRead, AccessMode: pgx.ReadOnly}, func(tx pgx.Tx) error {
			faults, err := master.Audit(ctx, tx, p.ID)
			all = append(all, faults...)
			return err
		})
		if err != nil && refusal.CodeOf(err) != refusal.NotFound {
			return nil, fmt.Errorf("audit property %s: %w", p.ID, err)
		}
	}
	return all, nil
}

// CheckCalendar keeps an alert open while any invariant is broken. It mends nothing,
// so that a person can see what went wrong.
func CheckCalendar(ctx context.Context, pool *pgxpool.Pool, log *slog.Logger) error {
	faults, err := Audit(ctx, pool)
	if err != nil {
		return err
	}
	for _, f := range faults {
		log.Error("the calendar is broken; run nightbook doctor", "invariant", f.Invariant, "property", f.Property.ID, "room", f.Room.ID)
	}
	var names []string
	for _, p := range FaultyProperties(faults) {
		names = append(names, p.Name)
	}
	if len(names) > brokenNamed {
		names = append(names[:brokenNamed], "…")
	}
	return pgx.BeginFunc(ctx, pool, func(tx pgx.Tx) error {
		alert := master.Alert{Kind: master.CalendarBroken, Detail: refusal.Verbatim(strings.Join(names, ", "))}
		if len(faults) == 0 {
			return master.ClearAlert(ctx, tx, alert)
		}
		return master.RaiseAlert(ctx, tx, alert)
	})
}

// BrokenProperties names those in which the last check found a fault, or is empty.
func BrokenProperties(ctx context.Context, q master.Querier) (string, error) {
	var names refusal.Message
	err := q.QueryRow(ctx, `SELECT coalesce(min(detail), '') FROM alerts WHERE property_id IS NULL AND closed_at IS NULL AND kind = $1`,
		master.CalendarBroken).Scan(&names)
	return names.String(), err
}

// FaultyProperties returns each fault's property once.
func FaultyProperties(faults []master.Fault) []master.Property {
	var properties []master.Property
	for _, f := range faults {
		properties = append(properties, f.Property)
	}
	return slices.CompactFunc(properties, func(a, b master.Property) bool { return a.ID == b.ID })
}
