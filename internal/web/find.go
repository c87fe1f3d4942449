package web

import (
	"errors"

	"nightbook/master"
	"nightbook/master/refusal"
	"nightbook/master/terms"
)

type findView struct {
	master.Search

	Problem string
	Matches []master.Match
	// Combinations are for the properties that have no one room for the party.
	Combinations []master.Combination
	Miss         *findMiss
}

// PathTo leads to the form that books a combination.
func (f findView) PathTo(c master.Combination) string { return combinationPath(c, f.Search) }

// findMiss is why a search found nothing, and what to try.
type findMiss struct{ Title, Text string }

// find answers the caller who asks "have you anything for these dates?". It lists
// too the rooms that only a rule bars, since whoever is signed in may waive it.
func (s *server) find(v *visit) error {
	if _, err := s.lastProperty(v); err != nil && refusal.CodeOf(err) != refusal.NotFound { // For the date there.
		return err
	}
	view := findView{Search: master.Search{
		Dates: v.stayDates(), Guests: max(1, v.number("guests")), Town: v.text("town"), Limit: pageSize, Waive: terms.WaiveAll, OverrideAllotment: true,
	}}
	if v.text("check_in") == "" {
		view.Dates, view.Guests = v.walkInDates(), 2
		return v.render("find", view)
	}
	err := s.search(v, &view)
	if refused, ok := errors.AsType[*refusal.Error](err); ok {
		view.Problem = v.Refusal(refused)
	} else if err != nil {
		return err
	}
	return v.render("find", view)
}

func (s *server) search(v *visit, view *findView) (err error) {
	if view.Matches, err = s.app.Search(v.ctx, v.who, view.Search); err != nil {
		return err
	}
	view.Combinations, err = s.app.Combinations(v.ctx, v.who, view.Search)
	if err != nil || len(view.Matches)+len(view.Combinations) > 0 {
		return err
	}
	searched, err := s.app.SearchArea(v.ctx, v.who, view.Search)
	if err != nil {
		return err
	}
	view.Miss = v.explainMiss(view.Search, searched)
	return nil
}

func (v *visit) explainMiss(s master.Search, searched master.SearchArea) *findMiss {
	switch {
	case searched.Properties == 0 && s.Town != "":
		return &findMiss{v.T("find.no_town", "Town", s.Town), v.T("find.no_town_text")}
	case searched.MostGuests == 0:
		return &findMiss{v.T("find.no_rooms"), v.T("find.no_rooms_text")}
	case searched.MostGuests < s.Guests:
		return &findMiss{v.T("find.too_many", "Guests", s.Guests), v.T("find.too_many_text", "Most", searched.MostGuests)}
	default:
		return &findMiss{v.T("find.none"), v.T("find.none_text")}
	}
}
