package app

import (
	"context"
	"errors"
	"slices"
	"sync"

	"github.com/jackc/pgx/v5"

	"nightbook/internal/account"
	"nightbook/master"
	"nightbook/master/night"
	"nightbook/master/refusal"
	"nightbook/reconcile/rescue"
)

// CaseRights is what a caller may do about a case.
type CaseRights struct{ Mine, MayTake, MayTakeOver, MayDecide bool }

// CaseRightsOf returns what the caller may do about a case that they can see.
func CaseRightsOf(who account.Token, c master.Case) CaseRights {
	agent := who.Agent()
	return CaseRights{agent.Owns(c), agent.MayTake(c), agent.MayTakeOver(c), agent.MayDecide(c)}
}

// work runs f on a case in one transaction, and returns the case as f leaves it.
func (a *App) work(ctx context.Context, id master.CaseID, agent rescue.Agent, f func(context.Context, pgx.Tx, *rescue.Work) error,
	others ...master.PropertyID,
) (master.Case, error) {
	var locked []master.PropertyID
	c, err := write(ctx, a, func(ctx context.Context, tx pgx.Tx) (master.Case, error) {
		w, err := rescue.Begin(ctx, tx, id, agent, a.playbooks, others...)
		if err != nil {
			return master.Case{}, err
		}
		if err := f(ctx, tx, w); err != nil {
			return master.Case{}, err
		}
		locked = w.Properties()
		return master.GetCase(ctx, tx, id)
	})
	if err != nil {
		return c, err
	}
	a.tryCatchUpCases(ctx, locked...)
	return master.GetCase(ctx, a.db(ctx), id)
}

// WorkCase runs f on a case that the caller can see. Who may do what within it is
// the case's own concern: see [rescue.Work].
func (a *App) WorkCase(ctx context.Context, who account.Token, id master.CaseID, f func(context.Context, pgx.Tx, *rescue.Work) error) (master.Case, error) {
	if _, err := a.Case(ctx, who, id); err != nil {
		return master.Case{}, err
	}
	return a.work(ctx, id, who.Agent(), f)
}

// Dossier is a case with all that bears on it.
type Dossier struct {
	rescue.Brief

	Offers  []Offer
	Ledger  []rescue.Charge
	Moves   []rescue.Move
	Trail   []rescue.Entry
	Outside []OutsideStay
	// Lodgings is where the guest of each accepted offer is now to sleep.
	Lodgings map[rescue.OfferID][]rescue.Lodging
	// KeptClosed is the nights still to come that a case by hand has blocked.
	KeptClosed night.Set
	// Undoable says that there is a decision to take back.
	Undoable bool
	// OwedBackIfUndone is what has been marked as paid for that decision.
	OwedBackIfUndone []rescue.Debt
}

func (a *App) brief(ctx context.Context, who account.Token, id master.CaseID) (rescue.Brief, error) {
	c, err := a.Case(ctx, who, id)
	if err != nil {
		return rescue.Brief{}, err
	}
	return rescue.ReadBrief(ctx, a.db(ctx), c, a.playbooks)
}

// Dossier returns a case with its advice, offers, ledger and audit trail.
func (a *App) Dossier(ctx context.Context, who account.Token, id master.CaseID) (d Dossier, err error) {
	if d.Brief, err = a.brief(ctx, who, id); err != nil {
		return d, err
	}
	if d.Offers, err = a.Offers(ctx, who, id, master.Page[rescue.Offer]{}); err != nil {
		return d, err
	}
	if d.Lodgings, err = a.lodgings(ctx, d.Brief, d.Offers); err != nil {
		return d, err
	}
	if d.Ledger, err = rescue.Ledger(ctx, a.db(ctx), id); err != nil {
		return d, err
	}
	if d.Moves, err = rescue.Moves(ctx, a.db(ctx), id); err != nil {
		return d, err
	}
	if d.Outside, err = a.outsideStays(ctx, who, d.Case); err != nil {
		return d, err
	}
	if d.KeptClosed, err = d.NightsKeptClosed(ctx, a.db(ctx)); err != nil {
		return d, err
	}
	if d.Undoable, err = d.Brief.Undoable(ctx, a.db(ctx)); err != nil {
		return d, err
	}
	if d.Undoable {
		if d.OwedBackIfUndone, err = d.PaidForLastDecision(ctx, a.db(ctx)); err != nil {
			return d, err
		}
	}
	trail, err := rescue.Trail(ctx, a.db(ctx), id)
	d.Trail = who.Agent().Visible(trail)
	return d, err
}

// Options lists where a stay's guest could go. If stay is zero it is the advised one,
// for as long as the clash lasts.
func (a *App) Options(ctx context.Context, who account.Token, id master.CaseID, stay master.StayID,
	order rescue.OptionOrder,
) (master.StayID, []rescue.Option, error) {
	b, err := a.brief(ctx, who, id)
	if err != nil {
		return stay, nil, err
	}
	if stay.IsZero() && b.Case.Ended {
		return stay, nil, nil
	}
	party, err := b.PartyToMove(stay)
	if err != nil {
		return stay, nil, err
	}
	options, err := rescue.Options(ctx, a.db(ctx), b, party, order)
	return party.ID, options, err
}

// CheckCase reads the sites of a case's stays now, side by side. It returns why
// each that could not be read could not, by site.
func (a *App) CheckCase(ctx context.Context, who account.Token, id master.CaseID) (master.Case, map[string]string, error) {
	b, err := a.brief(ctx, who, id)
	if err != nil {
		return master.Case{}, nil, err
	}
	var mu sync.Mutex
	var wg sync.WaitGroup
	failures, asked := map[string]string{}, []master.ConnectionID{{}}
	for _, p := range b.Parties {
		if slices.Contains(asked, p.Connection) {
			continue
		}
		asked = append(asked, p.Connection)
		wg.Go(func() {
			synced, syncErr := a.Sync(ctx, who, p.Connection)
			mu.Lock()
			defer mu.Unlock()
			if refusal.CodeOf(syncErr) == "" { // A partner that pushes to us cannot be polled.
				err = errors.Join(err, syncErr)
			}
			if !synced.Failure.IsZero() {
				failures[p.Source] = synced.Failure.String()
			}
		})
	}
	wg.Wait()
	if err != nil {
		return b.Case, nil, err
	}
	c, err := a.work(ctx, id, who.Agent(), func(ctx context.Context, _ pgx.Tx, w *rescue.Work) error {
		return w.Log(ctx, rescue.Entry{Action: rescue.ActionChecked})
	})
	return c, failures, err
}
