package app

import (
	"context"
	"slices"
	"time"

	"nightbook/internal/account"
	"nightbook/master"
	"nightbook/reconcile/rescue"
)

// Pile is a part of the queue. A case may be in several.
type Pile string

// The piles.
const (
	OpenPile    Pile = "open"
	MinePile    Pile = "mine"
	UnownedPile Pile = "unowned"
	SnoozedPile Pile = "snoozed"
	ReviewPile  Pile = "reviews"
	ClosedPile  Pile = "closed"
)

// Piles lists them as they are shown.
var Piles = []Pile{OpenPile, MinePile, UnownedPile, SnoozedPile, ReviewPile, ClosedPile}

// wakeBefore is how long before its deadline a snoozed case is pressing again.
const wakeBefore = 30 * time.Minute

// Snoozed reports whether somebody has put the case's deadline off, and it is not yet near.
func Snoozed(c master.Case, now time.Time) bool {
	return c.Closed == nil && c.DueFixed && !c.AtDoor && c.Due.Sub(now) > wakeBefore
}

// Queue is a page of one pile, and the size of each pile of open cases.
type Queue struct {
	Cases  []rescue.Summary
	Counts map[Pile]int
}

// Queue lists a pile, the most urgent first; or all the open cases of a review, if that is not zero.
func (a *App) Queue(ctx context.Context, who account.Token, pile Pile, review master.ConnectionID, page master.Page[master.Case]) (Queue, error) {
	open, err := a.Rescues(ctx, who, master.CaseFilter{Open: true}, master.Page[master.Case]{})
	if err != nil {
		return Queue{}, err
	}
	now, err := a.Now(ctx)
	if err != nil {
		return Queue{}, err
	}
	q := Queue{Counts: map[Pile]int{}}
	var cases []master.Case
	for _, c := range open {
		for p, in := range map[Pile]bool{
			OpenPile: true, MinePile: Owns(who, c), UnownedPile: c.Owner == "" && c.Review.IsZero(),
			SnoozedPile: Snoozed(c, now), ReviewPile: !c.Review.IsZero(),
		} {
			if in {
				q.Counts[p]++
			}
			if in && p == pile {
				cases = append(cases, c)
			}
		}
	}
	if closed := pile == ClosedPile; closed || !review.IsZero() {
		if cases, err = a.Rescues(ctx, who, master.CaseFilter{Open: !closed, Closed: closed, Review: review}, page); err != nil {
			return q, err
		}
	} else if cases = cases[1+slices.IndexFunc(cases, func(c master.Case) bool { return c.ID == page.After }):]; page.Limit > 0 {
		cases = cases[:min(len(cases), page.Limit)]
	}
	q.Cases, err = rescue.Summarise(ctx, a.db(ctx), cases)
	return q, err
}

// Summaries lists every case that the filter selects, as the queue shows them.
func (a *App) Summaries(ctx context.Context, who account.Token, f master.CaseFilter) ([]rescue.Summary, error) {
	cases, err := a.Rescues(ctx, who, f, master.Page[master.Case]{})
	if err != nil {
		return nil, err
	}
	return rescue.Summarise(ctx, a.db(ctx), cases)
}
