package app

import (
	"context"
	"errors"
	"fmt"

	"github.com/jackc/pgx/v5"

	"nightbook/channels"
	"nightbook/master"
	"nightbook/master/refusal"
	"nightbook/reconcile/rescue"
)

// The methods here are the daemon's own, so they check no caller. In each, a
// property or a case that fails does not hold up the rest.

// ReapHolds ends the holds that have lapsed.
func (a *App) ReapHolds(ctx context.Context) error { return a.rollForward(ctx, master.WithLapsedHolds) }

// FollowNotice tells partners of the nights that a notice period has reached.
func (a *App) FollowNotice(ctx context.Context) error {
	return a.rollForward(ctx, master.WithMovedNotice)
}

// RollNights moves calendars on to a new day.
func (a *App) RollNights(ctx context.Context) error {
	return a.rollForward(ctx, master.DueToRollForward)
}

func (a *App) rollForward(ctx context.Context, list func(context.Context, master.Querier) ([]master.PropertyID, error)) error {
	properties, err := list(ctx, a.db(ctx))
	if err != nil {
		return err
	}
	return forEach(properties, "roll forward property", func(id master.PropertyID) error {
		return a.withLock(ctx, master.Daemon, id, func(ctx context.Context, _ pgx.Tx, e *master.Editor) error { return e.RollForward(ctx) })
	})
}

// EscalateCases escalates overdue cases, records lapsed offers, and returns the cases of agents who are off duty.
func (a *App) EscalateCases(ctx context.Context) error {
	overdue, err := master.Cases(ctx, a.db(ctx), master.CaseFilter{Open: true, Unescalated: true}, master.Page[master.Case]{})
	if err != nil {
		return err
	}
	lapsed, err := rescue.Offers(ctx, a.db(ctx), rescue.OfferFilter{Lapsed: true}, master.Page[rescue.Offer]{})
	if err != nil {
		return err
	}
	cases, err := rescue.CasesOfOffDuty(ctx, a.db(ctx))
	if err != nil {
		return err
	}
	for _, c := range overdue {
		cases = append(cases, c.ID)
	}
	for _, o := range lapsed {
		cases = append(cases, o.Case)
	}
	return forEach(cases, "escalate case", func(id master.CaseID) error {
		_, err := a.work(ctx, id, rescue.Agent{Name: master.Daemon}, func(ctx context.Context, _ pgx.Tx, w *rescue.Work) error {
			if err := w.ReturnIfOffDuty(ctx, ""); err != nil {
				return err
			}
			return w.Escalate(ctx)
		})
		if refusal.CodeOf(err) != "" { // Somebody has acted on it meanwhile.
			return nil
		}
		return err
	})
}

// CatchUpCases has every case act on what has happened to its stays.
func (a *App) CatchUpCases(ctx context.Context) error { return a.catchUpCases(ctx) }

// AdvanceHandovers opens the allotted nights that every other seller has stopped selling.
func (a *App) AdvanceHandovers(ctx context.Context) error {
	properties, err := master.PendingHandovers(ctx, a.db(ctx), channels.AlertHandoverStuck)
	if err != nil {
		return err
	}
	return forEach(properties, "advance the handovers of property", func(id master.PropertyID) error { return a.advanceHandoversOf(ctx, id) })
}

// RebalanceFestivals moves the running festivals' rooms between sellers as they sell.
func (a *App) RebalanceFestivals(ctx context.Context) error {
	running, err := master.Festivals(ctx, a.db(ctx), master.Scope{}, false, master.Page[master.Festival]{})
	if err != nil {
		return err
	}
	for _, f := range running {
		if failed := unlessGone(a.rebalanceFestival(ctx, f)); failed != nil {
			err = errors.Join(err, fmt.Errorf("rebalance festival %s: %w", f.ID, failed))
		}
	}
	return err
}

// forEach runs a step for every id, and returns the errors of those that still exist.
func forEach[T any](ids []master.ID[T], step string, f func(master.ID[T]) error) error {
	var failures []error
	for _, id := range ids {
		if err := unlessGone(f(id)); err != nil {
			failures = append(failures, fmt.Errorf("%s %s: %w", step, id, err))
		}
	}
	return errors.Join(failures...)
}
