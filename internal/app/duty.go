package app

import (
	"cmp"
	"context"
	"time"

	"github.com/jackc/pgx/v5"

	"nightbook/internal/account"
	"nightbook/internal/notify"
	"nightbook/master"
	"nightbook/master/refusal"
	"nightbook/reconcile/rescue"
)

// OnTeam reports whether the caller is one of support or the operators.
func OnTeam(who account.Token) bool { return mayJoinTeam.check(who) == nil }

// Team lists support and the operators, with who is on duty and how many cases each has.
func (a *App) Team(ctx context.Context, who account.Token) ([]rescue.Colleague, error) {
	if err := mayJoinTeam.check(who); err != nil {
		return nil, err
	}
	return rescue.Team(ctx, a.db(ctx))
}

// OffDutySince returns when the caller went off duty, or nil if they have not.
func (a *App) OffDutySince(ctx context.Context, who account.Token) (*time.Time, error) {
	return rescue.OffDutySince(ctx, a.db(ctx), who.Agent())
}

// DutyChange is the beginning or the end of a shift.
type DutyChange struct {
	Agent account.HolderID // Zero for the caller. Anybody else takes an operator.
	On    bool
	// To and Note are for the cases of somebody who goes off duty. If To is zero they return to the queue.
	To   account.HolderID
	Note string
}

// SetDuty puts an agent on or off duty, and returns how many cases that moved.
func (a *App) SetDuty(ctx context.Context, who account.Token, change DutyChange) (moved int, err error) {
	if err := cmp.Or(mayJoinTeam.check(who), master.CheckNote(change.Note)); err != nil {
		return 0, err
	}
	agent, err := a.dutyAgent(ctx, who, change.Agent)
	if err != nil {
		return 0, err
	}
	next, err := a.availableColleague(ctx, who, change.To)
	if err != nil {
		return 0, err
	}
	if next != nil && (!OnTeam(*next) || next.Caller() == agent.ID) {
		return 0, refusal.BadField("to", "duty.needs_colleague")
	}
	err = a.inTransaction(ctx, func(ctx context.Context, tx pgx.Tx) error {
		if err := rescue.SetDuty(ctx, tx, agent, change.On); err != nil || change.On {
			return err
		}
		return notify.DropWaitingFor(ctx, tx, agent.ID)
	})
	if err != nil || change.On {
		return 0, err
	}
	return a.passOnCases(ctx, who, agent, next, change.Note)
}

func (a *App) dutyAgent(ctx context.Context, who account.Token, id account.HolderID) (rescue.Agent, error) {
	if id.IsZero() || id.String() == who.Caller() {
		return who.Agent(), nil
	}
	if err := mayOperate.check(who); err != nil {
		return rescue.Agent{}, err
	}
	other, err := account.Holder(ctx, a.db(ctx), id)
	if err == nil && !OnTeam(other) {
		err = refusal.Missing("person")
	}
	return other.Agent(), err
}

// passOnCases empties the hands of an agent who has gone off duty. Any case that it misses, [App.EscalateCases] returns.
func (a *App) passOnCases(ctx context.Context, who account.Token, from rescue.Agent, next *account.Token, note string) (moved int, err error) {
	theirs := master.CaseFilter{Open: true, CaseSearch: master.CaseSearch{Owners: []string{from.ID}}}
	cases, err := master.Cases(ctx, a.db(ctx), theirs, master.Page[master.Case]{})
	if err != nil {
		return 0, err
	}
	for _, c := range inLockOrder(cases) {
		after, err := a.work(ctx, c.ID, who.Agent(), func(ctx context.Context, _ pgx.Tx, w *rescue.Work) error {
			if next != nil && w.IsWith(from) {
				return reassign(ctx, w, next, note)
			}
			return w.ReturnIfOffDuty(ctx, note)
		})
		if err != nil && refusal.CodeOf(err) == "" {
			return moved, err
		}
		if err == nil && !from.Owns(after) {
			moved++
		}
	}
	return moved, nil
}

// Notices lists what colleagues have handed to the caller or taken from them, until the caller dismisses it.
func (a *App) Notices(ctx context.Context, who account.Token) ([]rescue.Notice, error) {
	if err := mayWork.check(who); err != nil {
		return nil, err
	}
	return rescue.Notices(ctx, a.db(ctx), who.Agent())
}

// DismissNotice hides one of the caller's notices.
func (a *App) DismissNotice(ctx context.Context, who account.Token, id master.ID[rescue.News]) error {
	if err := mayWork.check(who); err != nil {
		return err
	}
	return a.inTransaction(ctx, func(ctx context.Context, tx pgx.Tx) error { return rescue.DismissNotice(ctx, tx, who.Agent(), id) })
}
