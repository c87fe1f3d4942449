package question

import (
	"context"
	"slices"

	"nightbook/master"
	"nightbook/master/ground"
	"nightbook/master/night"
	"nightbook/master/refusal"
	"nightbook/reconcile/rescue"
)

// CaseAnswer says what the stays of a suspected case are.
type CaseAnswer struct {
	// Answer merges the case's stays if it is [ground.SameGuest]. Any other applies
	// to Stay, on the case's nights.
	ground.Answer

	As   SameGuest
	Stay master.StayID // Zero means the latest that is of unknown kind.
}

// Case applies an answer to a case of the locked property. If that ends the clash, the case is dismissed.
func (a Answerer) Case(ctx context.Context, w *rescue.Work, answer CaseAnswer) error {
	if err := w.CheckMayDecide(); err != nil {
		return err
	}
	if w.Case.ByHand {
		return refusal.New(refusal.Conflict, "by_hand.no_question")
	}
	said := string(answer.Answer)
	if err := w.SaveAndKeepOpen(ctx, rescue.Entry{Action: rescue.ActionAnswered, Detail: said, About: rescue.About{Answer: said}}); err != nil {
		return err
	}
	var subject master.Stay
	var err error
	if answer.Answer == ground.SameGuest {
		subject, err = a.mergeCase(ctx, w.Case, answer.As)
	} else {
		subject, err = a.answerCaseStay(ctx, w.Case, answer)
	}
	if err != nil || answer.Answer == ground.IsGuest {
		return err
	}
	return w.CloseIfEnded(ctx, said+" "+subject.ID.String(), rescue.About{Outcome: rescue.Dismissed, Answer: said, Stay: subject.ID})
}

// mergeCase merges the case's stays, with the sites' blocks that lie within their
// dates: a guest blocked by hand on one site is usually blocked on all.
func (a Answerer) mergeCase(ctx context.Context, c master.Case, as SameGuest) (master.Stay, error) {
	view, err := master.ReadView(ctx, a.Tx, c.Property, c.Room, c.Nights)
	if err != nil {
		return master.Stay{}, err
	}
	if view.Room.Units > 1 {
		return master.Stay{}, refusal.New(refusal.Conflict, "case.other_guests_too")
	}
	if ours, theirs, ok := askedPair(c, view); ok && as == (SameGuest{}) {
		return a.saySameGuest(ctx, ours, theirs, false)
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
	return a.Merge(ctx, ids, as)
}

// askedPair returns a case's stays if they are just the two that a question is about.
func askedPair(c master.Case, view *master.View) (ours, theirs master.Stay, ok bool) {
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

func (a Answerer) answerCaseStay(ctx context.Context, c master.Case, answer CaseAnswer) (master.Stay, error) {
	if !answer.Stay.IsZero() && !slices.Contains(c.Stays, answer.Stay) {
		return master.Stay{}, refusal.BadField("stay", "case.unknown_stay")
	}
	if answer.Answer == ground.IsGuest {
		if err := a.Editor.SayTwoGuests(ctx, c.Stays); err != nil {
			return master.Stay{}, err
		}
	}
	for _, id := range slices.Backward(c.Stays) {
		stay, err := a.Editor.Stay(ctx, id)
		if err != nil {
			return master.Stay{}, err
		}
		if id == answer.Stay || answer.Stay.IsZero() && stay.Kind == master.Unknown && !stay.Connection.IsZero() {
			nights := c.Nights.Bounds()
			if answer.Answer == ground.IsGuest {
				nights = night.Range{} // A guest is not cut in two.
			}
			return a.Stay(ctx, stay, answer.Answer, nights)
		}
	}
	if slices.Contains(c.Answers(), answer.Answer) { // No entry of a site is of unknown kind.
		return master.Stay{}, nil
	}
	return master.Stay{}, refusal.New(refusal.Conflict, "case.all_are_guests")
}
