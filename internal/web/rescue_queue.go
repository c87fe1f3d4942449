package web

import (
	"cmp"
	"errors"
	"net/url"
	"slices"

	"nightbook/internal/app"
	"nightbook/master"
	"nightbook/master/refusal"
	"nightbook/reconcile/rescue"
)

const queuePath = "/rescues"

func casePath(id master.CaseID) string { return queuePath + "/" + id.String() }

// queueView is a tab of cases, or the cases of one review.
type queueView struct {
	shiftView

	Tab      rescue.QueueTab
	Tabs     []tabCount
	Review   master.ConnectionID
	Search   queueSearch
	Cases    []queueRow
	More     string
	Received []offerView // For a host: their rooms, offered to others' guests.

	Selectable int // How many open cases the tab has on all its pages; zero if the reader is a host.
	Report     *handoverReport
}

type tabCount struct {
	Tab   rescue.QueueTab
	Count int
	Path  string
}

type queueRow struct {
	rescue.Summary
	app.CaseRights

	Clock  countdown
	Step   string
	Folded bool // It stands for its whole review.
	Ticked bool
}

// Choice is the value of the row's tick; see [chosenCases].
func (r queueRow) Choice() string { return choiceOf(r.Case) }

// Selectable reports whether the row stands for one open case.
func (r queueRow) Selectable() bool { return r.Closed == nil && !r.Folded }

func (v *visit) queueRows(cases []rescue.Summary, foldReviews bool, shift shiftView) []queueRow {
	rows := make([]queueRow, len(cases))
	for i, c := range cases {
		rows[i] = queueRow{
			Summary: c, CaseRights: shift.rights(v, c.Case), Clock: v.caseClock(c.Case), Step: nextStep(c.Case, c.OpenOffers),
			Folded: foldReviews && c.Closed == nil && c.InReview > 1,
		}
	}
	return rows
}

func (s *server) showQueue(v *visit) error {
	view, err := s.readQueue(v, false)
	if err != nil {
		return err
	}
	return v.render("rescues", view)
}

// readQueue reads the tab that the visit names: a page of it, or with whole all its open cases.
// The ticks that were sent stay, and then so does the whole.
func (s *server) readQueue(v *visit, whole bool) (*queueView, error) {
	view := &queueView{Tab: rescue.QueueTab(v.text("show")), Review: idField[master.Connection](v, "review"), Search: v.queueSearch()}
	query := rescue.QueueQuery{Search: view.Search.CaseSearch, Review: view.Review}
	if !slices.Contains(rescue.QueueTabs, view.Tab) {
		view.Tab = rescue.OpenTab
		if view.Search.Narrows() {
			view.Tab = rescue.AllTab
		}
	}
	page, ticked := listPage[master.Case](v), chosenCases(v)
	if whole = whole || len(ticked) > 0; whole {
		page = master.Page[master.Case]{}
		if view.Tab == rescue.AllTab || view.Tab == rescue.ClosedTab {
			view.Tab = rescue.OpenTab
		}
	}
	query.Tab = view.Tab
	q, err := s.app.Queue(v.ctx, v.who, query, page)
	if refused, ok := errors.AsType[*refusal.Error](err); ok && refused.Field != "" {
		view.Search.Problem = v.Refusal(refused)
	} else if err != nil {
		return nil, err
	}
	if !whole {
		q.Cases, view.More = paged(v, q.Cases, func(c rescue.Summary) master.CaseID { return c.ID })
	}
	if view.shiftView, err = s.shift(v, view.Path()); err != nil {
		return nil, err
	}
	view.Cases = v.queueRows(q.Cases, query.FoldsReviews(), view.shiftView)
	view.addTabs(q.Counts)
	view.tick(func(r queueRow) bool {
		return slices.ContainsFunc(ticked, func(c app.ChosenCase) bool { return c.ID == r.ID })
	})
	view.countSelectable(q.Counts)
	view.Search.addChoices(v, view.Team, q.Sources)
	return view, view.addReceived(v)
}

func (q *queueView) addReceived(v *visit) error {
	received, err := v.server.app.ReceivedOffers(v.ctx, v.who)
	for _, o := range slices.Backward(received) {
		q.Received = append(q.Received, v.offerView(o))
	}
	return err
}

// addTabs leaves out the rare tabs that are empty.
func (q *queueView) addTabs(counts map[rescue.QueueTab]int) {
	always := []rescue.QueueTab{rescue.OpenTab, rescue.MineTab, rescue.UnownedTab, rescue.ClosedTab, q.Tab}
	for _, tab := range rescue.QueueTabs {
		if slices.Contains(always, tab) || counts[tab] > 0 || tab == rescue.AllTab && q.Search.Narrows() {
			query := q.Search.query()
			query.Set("show", string(tab))
			q.Tabs = append(q.Tabs, tabCount{tab, counts[tab], queuePath + "?" + query.Encode()})
		}
	}
}

func (q *queueView) countSelectable(counts map[rescue.QueueTab]int) {
	if !q.OnTeam {
		return
	}
	for _, r := range q.Cases {
		if r.Selectable() {
			q.Selectable++
		}
	}
	if q.More != "" && q.Review.IsZero() && q.Selectable > 0 {
		q.Selectable = cmp.Or(counts[q.Tab], counts[rescue.OpenTab])
	}
}

// AllShown reports whether every case that can be ticked is on the page.
func (q *queueView) AllShown() bool { return q.More == "" || q.Cases[len(q.Cases)-1].Closed != nil }

func (q *queueView) tick(chosen func(queueRow) bool) {
	for i, r := range q.Cases {
		q.Cases[i].Ticked = r.Selectable() && chosen(r)
	}
}

// Query is what names the list on the page.
func (q *queueView) Query() url.Values {
	query := q.Search.query()
	query.Set("show", string(q.Tab))
	if !q.Review.IsZero() {
		query.Set("review", q.Review.String())
	}
	return query
}

// Path leads back to the list's first page.
func (q *queueView) Path() string { return queuePath + "?" + q.Query().Encode() }

// nextStep names what a case needs now, as the end of its messages' keys.
func nextStep(c master.Case, openOffers int) string {
	switch {
	case c.Closed != nil:
		return "closed"
	case openOffers > 0:
		return "wait"
	case c.Ended:
		return "settle"
	case c.Certainty == master.Suspected:
		return "ask"
	}
	return "offer"
}
