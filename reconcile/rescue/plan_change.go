package rescue

import (
	"context"

	"github.com/jackc/pgx/v5"

	"nightbook/master"
	"nightbook/master/refusal"
)

// ChangePlan is [SetPlan] for a person, and returns the plan that then holds. Only an operator can
// make the platform pay more than it has agreed to. So a host who goes back to inheriting keeps a
// share that is below the standard one.
func ChangePlan(ctx context.Context, tx pgx.Tx, property master.PropertyID, plan *Plan, byOperator bool) (Plan, error) {
	old, err := GetPlan(ctx, tx, property)
	if err != nil {
		return Plan{}, err
	}
	standard, err := GetPlan(ctx, tx, master.PropertyID{})
	if err != nil {
		return Plan{}, err
	}
	if plan == nil && standard.HostPercent > old.HostPercent && !byOperator {
		plan = &Plan{Mover: standard.Mover, HostPercent: old.HostPercent}
	}
	if err := SetPlan(ctx, tx, property, plan); err != nil {
		return Plan{}, err
	}
	changed, err := GetPlan(ctx, tx, property)
	if err != nil {
		return Plan{}, err
	}
	if changed.HostPercent < old.HostPercent && !byOperator {
		return Plan{}, refusal.New(refusal.Forbidden, "ledger.share_needs_operator", "Percent", old.HostPercent)
	}
	return changed, nil
}
