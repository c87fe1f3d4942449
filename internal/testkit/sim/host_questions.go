package sim

import (
	"context"
	"slices"

	"nightbook/internal/account"
	"nightbook/master"
	"nightbook/master/ground"
	"nightbook/master/night"
)

// answerQuestion gives one of the offered answers, if it is true of every night
// in the question. Otherwise the host says what each night is.
func (r *run) answerQuestion(ctx context.Context, q master.Alert) error {
	l, nights := r.listingOf(q.Seller.ID), q.Nights.From(r.tonight())
	switch {
	case q.Kind == master.SameGuest:
		return r.answerSameGuest(ctx, q)
	case q.Kind == master.StillComing:
		return r.answerStillComing(ctx, q)
	case holdsBack(q):
		return r.answerHeldBack(ctx, q)
	}
	if found := r.lookUp(l, nights); len(found) == 1 && slices.Contains(q.Answers, found[0].answer) {
		return r.answer(ctx, q, found[0].answer)
	}
	return r.ruleOn(ctx, l, nights)
}

func (r *run) answer(ctx context.Context, q master.Alert, answer ground.Answer) error {
	r.count(Answers, 1, "%s from %s, %s: %s", q.Kind, r.listingOf(q.Seller.ID), q.Nights, answer)
	_, err := r.daemon.AnswerAlert(ctx, account.Admin, q.ID, answer)
	return err
}

// answerHeldBack releases the nights on which the site really has no guest and no block, here or in a linked room.
func (r *run) answerHeldBack(ctx context.Context, q master.Alert) error {
	l := r.listingOf(q.Seller.ID)
	truth := r.closures(l)
	gone := q.Nights.Minus(truth.guests).Minus(truth.blocks).Minus(truth.copies).Minus(truth.links)
	if gone.Equal(q.Nights) {
		return r.answer(ctx, q, ground.Release)
	}
	for _, dates := range gone.From(r.firstNight(l.site)).Runs() {
		if err := r.rule(ctx, l, dates, ground.Release); err != nil {
			return err
		}
	}
	return nil
}

// answerSameGuest says whether an imported row is the guest of a site's entry. If
// the entry is no guest, or the row's guest has left those nights, the host says that instead.
func (r *run) answerSameGuest(ctx context.Context, q master.Alert) error {
	imported, err := r.daemon.Stay(ctx, account.Admin, q.Stay)
	if err != nil {
		return err
	}
	l := r.listingOf(q.Seller.ID)
	if imported.Kept {
		return r.answerMovedGuest(ctx, q, imported, l)
	}
	var repeats *reservation
	if r.repeatsGuest(imported) {
		repeats = r.rowOf(imported).repeats
	}
	notGuests := q.Nights.From(r.firstNight(l.site)).Minus(r.closures(l).guests)
	switch {
	case repeats != nil && !night.SetOf(repeats.dates).Overlaps(q.Nights):
		r.count(Answers, 1, "the row for guest %d is out of date, and is cancelled", repeats.number)
		_, err := r.daemon.Cancel(ctx, account.Admin, imported.ID, master.Cancellation{})
		return err
	case repeats != nil && repeats.listing == l:
		return r.answer(ctx, q, sameGuest(q))
	case notGuests.Empty():
		return r.answer(ctx, q, ground.TwoGuests)
	default:
		return r.ruleOn(ctx, l, q.Nights)
	}
}

// sameGuest is the answer which says that a row repeats the site's own guest.
func sameGuest(q master.Alert) ground.Answer {
	if slices.Contains(q.Answers, ground.BookedThere) {
		return ground.BookedThere
	}
	return ground.SameGuest
}

// answerMovedGuest says whether the guest whom the host moved is still coming.
func (r *run) answerMovedGuest(ctx context.Context, q master.Alert, moved master.Stay, l *listing) error {
	if r.stillComing(moved, l) {
		return r.answer(ctx, q, ground.SameGuest)
	}
	r.count(Answers, 1, "the guest who was moved for %s has cancelled", moved.Dates)
	_, err := r.daemon.Cancel(ctx, account.Admin, moved.ID, master.Cancellation{})
	return err
}

func (r *run) stillComing(moved master.Stay, l *listing) bool {
	return slices.ContainsFunc(r.ledger, func(v *reservation) bool {
		return v.listing == l && v.room.id == moved.Room && v.dates.Overlaps(moved.Dates)
	})
}

// answerStillComing says whether a stay is a guest of its own, or only repeated one who has gone.
func (r *run) answerStillComing(ctx context.Context, q master.Alert) error {
	ours := r.audit.asked[q.ID]
	if ours.Kept && !r.stillComing(ours, r.listingOf(q.Seller.ID)) || r.repeatsGuest(ours) {
		return r.answer(ctx, q, ground.Release)
	}
	return r.answer(ctx, q, ground.IsGuest)
}
