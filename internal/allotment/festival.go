package allotment

import (
	"context"

	"github.com/jackc/pgx/v5"

	"nightbook/master"
	"nightbook/master/refusal"
	"nightbook/reconcile/festival"
)

// BeginFestival applies the plan. If a fingerprint is given, it refuses a plan that
// is no longer the one that was shown.
func (s Service) BeginFestival(ctx context.Context, tx pgx.Tx, e *master.Editor, d master.FestivalDetails, fingerprint string) (master.Festival, error) {
	plan, err := s.PlanFestival(ctx, tx, e.Property(), e.Now(), d)
	if err != nil {
		return master.Festival{}, err
	}
	if fingerprint != "" && fingerprint != plan.Fingerprint() {
		return master.Festival{}, refusal.New(refusal.Conflict, "festival.plan_changed")
	}
	f, err := e.BeginFestival(ctx, d)
	if err != nil {
		return f, err
	}
	return f, s.apply(ctx, tx, e, f.ID, festival.Changes{Allot: plan.Lots})
}

// EndFestival puts a festival's nights on sale everywhere again.
func (s Service) EndFestival(ctx context.Context, tx pgx.Tx, e *master.Editor, id master.FestivalID) (master.Festival, error) {
	f, err := e.EndFestival(ctx, id)
	if err != nil {
		return f, err
	}
	return f, s.Drivers.CompleteHandovers(ctx, tx, e)
}

// DueChanges returns what [Service.Rebalance] would change. It needs no lock.
func (s Service) DueChanges(ctx context.Context, q master.Querier, f master.Festival) (festival.Changes, error) {
	p, err := master.GetProperty(ctx, q, f.Property)
	if err != nil {
		return festival.Changes{}, err
	}
	now, err := master.Now(ctx, q)
	if err != nil {
		return festival.Changes{}, err
	}
	current, _, err := s.readProperty(ctx, q, p, now, f.FestivalDetails)
	if err != nil {
		return festival.Changes{}, err
	}
	return festival.Rebalance(current, f), nil
}

// Rebalance moves a running festival's rooms between sellers, by what has sold.
func (s Service) Rebalance(ctx context.Context, tx pgx.Tx, e *master.Editor, f master.Festival) error {
	changes, err := s.DueChanges(ctx, tx, f)
	if err != nil {
		return err
	}
	return s.apply(ctx, tx, e, f.ID, changes)
}

func (s Service) apply(ctx context.Context, tx pgx.Tx, e *master.Editor, id master.FestivalID, c festival.Changes) error {
	for _, lot := range c.End {
		if err := e.Unallot(ctx, lot.Room, lot.Nights); err != nil {
			return err
		}
	}
	for _, lot := range c.Allot {
		if err := e.Allot(ctx, lot, id); err != nil {
			return err
		}
	}
	return s.Drivers.CompleteHandovers(ctx, tx, e)
}
