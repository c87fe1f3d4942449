package web

import (
	"slices"

	"nightbook/internal/app"
	"nightbook/master"
	"nightbook/reconcile/rescue"
)

func casePath(id master.CaseID) string { return "/rescues/" + id.String() }

// queueView is a pile of cases, or the cases of one review.
type queueView struct {
	Pile     app.Pile
	Piles    []pileTab
	Review   master.ConnectionID
	Cases    []queueRow
	More     string
	Received []offerView // For a host: their rooms, offered to others' guests.
}

type pileTab struct {
	Pile  app.Pile
	Count int
}

type queueRow struct {
	rescue.Summary
	app.Standing

	Clock  countdown
	Step   string
	Folded bool // It stands for its whole review.
}

func (s *server) showQueue(v *visit) error {
	view := queueView{Pile: app.Pile(v.text("show")), Review: idField[master.Connection](v, "review")}
	if !slices.Contains(app.Piles, view.Pile) {
		view.Pile = app.OpenPile
	}
	q, err := s.app.Queue(v.ctx, v.who, view.Pile, view.Review, listPage[master.Case](v))
	if err != nil {
		return err
	}
	for _, pile := range app.Piles {
		if rare := pile == app.SnoozedPile || pile == app.ReviewPile; !rare || q.Counts[pile] > 0 || pile == view.Pile {
			view.Piles = append(view.Piles, pileTab{pile, q.Counts[pile]})
		}
	}
	q.Cases, view.More = paged(v, q.Cases, func(c rescue.Summary) master.CaseID { return c.ID })
	for _, c := range q.Cases {
		folded := view.Review.IsZero() && c.Closed == nil && c.InReview > 1
		view.Cases = append(view.Cases, queueRow{c, app.StandingOf(v.who, c.Case), v.caseClock(c.Case), nextStep(c.Case, c.OpenOffers), folded})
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
