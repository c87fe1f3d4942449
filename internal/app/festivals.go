package app

import (
	"context"

	"github.com/jackc/pgx/v5"

	"nightbook/internal/account"
	"nightbook/internal/allotment"
	"nightbook/master"
)

// PlanFestival works out how a property's rooms would be spread, and changes nothing.
func (a *App) PlanFestival(ctx context.Context, who account.Token, property master.PropertyID, d master.FestivalDetails) (allotment.FestivalPlan, error) {
	p, err := a.property(ctx, who, mayManage, property)
	if err != nil {
		return allotment.FestivalPlan{}, err
	}
	now, err := master.Now(ctx, a.db(ctx))
	if err != nil {
		return allotment.FestivalPlan{}, err
	}
	return a.allotments.PlanFestival(ctx, a.db(ctx), p, now, d)
}

// BeginFestival applies the plan. If a fingerprint is given, it refuses a plan that
// is no longer the one that was shown.
func (a *App) BeginFestival(ctx context.Context, who account.Token, property master.PropertyID, d master.FestivalDetails,
	fingerprint string,
) (master.Festival, error) {
	if _, err := a.property(ctx, who, mayManage, property); err != nil {
		return master.Festival{}, err
	}
	return edit(ctx, a, who.Actor(), property, func(ctx context.Context, tx pgx.Tx, e *master.Editor) (master.Festival, error) {
		return a.allotments.BeginFestival(ctx, tx, e, d, fingerprint)
	})
}

func (a *App) festival(ctx context.Context, who account.Token, need right, id master.FestivalID) (master.Festival, error) {
	return find(ctx, a, who, need, "festival", id, master.GetFestival, func(f master.Festival) master.PropertyID { return f.Property })
}

// Festival returns one festival.
func (a *App) Festival(ctx context.Context, who account.Token, id master.FestivalID) (master.Festival, error) {
	return a.festival(ctx, who, mayWork, id)
}

// Festivals lists a property's running festivals, and those that are over too if asked.
func (a *App) Festivals(ctx context.Context, who account.Token, property master.PropertyID, overToo bool,
	page master.Page[master.Festival],
) ([]master.Festival, error) {
	if _, err := a.property(ctx, who, mayWork, property); err != nil {
		return nil, err
	}
	return master.Festivals(ctx, a.db(ctx), master.Scope{Property: property}, overToo, page)
}

// EndFestival puts a festival's nights on sale everywhere again.
func (a *App) EndFestival(ctx context.Context, who account.Token, id master.FestivalID) (master.Festival, error) {
	f, err := a.festival(ctx, who, mayManage, id)
	if err != nil {
		return f, err
	}
	return edit(ctx, a, who.Actor(), f.Property, func(ctx context.Context, tx pgx.Tx, e *master.Editor) (master.Festival, error) {
		return a.allotments.EndFestival(ctx, tx, e, id)
	})
}

// rebalanceFestival takes the lock only if there is something to change.
func (a *App) rebalanceFestival(ctx context.Context, f master.Festival) error {
	changes, err := a.allotments.DueChanges(ctx, a.db(ctx), f)
	if err != nil || changes.Empty() {
		return err
	}
	return a.withLock(ctx, master.Daemon, f.Property, func(ctx context.Context, tx pgx.Tx, e *master.Editor) error {
		return a.allotments.Rebalance(ctx, tx, e, f)
	})
}
