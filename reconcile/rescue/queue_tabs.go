package rescue

import (
	"context"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"nightbook/master"
)

// QueueTab is a part of the queue. A case may be in several.
type QueueTab string

// The tabs.
const (
	OpenTab    QueueTab = "open"
	MineTab    QueueTab = "mine"
	UnownedTab QueueTab = "unowned"
	AtDoorTab  QueueTab = "door"
	OverdueTab QueueTab = "overdue"
	SnoozedTab QueueTab = "snoozed"
	ReviewTab  QueueTab = "reviews"
	ClosedTab  QueueTab = "closed"
	AllTab     QueueTab = "all" // The open cases, and then the closed.
)

// QueueTabs lists them as they are shown.
var QueueTabs = []QueueTab{AllTab, OpenTab, MineTab, UnownedTab, AtDoorTab, OverdueTab, SnoozedTab, ReviewTab, ClosedTab}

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
	// Sources are the sites and booking apps that have sold the guests of the open cases.
	Sources []string
}

func (t QueueTab) holds(c master.Case, agent Agent, now time.Time) bool {
	switch t {
	case MineTab:
		return agent.Owns(c)
	case UnownedTab:
		return c.Owner == "" && c.Review.IsZero()
	case AtDoorTab:
		return c.AtDoor
	case OverdueTab:
		return c.Review.IsZero() && !c.Due.After(now)
	case SnoozedTab:
		return Snoozed(c, now)
	case ReviewTab:
		return !c.Review.IsZero()
	}
	return t == OpenTab
}

// QueueQuery is a part of the queue to read.
type QueueQuery struct {
	Tab    QueueTab
	Search master.CaseSearch
	// Review, if it is not zero, asks for all the open cases of that review in place of the tab.
	Review master.ConnectionID
}

// FoldsReviews reports whether a review is listed as its first case alone. A search looks at every case.
func (q QueueQuery) FoldsReviews() bool { return q.Review.IsZero() && !q.Search.Narrows() }

// Owners returns what [master.CaseSearch] needs to find the cases of "me", of "none", or of the
// person or token with an id. For the empty text it is nil, which is anybody's.
func (a Agent) Owners(whose string) []string {
	switch whose {
	case "":
		return nil
	case "me":
		return []string{a.owner()}
	case "none":
		return []string{""}
	}
	return []string{whose, hostOwner + whose}
}

// ReadQueue lists a tab, the most urgent first. The search narrows the counts too.
func ReadQueue(ctx context.Context, q master.Querier, agent Agent, query QueueQuery, page master.Page[master.Case]) (Queue, error) {
	filter := master.CaseFilter{Scope: master.Scope{Account: agent.Account}, CaseSearch: query.Search, Open: true, FoldReviews: !query.Search.Narrows()}
	open, err := master.Cases(ctx, q, filter, master.Page[master.Case]{})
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
	cases := pageOf(slices.DeleteFunc(open, func(c master.Case) bool { return !query.Tab.holds(c, agent, now) }), page)
	if closed := query.Tab == ClosedTab || query.Tab == AllTab; closed || !query.Review.IsZero() {
		filter.Open, filter.Closed, filter.Review, filter.FoldReviews = query.Tab != ClosedTab, closed, query.Review, query.FoldsReviews()
		if cases, err = master.Cases(ctx, q, filter, page); err != nil {
			return Queue{}, err
		}
	}
	if queue.Sources, err = openSources(ctx, q, agent.Account); err != nil {
		return Queue{}, err
	}
	queue.Cases, err = Summarise(ctx, q, cases)
	return queue, err
}

func openSources(ctx context.Context, q master.Querier, account master.AccountID) ([]string, error) {
	rows, _ := q.Query(ctx, `
		SELECT DISTINCT g.sold_by FROM cases c JOIN properties p ON p.id = c.property_id JOIN case_guests g ON g.case_id = c.id
		WHERE c.closed_at IS NULL AND ($1::uuid IS NULL OR p.account_id = $1)`, pgx.QueryExecModeCacheDescribe, account)
	return pgx.CollectRows(rows, pgx.RowTo[string])
}

func pageOf(cases []master.Case, page master.Page[master.Case]) []master.Case {
	cases = cases[1+slices.IndexFunc(cases, func(c master.Case) bool { return c.ID == page.After }):]
	if page.Limit > 0 {
		return cases[:min(len(cases), page.Limit)]
	}
	return cases
}
