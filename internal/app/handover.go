package app

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/jackc/pgx/v5"

	"nightbook/internal/account"
	"nightbook/master"
	"nightbook/master/refusal"
	"nightbook/reconcile/rescue"
)

// maxHandover is how many cases one request hands over.
const maxHandover = 1000

var errUnknownColleague = refusal.BadField("to", "case.unknown_colleague")

// ReassignCase gives a case to a person or a token's holder, or back to the queue if to is zero. The note may be empty.
func (a *App) ReassignCase(ctx context.Context, who account.Token, id master.CaseID, to account.HolderID, note string) (master.Case, error) {
	return a.WorkCase(ctx, who, id, func(ctx context.Context, tx pgx.Tx, w *rescue.Work) error {
		next, err := colleague(ctx, tx, to)
		if err != nil {
			return err
		}
		return reassign(ctx, w, next, note)
	})
}

// colleague returns somebody who can work cases, or nil for the zero id.
func colleague(ctx context.Context, q master.Querier, id account.HolderID) (*account.Token, error) {
	if id.IsZero() {
		return nil, nil
	}
	next, err := account.Holder(ctx, q, id)
	if refusal.CodeOf(err) == refusal.NotFound || err == nil && mayWork.check(next) != nil {
		return nil, errUnknownColleague
	}
	return &next, err
}

func agentOf(t *account.Token) rescue.Agent {
	if t == nil {
		return rescue.Agent{}
	}
	return t.Agent()
}

func reassign(ctx context.Context, w *rescue.Work, next *account.Token, note string) error {
	if next != nil && !next.Reaches(w.Home().Property().Account) {
		return errUnknownColleague
	}
	return w.Reassign(ctx, agentOf(next), note)
}

// Handover is cases to give to somebody.
type Handover struct {
	Cases []ChosenCase
	// To is zero for the queue. If it is the caller, they take the cases over.
	To   account.HolderID
	Note string
}

// ChosenCase is a case as somebody saw it when they chose it.
type ChosenCase struct {
	ID       master.CaseID
	Revision int // Zero accepts any.
}

// HandoverReport says what became of each case.
type HandoverReport struct {
	To   string // The new owner's name.
	Done []master.Case
	Left []LeftCase
}

// LeftCase is a case that stayed as it was, and why.
type LeftCase struct {
	Case rescue.Summary // Only its id, if the caller can see no such case.
	Why  *refusal.Error
}

// HandOver gives away each case that it can. One that has closed, changed or gone to
// somebody else is reported, and holds up no other. A repeat changes nothing.
func (a *App) HandOver(ctx context.Context, who account.Token, h Handover) (r HandoverReport, err error) {
	if err := cmp.Or(mayWork.check(who), master.CheckNote(h.Note)); err != nil {
		return r, err
	}
	if len(h.Cases) == 0 || len(h.Cases) > maxHandover {
		return r, refusal.BadField("cases", "handover.how_many", "Most", maxHandover)
	}
	next, err := a.availableColleague(ctx, who, h.To)
	if err != nil {
		return r, err
	}
	r.To = agentOf(next).Name
	cases, revisions := []master.Case{}, map[master.CaseID]int{}
	for _, chosen := range h.Cases {
		if _, twice := revisions[chosen.ID]; twice {
			continue
		}
		revisions[chosen.ID] = chosen.Revision
		c, err := a.Case(ctx, who, chosen.ID)
		if err == nil {
			cases = append(cases, c)
		} else if err := r.leave(master.Case{ID: chosen.ID}, err); err != nil {
			return r, err
		}
	}
	for _, c := range inLockOrder(cases) {
		after, err := a.work(ctx, c.ID, who.Agent(), func(ctx context.Context, _ pgx.Tx, w *rescue.Work) error {
			return handOne(ctx, w, who, next, revisions[c.ID], h.Note)
		})
		if err == nil {
			r.Done = append(r.Done, after)
		} else if err := r.leave(c, err); err != nil {
			return r, err
		}
	}
	return r, a.describeLeft(ctx, r.Left)
}

// availableColleague is [colleague] for somebody who is on duty, and whom the caller may know of.
func (a *App) availableColleague(ctx context.Context, who account.Token, id account.HolderID) (*account.Token, error) {
	next, err := colleague(ctx, a.db(ctx), id)
	if err != nil || next == nil {
		return nil, err
	}
	if who.Role.InAccount() && !next.Reaches(who.Account) {
		return nil, errUnknownColleague
	}
	return next, rescue.CheckAvailable(ctx, a.db(ctx), next.Agent())
}

func handOne(ctx context.Context, w *rescue.Work, who account.Token, next *account.Token, revision int, note string) error {
	switch c := w.Case; {
	case c.Closed != nil:
		return refusal.New(refusal.Conflict, "case.closed")
	case revision == 0 || revision == c.Revision || w.IsWith(agentOf(next)):
	case c.Owner != "" && !who.Agent().Owns(c):
		return refusal.New(refusal.Conflict, "handover.changed_and_held", "Owner", c.OwnerName)
	default:
		return refusal.New(refusal.Conflict, "handover.changed")
	}
	if next != nil && next.Caller() == who.Caller() {
		return w.TakeOver(ctx, note)
	}
	return reassign(ctx, w, next, note)
}

// leave reports a case that was refused. Any other error it returns.
func (r *HandoverReport) leave(c master.Case, err error) error {
	refused, ok := errors.AsType[*refusal.Error](err)
	if !ok {
		return err
	}
	r.Left = append(r.Left, LeftCase{rescue.Summary{Case: c}, refused})
	return nil
}

func (a *App) describeLeft(ctx context.Context, left []LeftCase) error {
	for i, l := range left {
		if l.Case.Property.IsZero() {
			continue
		}
		summaries, err := rescue.Summarise(ctx, a.db(ctx), []master.Case{l.Case.Case})
		if err != nil {
			return err
		}
		left[i].Case = summaries[0]
	}
	return nil
}

// inLockOrder sorts cases by property, since a keyed request holds every lock until it ends.
func inLockOrder(cases []master.Case) []master.Case {
	slices.SortStableFunc(cases, func(c, d master.Case) int { return c.Property.Compare(d.Property) })
	return cases
}
