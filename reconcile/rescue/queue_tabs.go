package rescue

import (
	"context"
	"slices"
	"time"

	"nightbook/master"
)

// QueueTab is a part of the queue. A case may be in several.
type QueueTab string

// The tabs.
const (
	OpenTab    QueueTab = "open"
	MineTab    QueueTab = "mine"
	UnownedTab QueueTab = "unowned"
	SnoozedTab QueueTab = "snoozed"
	ReviewTab  QueueTab = "reviews"
	ClosedTab  QueueTab = "closed"
)

// QueueTabs lists them as they are shown.
var QueueTabs = []QueueTab{OpenTab, MineTab, UnownedTab, SnoozedTab, ReviewTab, ClosedTab}

// wakeBefore is how long before its deadline a snoozed case is pressing again.
const wakeBefore = 30 * time.Minute

// Snoozed reports whether somebody has put the case's deadline off, and it is not yet near.
func Snoozed(c master.Case, now time.Time) bool {
	return c.Closed == nil && c.DueFixed && !c.AtDoor && c.Due.Sub(now) > wakeBefore
}

// Queue is a page of one tab, and the size of each tab of open cases.
type Queue struct {
	Cases  []Summary
	Counts map[QueueTab]int
}

func (t QueueTab) holds(c master.Case, agent Agent, now time.Time) bool {
	switch t {
	case MineTab:
		return agent.Owns(c)
	case UnownedTab:
		return c.Owner == "" && c.Review.IsZero()
	case SnoozedTab:
		return Snoozed(c, now)
	case ReviewTab:
		return !c.Review.IsZero()
	}
	return t == OpenTab
}

// ReadQueue lists a tab, the most urgent first; or all the open cases of a review, if that is not zero.
func ReadQueue(ctx context.Context, q master.Querier, agent Agent, tab QueueTab, review master.ConnectionID, page master.Page[master.Case]) (Queue, error) {
	scope := master.Scope{Account: agent.Account}
	open, err := master.Cases(ctx, q, master.CaseFilter{Scope: scope, Open: true, FoldReviews: true}, master.Page[master.Case]{})
	if err != nil {
		return Queue{}, err
	}
	now, err := master.Now(ctx, q)
	if err != nil {
		return Queue{}, err
	}
	queue := Queue{Counts: map[QueueTab]int{}}
	for _, c := range open {
		for _, t := range QueueTabs {
			if t.holds(c, agent, now) {
				queue.Counts[t]++
			}
		}
	}
	cases := pageOf(slices.DeleteFunc(open, func(c master.Case) bool { return !tab.holds(c, agent, now) }), page)
	if closed := tab == ClosedTab; closed || !review.IsZero() {
		filter := master.CaseFilter{Scope: scope, Open: !closed, Closed: closed, Review: review, FoldReviews: review.IsZero()}
		if cases, err = master.Cases(ctx, q, filter, page); err != nil {
			return Queue{}, err
		}
	}
	queue.Cases, err = Summarise(ctx, q, cases)
	return queue, err
}

func pageOf(cases []master.Case, page master.Page[master.Case]) []master.Case {
	cases = cases[1+slices.IndexFunc(cases, func(c master.Case) bool { return c.ID == page.After }):]
	if page.Limit > 0 {
		return cases[:min(len(cases), page.Limit)]
	}
	return cases
}
