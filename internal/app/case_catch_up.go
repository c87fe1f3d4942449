package app

import (
	"context"

	"github.com/jackc/pgx/v5"

	"nightbook/master"
	"nightbook/reconcile/rescue"
)

// followRounds bounds how far along a chain of rescues one change is followed at a time.
const followRounds = 4

// catchUpCases has the cases with an offer from or in those properties act on what has
// happened to their stays. With none, it is every case.
func (a *App) catchUpCases(ctx context.Context, properties ...master.PropertyID) error {
	for range followRounds {
		behind, err := rescue.CasesToFollow(ctx, a.db(ctx), properties)
		if err != nil || len(behind) == 0 {
			return err
		}
		err = forEach(behind, "catch up case", func(id master.CaseID) error {
			return a.inTransaction(ctx, func(ctx context.Context, tx pgx.Tx) error {
				w, err := rescue.Begin(ctx, tx, id, rescue.Agent{Name: master.Daemon}, a.playbooks) // Beginning catches up.
				if err != nil || properties == nil {
					return err
				}
				properties = append(properties, w.Properties()...)
				return nil
			})
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// tryCatchUpCases is catchUpCases for after a change that has succeeded, and so must not
// fail with it. What it misses, and what sites change, the follow-rescues job finds.
func (a *App) tryCatchUpCases(ctx context.Context, properties ...master.PropertyID) {
	if err := a.catchUpCases(ctx, properties...); err != nil && ctx.Err() == nil {
		a.log.Warn("a case has yet to follow a change to its stays", "error", err)
	}
}
