package sim

import (
	"context"
	"errors"
	"slices"

	"nightbook/internal/account"
	"nightbook/internal/question"
	"nightbook/master"
	"nightbook/master/ground"
	"nightbook/master/night"
	"nightbook/master/refusal"
)

// finding is what the host finds on some nights of a listing.
type finding struct {
	answer ground.Answer
	nights night.Set
}

// lookUp sorts nights by what closes them on the site. Where several things do, the
// one that matters most to the other sites is the answer.
func (r *run) lookUp(l *listing, nights night.Set) []finding {
	truth := r.closures(l)
	if !l.echoes {
		truth.imported, truth.leftover = night.Set{}, night.Set{}
	}
	var found []finding
	for _, f := range []finding{
		{ground.IsGuest, truth.guests.Minus(r.freedOn(l))},
		{ground.IsBlock, truth.blocks.Union(truth.copies)},
		{ground.SiteOnly, truth.links.Union(truth.limits)},
		{ground.IsEcho, truth.imported},
		{ground.IsBlock, truth.leftover}, // No guest, and nothing that we gave.
		{ground.Release, nights},
	} {
		if f.nights = f.nights.Intersect(nights); !f.nights.Empty() {
			found, nights = append(found, f), nights.Minus(f.nights)
		}
	}
	return found
}

// answerCase has the host merge two stays that are one guest, or else say what each
// unlabelled entry is. A real double sale stays open: nobody is walked.
func (r *run) answerCase(ctx context.Context, c openCase) error {
	for _, a := range c.stays {
		for _, b := range c.stays {
			if a.ID != b.ID && r.duplicates(a, b) {
				return r.merge(ctx, a, b)
			}
		}
	}
	var refused error
	for _, stay := range c.stays {
		l := r.listingOf(stay.Connection)
		if l == nil || stay.Kind != master.Unknown {
			continue
		}
		err := r.ruleOn(ctx, l, stay.Nights.Intersect(c.Nights))
		if err != nil && refusal.CodeOf(err) == "" {
			return err
		}
		refused = errors.Join(refused, err)
	}
	return refused
}

func (r *run) merge(ctx context.Context, duplicate, original master.Stay) error {
	r.count(Answers, 1, "%s's stay on %s is the same guest as %s's", duplicate.Source, duplicate.Nights, original.Source)
	for _, q := range r.audit.questions {
		if q.Kind == master.SameGuest && q.Stay == duplicate.ID && q.OtherStay() == original.ID {
			_, err := r.daemon.AnswerAlert(ctx, account.Admin, q.ID, sameGuest(q))
			return err
		}
	}
	_, err := r.daemon.Merge(ctx, account.Admin, []master.StayID{original.ID, duplicate.ID}, question.SameGuest{})
	return err
}

// repeatsGuest reports whether a stay is a sheet's row that only repeats a site's guest.
func (r *run) repeatsGuest(s master.Stay) bool {
	entered := r.rowOf(s)
	return s.Connection.IsZero() && entered != nil && entered.repeats != nil
}

// duplicates reports whether one stay is nothing but a row or a hand-made copy for
// the guest whom the other is.
func (r *run) duplicates(duplicate, original master.Stay) bool {
	if r.repeatsGuest(duplicate) {
		v := r.rowOf(duplicate).repeats
		return original.Connection == v.listing.connection && original.Dates.Overlaps(v.dates)
	}
	within := func(s master.Stay, v *reservation) bool {
		return s.Connection == r.sellerOf(v) && s.Nights.From(r.tonight()).Minus(night.SetOf(v.dates)).Empty()
	}
	l := r.listingOf(duplicate.Connection)
	if l == nil || duplicate.Room != original.Room || duplicate.Nights.Overlaps(r.closures(l).guests) {
		return false
	}
	return slices.ContainsFunc(r.ledger, func(v *reservation) bool {
		return within(original, v) && slices.ContainsFunc(v.copies, func(c *reservation) bool { return within(duplicate, c) })
	})
}

// ruleOn says what each of a listing's entries is, on those nights.
func (r *run) ruleOn(ctx context.Context, l *listing, nights night.Set) error {
	var refused error
	for _, f := range r.lookUp(l, nights.From(r.tonight())) {
		for _, dates := range f.nights.Runs() {
			err := r.rule(ctx, l, dates, f.answer)
			if err != nil && refusal.CodeOf(err) == "" {
				return err
			}
			refused = errors.Join(refused, err)
		}
	}
	return refused
}

func (r *run) rule(ctx context.Context, l *listing, dates night.Range, answer ground.Answer) error {
	stays, err := r.stays(ctx) // An earlier answer may have split them.
	if err != nil {
		return err
	}
	for _, stay := range stays {
		nights := stay.Nights.Within(dates)
		if stay.Connection != l.connection || stay.Kind == master.Booking && answer != ground.Release || nights.Empty() {
			continue
		}
		r.count(Answers, 1, "%s, %s: %s", l, nights, answer)
		if _, err := r.daemon.AnswerStay(ctx, account.Admin, stay.ID, answer, nights.Bounds()); err != nil {
			return err
		}
	}
	return nil
}
