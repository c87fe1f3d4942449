package app

import (
	"context"
	"errors"
	"io"
	"slices"
	"sync"
	"time"

	"github.com/jackc/pgx/v5"

	"nightbook/internal/auth"
	"nightbook/master"
	"nightbook/master/night"
	"nightbook/reconcile/rescue"
)

func agentOf(who auth.Token) rescue.Agent {
	return rescue.Agent{ID: who.Caller(), Name: who.Actor(), Overrides: who.Role == auth.Operator}
}

// work runs f on a case in one transaction, and returns the case as f leaves it.
func (a *App) work(ctx context.Context, id master.ClashID, agent rescue.Agent, f func(pgx.Tx, *rescue.Work) error, others ...master.PropertyID) (master.Clash, error) {
	return write(ctx, a, func(tx pgx.Tx) (master.Clash, error) {
		w, err := rescue.Begin(ctx, tx, id, agent, a.playbooks, others...)
		if err == nil {
			err = f(tx, w)
		}
		if err != nil {
			return master.Clash{}, err
		}
		return master.GetClash(ctx, tx, id)
	})
}

// WorkCase runs f on a case that the caller can see. Who may do what within it is
// the case's own concern: see [rescue.Work].
func (a *App) WorkCase(ctx context.Context, who auth.Token, id master.ClashID, f func(pgx.Tx, *rescue.Work) error) (master.Clash, error) {
	if _, err := a.Rescue(ctx, who, id); err != nil {
		return master.Clash{}, err
	}
	return a.work(ctx, id, agentOf(who), f)
}

// HandOver gives a case to the holder of another token, or back to the queue if to is zero.
func (a *App) HandOver(ctx context.Context, who auth.Token, id master.ClashID, to auth.TokenID) (master.Clash, error) {
	return a.WorkCase(ctx, who, id, func(tx pgx.Tx, w *rescue.Work) error {
		if to.IsZero() {
			return w.HandOver(ctx, rescue.Agent{})
		}
		next, err := auth.Get(ctx, tx, to)
		if master.CodeOf(err) == master.NotFound || err == nil && (mayWork.check(next) != nil || !reaches(next, w.Home().Property().Account)) {
			return master.BadField("to", "must be the id of a token that can see this case")
		} else if err != nil {
			return err
		}
		return w.HandOver(ctx, agentOf(next))
	})
}

// Dossier is a case with all that bears on it.
type Dossier struct {
	rescue.Brief

	Offers []Offer
	Ledger []rescue.Charge
	Trail  []rescue.Entry
}

func (a *App) brief(ctx context.Context, who auth.Token, id master.ClashID) (rescue.Brief, error) {
	c, err := a.Rescue(ctx, who, id)
	if err != nil {
		return rescue.Brief{}, err
	}
	return rescue.Read(ctx, a.db(ctx), c, a.playbooks)
}

// Dossier returns a case with its advice, offers, ledger and audit trail.
func (a *App) Dossier(ctx context.Context, who auth.Token, id master.ClashID) (d Dossier, err error) {
	if d.Brief, err = a.brief(ctx, who, id); err != nil {
		return d, err
	}
	if d.Offers, err = a.Offers(ctx, who, id, master.Page[rescue.Offer]{}); err != nil {
		return d, err
	}
	if d.Ledger, err = rescue.Ledger(ctx, a.db(ctx), id); err != nil {
		return d, err
	}
	d.Trail, err = rescue.Trail(ctx, a.db(ctx), id)
	return d, err
}

// Options lists where a stay's guest could go; the advised one's, if stay is zero.
func (a *App) Options(ctx context.Context, who auth.Token, id master.ClashID, stay master.StayID) (master.StayID, []rescue.Option, error) {
	b, err := a.brief(ctx, who, id)
	if err != nil {
		return stay, nil, err
	}
	party, err := b.Mover(stay)
	if err != nil {
		return stay, nil, err
	}
	options, err := rescue.Options(ctx, a.db(ctx), b, party)
	return party.ID, options, err
}

// CheckCase reads the sites of a case's stays now, side by side. It returns why
// each that could not be read could not, by site.
func (a *App) CheckCase(ctx context.Context, who auth.Token, id master.ClashID) (master.Clash, map[string]string, error) {
	b, err := a.brief(ctx, who, id)
	if err != nil {
		return master.Clash{}, nil, err
	}
	var mu sync.Mutex
	var wg sync.WaitGroup
	failures, asked := map[string]string{}, []master.SellerID{{}}
	for _, p := range b.Parties {
		if slices.Contains(asked, p.Seller) {
			continue
		}
		asked = append(asked, p.Seller)
		wg.Go(func() {
			synced, syncErr := a.Sync(ctx, who, p.Seller)
			mu.Lock()
			defer mu.Unlock()
			if master.CodeOf(syncErr) == "" { // A partner that pushes to us cannot be polled.
				err = errors.Join(err, syncErr)
			}
			if synced.Failure != "" {
				failures[p.Source] = synced.Failure
			}
		})
	}
	if wg.Wait(); err != nil {
		return b.Case, nil, err
	}
	c, err := a.work(ctx, id, agentOf(who), func(_ pgx.Tx, w *rescue.Work) error { return w.Log(ctx, "checked", "") })
	return c, failures, err
}

// RescuePlan returns a property's plan, or the installation's default if property is zero.
func (a *App) RescuePlan(ctx context.Context, who auth.Token, property master.PropertyID) (rescue.Plan, error) {
	if _, err := a.scope(ctx, who, mayWork, property); err != nil {
		return rescue.Plan{}, err
	}
	return rescue.GetPlan(ctx, a.db(ctx), property)
}

// SetRescuePlan changes a property's plan, or the default; nil goes back to
// inheriting. Only an operator can make the platform pay more than it has agreed to.
func (a *App) SetRescuePlan(ctx context.Context, who auth.Token, property master.PropertyID, plan *rescue.Plan) (rescue.Plan, error) {
	need := mayManage
	if property.IsZero() {
		need = mayOperate
	}
	if _, err := a.scope(ctx, who, need, property); err != nil {
		return rescue.Plan{}, err
	}
	return write(ctx, a, func(tx pgx.Tx) (rescue.Plan, error) {
		old, err := rescue.GetPlan(ctx, tx, property)
		if err == nil {
			err = rescue.SetPlan(ctx, tx, property, plan)
		}
		if err != nil {
			return old, err
		}
		now, err := rescue.GetPlan(ctx, tx, property)
		if err == nil && now.HostPercent < old.HostPercent && mayOperate.check(who) != nil {
			err = master.Refuse(master.Forbidden, "only an operator can lower the host's share, which is %d%%", old.HostPercent)
		}
		return now, err
	})
}

// Deadlines returns how long new cases may take.
func (a *App) Deadlines(ctx context.Context, who auth.Token) (master.Deadlines, error) {
	if err := mayWork.check(who); err != nil {
		return master.Deadlines{}, err
	}
	return master.GetDeadlines(ctx, a.db(ctx))
}

// SetDeadlines changes how long new cases may take.
func (a *App) SetDeadlines(ctx context.Context, who auth.Token, d master.Deadlines) (master.Deadlines, error) {
	if err := mayOperate.check(who); err != nil {
		return d, err
	}
	return write(ctx, a, func(tx pgx.Tx) (master.Deadlines, error) { return d, master.SetDeadlines(ctx, tx, d) })
}

// WriteStatement writes what an account's rescues have cost, as CSV.
func (a *App) WriteStatement(ctx context.Context, who auth.Token, account master.AccountID, dates night.Range, w io.Writer) error {
	if _, err := a.account(ctx, who, mayWork, account); err != nil {
		return err
	}
	return rescue.WriteStatement(ctx, a.db(ctx), account, dates, w)
}

// chaseCases escalates overdue cases and records lapsed offers.
func (a *App) chaseCases(ctx context.Context) error {
	overdue, err := master.Clashes(ctx, a.pool, master.ClashFilter{Open: true, Unescalated: true}, master.Page[master.Clash]{})
	if err != nil {
		return err
	}
	lapsed, err := rescue.Offers(ctx, a.pool, rescue.OfferFilter{Lapsed: true}, master.Page[rescue.Offer]{})
	chase := func(id master.ClashID) {
		_, failed := a.work(ctx, id, rescue.Agent{Name: master.Daemon}, func(_ pgx.Tx, w *rescue.Work) error { return w.Escalate(ctx) })
		if master.CodeOf(failed) == "" {
			err = errors.Join(err, failed)
		}
	}
	for _, c := range overdue {
		chase(c.ID)
	}
	for _, o := range lapsed {
		chase(o.Case)
	}
	return err
}

// eraseGuests forgets who the guests were, once the retention time has passed.
func (a *App) eraseGuests(ctx context.Context) error {
	now, err := master.Now(ctx, a.pool)
	if err != nil {
		return err
	}
	before := now.Add(-a.retention)
	return errors.Join(
		pgx.BeginFunc(ctx, a.pool, func(tx pgx.Tx) error { return master.EraseGuests(ctx, tx, night.At(before, time.UTC)) }),
		pgx.BeginFunc(ctx, a.pool, func(tx pgx.Tx) error { return rescue.EraseNotes(ctx, tx, before) }),
		a.channex.EraseGuests(ctx, night.At(before, time.UTC)))
}
