package web

import (
	"errors"

	"nightbook/master"
)

type findView struct {
	master.Search

	Asked   bool
	Problem string
	Matches []master.Match
}

// find answers the caller who asks "have you anything for these dates?".
func (s *server) find(v *visit) error {
	if _, err := s.lastProperty(v); err != nil && master.CodeOf(err) != master.NotFound { // For the date there.
		return err
	}
	view := findView{Asked: v.text("check_in") != ""}
	view.Search = master.Search{Dates: v.stayDates(), Guests: max(1, v.number("guests")), Town: v.text("town"), Limit: pageSize}
	if !view.Asked {
		view.Dates, view.Guests = v.walkInDates(), 2
		return v.render("find", view)
	}
	var err error
	view.Matches, err = s.app.Search(v.ctx, v.who, view.Search)
	if refusal, ok := errors.AsType[*master.Error](err); ok {
		view.Problem = v.Refusal(refusal)
	} else if err != nil {
		return err
	}
	return v.render("find", view)
}
