package app

import (
	"context"
	"slices"

	"github.com/jackc/pgx/v5"

	"nightbook/internal/account"
	"nightbook/master"
	"nightbook/master/ground"
	"nightbook/master/night"
	"nightbook/master/refusal"
	"nightbook/reconcile/rescue"
)

// Rescues lists cases, the most urgent first. A review appears as its first
// case alone, unless the filter names that review.
func (a *App) Rescues(ctx context.Context, who account.Token, f master.CaseFilter, page master.Page[master.Case]) ([]master.Case, error) {
	var err error
	if f.Scope, err = a.scope(ctx, who, mayWork, f.Property); err != nil {
		return nil, err
	}
	f.FoldReviews = f.Review.IsZero()
	return master.Cases(ctx, a.db(ctx), f, page)
}

// Rescue returns one case.
func (a *App) Rescue(ctx context.Context, who account.Token, id master.CaseID) (master.Case, error) {
	return find(ctx, a, who, mayWork, "case", id, master.GetCase, func(c master.Case) master.PropertyID { return c.Property })
}

// CaseAnswer settles the doubt in a suspected case.
type CaseAnswer struct {
	// Answer merges the case's stays if it is [ground.SameGuest]. Any other applies
	// to Stay, on the case's nights.
	ground.Answer

	As   SameGuest
	Stay master.StayID // Zero means the latest that is of unknown kind.
}

// AnswerRescue applies an answer. If that ends the clash, the case is dismissed.
func (a *App) AnswerRescue(ctx context.Context, who account.Token, id master.CaseID, answer CaseAnswer) (master.Case, error) {
	return a.WorkCase(ctx, who, id, func(tx pgx.Tx, w *rescue.Work) error {
		said := string(answer.Answer)
		err := w.CheckMayDecide()
		if err == nil {
			err = w.SaveAndKeepOpen(ctx, rescue.Entry{Action: "answered", Detail: said, About: rescue.About{Answer: said}})
		}
		var subject master.Stay
		switch {
		case err != nil:
		case answer.Answer == ground.SameGuest:
			subject, err = a.mergeCase(ctx, tx, w.Home(), w.Case, answer.As)
		default:
			subject, err = a.ruleCase(ctx, tx, w.Home(), w.Case, answer)
		}
		if err != nil || answer.Answer == ground.IsGuest {
			return err
		}
		return w.CloseIfEnded(ctx, said+" "+subject.ID.String(), rescue.About{Outcome: rescue.Dismissed, Answer: said, Stay: subject.ID})
	})
}

// mergeCase merges the case's stays, with the sites' blocks that lie within their
// dates: a guest blocked by hand on one site is usually blocked on all.
func (a *App) mergeCase(ctx context.Context, tx pgx.Tx, e *master.Editor, c master.Case, as SameGuest) (master.Stay, error) {
	view, err := master.ReadView(ctx, tx, c.Property, c.Room, c.Nights)
	if err != nil {
		return master.Stay{}, err
	}
	if view.Room.Units > 1 {
		return master.Stay{}, refusal.New(refusal.Conflict, "case.other_guests_too")
	}
	if ours, theirs, ok := twinsOf(c, view); ok && as == (SameGuest{}) {
		return a.saySameGuest(ctx, tx, e, ours, theirs, false)
	}
	var dates night.Set
	for _, stay := range view.Stays() {
		if slices.Contains(c.Stays, stay.ID) {
			dates = dates.Union(night.SetOf(stay.Dates))
		}
	}
	ids := slices.Clone(c.Stays)
	for _, stay := range view.Stays() {
		if stay.Kind == master.Block && !stay.Connection.IsZero() && dates.Covers(stay.Dates) {
			ids = append(ids, stay.ID)
		}
	}
	return a.merge(ctx, tx, e, ids, as)
}

// twinsOf returns a case's stays if they are just the two that a question is about.
func twinsOf(c master.Case, view *master.View) (ours, theirs master.Stay, ok bool) {
	for _, stay := range view.Stays() {
		switch {
		case !slices.Contains(c.Stays, stay.ID):
		case stay.Connection.IsZero():
			ours = stay
		default:
			theirs = stay
		}
	}
	return ours, theirs, c.AskingSameGuest && len(c.Stays) == 2 && ours.Live() && theirs.Live()
}

func (a *App) ruleCase(ctx context.Context, tx pgx.Tx, e *master.Editor, c master.Case, answer CaseAnswer) (master.Stay, error) {
	if !answer.Stay.IsZero() && !slices.Contains(c.Stays, answer.Stay) {
		return master.Stay{}, refusal.BadField("stay", "case.unknown_stay")
	}
	if answer.Answer == ground.IsGuest {
		if err := e.SayTwoGuests(ctx, c.Stays); err != nil {
			return master.Stay{}, err
		}
	}
	for _, id := range slices.Backward(c.Stays) {
		stay, err := e.Stay(ctx, id)
		if err != nil {
			return master.Stay{}, err
		}
		if id == answer.Stay || answer.Stay.IsZero() && stay.Kind == master.Unknown && !stay.Connection.IsZero() {
			nights := c.Nights.Bounds()
			if answer.Answer == ground.IsGuest {
				nights = night.Range{} // A guest is not cut in two.
			}
			return a.rule(ctx, tx, e, stay, answer.Answer, nights)
		}
	}
	if slices.Contains(c.Answers(), answer.Answer) { // No entry of a site is in doubt.
		return master.Stay{}, nil
	}
	return master.Stay{}, refusal.New(refusal.Conflict, "case.all_are_guests")
}
