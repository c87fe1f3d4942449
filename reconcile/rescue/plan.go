package rescue

import (
	"context"
	"errors"

	"github.com/jackc/pgx/v5"

	"nightbook/master"
	"nightbook/master/refusal"
)

// MoveRule is the rule for which guest should move. A guest in the room never does.
type MoveRule string

// The rules.
const (
	LaterBooking MoveRule = "later"
	DirectGuest  MoveRule = "direct"   // Our own guest if there is one, since no site objects; else the later.
	LeastPenalty MoveRule = "cheapest" // The guest whose site is likely to charge least; else the later.
)

// Plan is what a host has agreed to in advance.
type Plan struct {
	Mover MoveRule
	// HostPercent is the host's share of every cost. The platform pays the rest.
	HostPercent int
	Inherited   bool // It is not the property's own.
}

// builtIn holds until the installation has a default: the sites make the host pay.
var builtIn = Plan{Mover: LaterBooking, HostPercent: 100, Inherited: true}

// SetPlan makes a property's plan from now on, or the installation's default if
// the property is zero. Nil goes back to inheriting one.
func SetPlan(ctx context.Context, tx pgx.Tx, property master.PropertyID, p *Plan) error {
	var mover *MoveRule
	var percent int
	if p != nil {
		if p.Mover != LaterBooking && p.Mover != DirectGuest && p.Mover != LeastPenalty {
			return refusal.BadField("mover", "case.unknown_mover")
		}
		if p.HostPercent < 0 || p.HostPercent > 100 {
			return refusal.BadField("host_percent", "ledger.bad_share")
		}
		mover, percent = &p.Mover, p.HostPercent
	}
	_, err := tx.Exec(ctx, `INSERT INTO rescue_plans (id, property_id, mover, host_percent) VALUES ($1, $2, $3, $4)`,
		master.NewID[Plan](), property, mover, percent)
	return err
}

// GetPlan returns the plan that a case opened at the property now would have.
func GetPlan(ctx context.Context, q master.Querier, property master.PropertyID) (Plan, error) {
	return planFor(ctx, q, master.Case{Property: property})
}

// planFor returns the plan that held when the case opened, or now if it has no id.
func planFor(ctx context.Context, q master.Querier, c master.Case) (Plan, error) {
	var p Plan
	err := q.QueryRow(ctx, `
		SELECT mover, host_percent, property_id IS DISTINCT FROM $1 FROM (
			SELECT DISTINCT ON (property_id) * FROM rescue_plans
			WHERE (property_id = $1 OR property_id IS NULL) AND ($3::uuid IS NULL OR (made_at, id) < ($2, $3))
			ORDER BY property_id, made_at DESC, id DESC) latest
		WHERE mover IS NOT NULL ORDER BY property_id NULLS LAST LIMIT 1`, c.Property, c.Opened, c.ID).Scan(&p.Mover, &p.HostPercent, &p.Inherited)
	if errors.Is(err, pgx.ErrNoRows) {
		return builtIn, nil
	}
	return p, err
}
