package web

import (
	"slices"

	"nightbook/internal/app"
	"nightbook/master"
	"nightbook/reconcile/rescue"
)

func casePath(id master.CaseID) string { return "/rescues/" + id.String() }

// queueView is a tab of cases, or the cases of one review.
type queueView struct {
	Tab      rescue.QueueTab
	Tabs     []tabCount
	Review   master.ConnectionID
	Cases    []queueRow
	More     string
	Received []offerView // For a host: their rooms, offered to others' guests.
}

type tabCount struct {
	Tab   rescue.QueueTab
	Count int
}

type queueRow struct {
	rescue.Summary
	app.CaseRights

	Clock  countdown
	Step   string
	Folded bool // It stands for its whole review.
}

func (s *server) showQueue(v *visit) error {
	view := queueView{Tab: rescue.QueueTab(v.text("show")), Review: idField[master.Connection](v, "review")}
	if !slices.Contains(rescue.QueueTabs, view.Tab) {
		view.Tab = rescue.OpenTab
	}
	q, err := s.app.Queue(v.ctx, v.who, view.Tab, view.Review, listPage[master.Case](v))
	if err != nil {
		return err
	}
	for _, tab := range rescue.QueueTabs {
		if rare := tab == rescue.SnoozedTab || tab == rescue.ReviewTab; !rare || q.Counts[tab] > 0 || tab == view.Tab {
			view.Tabs = append(view.Tabs, tabCount{tab, q.Counts[tab]})
		}
	}
	q.Cases, view.More = paged(v, q.Cases, func(c rescue.Summary) master.CaseID { return c.ID })
	for _, c := range q.Cases {
		folded := view.Review.IsZero() && c.Closed == nil && c.InReview > 1
		view.Cases = append(view.Cases, queueRow{c, app.CaseRightsOf(v.who, c.Case), v.caseClock(c.Case), nextStep(c.Case, c.OpenOffers), folded})
	}
	received, err := s.app.ReceivedOffers(v.ctx, v.who)
	if err != nil {
		return err
	}
	for _, o := range slices.Backward(received) {
		view.Received = append(view.Received, v.offerView(o))
	}
	return v.render("rescues", view)
}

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
