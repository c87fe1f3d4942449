package web

import (
	"cmp"
	"slices"

	"nightbook/master"
	"nightbook/master/night"
)

type pastStayView struct {
	claimView

	Sites []choice
}

func (s *server) pastStayForm(v *visit) error {
	claim, err := s.claimForm(v, night.Range{})
	if err != nil {
		return err
	}
	view := pastStayView{claimView: claim}
	ids := append([]string{master.Direct}, usualSites...)
	for _, profile := range s.app.Sites().All() {
		if !profile.Personal {
			ids = appendMissing(ids, profile.ID)
		}
	}
	view.Sites = v.siteOptions(append(slices.DeleteFunc(ids, func(id string) bool { return id == "other" }), "other"))
	return v.render("past_stay", view)
}

func (s *server) addPastStay(v *visit) error {
	p, err := v.property()
	if err != nil {
		return err
	}
	past := master.PastStay{
		Room: idField[master.Room](v, "room"), Dates: v.stayDates(), Units: v.units(), StayDetails: v.stayDetails(),
		Source: cmp.Or(v.text("site"), master.Direct), Code: v.text("code"), Total: ifTyped(v, "total", v.money("total", p.Currency)),
	}
	if method := v.text("method"); method == "unpaid" {
		past.Unpaid = true
	} else {
		past.Method = master.PaymentMethod(method)
	}
	if err := v.valid("room", "check_in", "check_out"); err != nil {
		return err
	}
	if v.checked("from_booking") { // That form did not ask for the site.
		return s.pastStayForm(v)
	}
	stay, err := s.app.AddPastStay(v.ctx, v.who, past)
	if err != nil {
		return err
	}
	return v.redirect(stayPath(stay.ID), v.T("past_stay.done"))
}

// checkInHasPassed reports whether a booking form has just been refused for that.
func (v *visit) checkInHasPassed() bool {
	return v.refusal != nil && v.refusal.Message.Key == "stay.check_in_passed"
}
