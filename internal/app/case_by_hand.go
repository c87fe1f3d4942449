package app

import (
	"context"

	"github.com/jackc/pgx/v5"

	"nightbook/internal/account"
	"nightbook/master"
	"nightbook/reconcile/rescue"
)

// OpenCase opens a case by hand, for a guest who cannot have their room.
func (a *App) OpenCase(ctx context.Context, who account.Token, asked master.CaseByHand) (master.Case, error) {
	stay, err := a.stay(ctx, who, mayWork, asked.Stay)
	if err != nil {
		return master.Case{}, err
	}
	defer a.tryCatchUpCases(ctx, stay.Property) // The stay may be a bed that another case gave.
	return write(ctx, a, func(ctx context.Context, tx pgx.Tx) (master.Case, error) {
		return rescue.OpenByHand(ctx, tx, stay.Property, who.Agent(), asked)
	})
}

// EndCase records how a guest leaves a case other than by an offer. It is refused if revision
// is given and is not the case's.
func (a *App) EndCase(ctx context.Context, who account.Token, id master.CaseID, revision *int, e rescue.Ending) (master.Case, error) {
	return a.WorkCase(ctx, who, id, func(ctx context.Context, tx pgx.Tx, w *rescue.Work) error {
		if revision != nil {
			if err := w.CheckRevision(*revision); err != nil {
				return err
			}
		}
		stays := w.Case.Stays
		if err := w.End(ctx, e); err != nil {
			return err
		}
		if e.Outcome == rescue.NoShow {
			return a.followNoShows(ctx, tx, who, w.Home(), stays)
		}
		return w.GrantOutsideLinks(ctx, a.box)
	})
}

// followNoShows does for the no-shows among a case's stays what [App.MarkNoShow] does for any other.
func (a *App) followNoShows(ctx context.Context, tx pgx.Tx, who account.Token, e *master.Editor, stays []master.StayID) error {
	for _, id := range stays {
		stay, err := e.Stay(ctx, id)
		if err != nil {
			return err
		}
		if !stay.Live() || !stay.NoShow {
			continue
		}
		if err := refuseIfRescued(ctx, tx, who, id); err != nil {
			return err
		}
		members, err := e.GuestStays(ctx, id)
		if err != nil {
			return err
		}
		if err := a.refreshFeedsOf(ctx, tx, e, members); err != nil {
			return err
		}
	}
	return nil
}
