package app

import (
	"context"
	"slices"

	"github.com/jackc/pgx/v5"

	"nightbook/internal/auth"
	"nightbook/master"
	"nightbook/master/night"
	"nightbook/reconcile"
	"nightbook/reconcile/rescue"
)

// Rescues lists cases, the most urgent first. A review appears as its first
// case alone, unless the filter names that review.
func (a *App) Rescues(ctx context.Context, who auth.Token, f master.ClashFilter, page master.Page[master.Clash]) ([]master.Clash, error) {
	var err error
	if f.Scope, err = a.scope(ctx, who, mayWork, f.Property); err != nil {
		return nil, err
	}
	f.FoldReviews = f.Review.IsZero()
	return master.Clashes(ctx, a.db(ctx), f, page)
}

// Rescue returns one case.
func (a *App) Rescue(ctx context.Context, who auth.Token, id master.ClashID) (master.Clash, error) {
	return find(ctx, a, who, mayWork, "case", id, master.GetClash, func(c master.Clash) master.PropertyID { return c.Property })
}

// Answer settles the doubt in a suspected case.
type Answer struct {
	// SameGuest, if set, merges the case's stays. Otherwise Verdict applies to
	// Stay, on the case's nights.
	SameGuest *SameGuest
	Verdict   reconcile.Verdict
	Stay      master.StayID // Zero means the latest that is of unknown kind.
}

// AnswerRescue applies an answer. If that ends the clash, the case is dismissed.
func (a *App) AnswerRescue(ctx context.Context, who auth.Token, id master.ClashID, answer Answer) (master.Clash, error) {
	return a.WorkCase(ctx, who, id, func(tx pgx.Tx, w *rescue.Work) error {
		said := string(answer.Verdict)
		err := w.Permit()
		switch {
		case err != nil:
		case answer.SameGuest != nil:
			said, err = "same_guest", a.mergeCase(ctx, tx, w.Home(), w.Case, *answer.SameGuest)
		default:
			err = a.ruleCase(ctx, tx, w.Home(), w.Case, answer)
		}
		if err == nil {
			err = w.Log(ctx, "answered", said)
		}
		if err != nil {
			return err
		}
		return w.Conclude(ctx, rescue.Dismissed, said)
	})
}

// mergeCase merges the case's stays, with the sites' blocks that lie within their
// dates: a guest blocked by hand on one site is usually blocked on all.
func (a *App) mergeCase(ctx context.Context, tx pgx.Tx, e *master.Editor, c master.Clash, as SameGuest) error {
	view, err := master.ReadView(ctx, tx, c.Property, c.Room, c.Nights)
	if err != nil {
		return err
	}
	if view.Room.Units > 1 {
		return master.Refuse(master.Conflict, "the room has several units, so the case has other guests too; merge the right stays by name")
	}
	var dates night.Set
	for _, stay := range view.Stays() {
		if slices.Contains(c.Stays, stay.ID) {
			dates = dates.Union(night.SetOf(stay.Dates))
		}
	}
	ids := slices.Clone(c.Stays)
	for _, stay := range view.Stays() {
		if stay.Kind == master.Block && !stay.Seller.IsZero() && dates.Covers(stay.Dates) {
			ids = append(ids, stay.ID)
		}
	}
	_, err = a.merge(ctx, tx, e, ids, as)
	return err
}

func (a *App) ruleCase(ctx context.Context, tx pgx.Tx, e *master.Editor, c master.Clash, answer Answer) error {
	if !answer.Stay.IsZero() && !slices.Contains(c.Stays, answer.Stay) {
		return master.BadField("stay", "is not one of the case's stays")
	}
	for _, id := range slices.Backward(c.Stays) {
		stay, err := e.Stay(ctx, id)
		if err != nil {
			return err
		}
		if id == answer.Stay || answer.Stay.IsZero() && stay.Kind == master.Unknown {
			nights := c.Nights.Bounds()
			if answer.Verdict == reconcile.IsGuest {
				nights = night.Range{} // A guest is not cut in two.
			}
			_, err = a.rule(ctx, tx, e, stay, answer.Verdict, nights)
			return err
		}
	}
	return master.Refuse(master.Conflict, "every stay in the case is known to be a guest")
}
