package web

import (
	"slices"

	"nightbook/internal/app"
	"nightbook/master"
	"nightbook/master/night"
	"nightbook/master/terms"
)

// MayEndEarly reports whether the reader can say that the guest did not come, or has left.
func (s stayView) MayEndEarly(today night.Night) bool {
	return s.CheckMayEndEarly(today) == nil && s.Rescue.Refusal == nil
}

// BlockedByCase reports whether an open case by hand would keep the stay's nights closed if the guest gave them up.
func (s stayView) BlockedByCase() bool {
	return slices.ContainsFunc(s.Cases, func(c master.Case) bool { return c.ByHand && !c.Sellable })
}

// LikelyDeparture returns the date nearest to today on which the guest could leave early.
func (s stayView) LikelyDeparture(today night.Night) night.Night {
	return max(s.Dates.From.Add(1), min(today, s.leavesOn().Add(-1)))
}

// CanLeaveSooner reports whether the guest has a night to give up after their first in this room.
func (s stayView) CanLeaveSooner() bool { return s.leavesOn().Sub(s.Dates.From) > 1 }

// leavesOn returns the day on which the guest leaves the last of their rooms.
func (s stayView) leavesOn() night.Night {
	day := s.StayedDates().To
	for _, later := range s.Continuation(s.Price.Parts) {
		if stayed := later.StayedDates(); !stayed.Empty() {
			day = stayed.To
		}
	}
	return day
}

// SitesToTell returns the sites that still have the guest on the freed nights.
func (s stayView) SitesToTell() []string {
	return app.SitesToTell(append([]master.Stay{s.Stay}, s.Merged...))
}

func (s *server) earlyEndRoutes(r routes) {
	post := func(name string, act func(*visit, master.Stay) error) {
		r.post("/stays/{stay}/"+name, func(v *visit) error {
			stay, err := v.stay()
			if err != nil {
				return err
			}
			return act(v, stay)
		}, s.stayPage)
	}
	post("no-show", func(v *visit, stay master.Stay) error {
		if _, err := s.app.MarkNoShow(v.ctx, v.who, stay.ID); err != nil {
			return err
		}
		return v.redirect(stayPath(stay.ID), v.T("early_end.did_no_show"))
	})
	post("early-departure", func(v *visit, stay master.Stay) error {
		on := v.night("date")
		if err := v.valid("date"); err != nil {
			return err
		}
		if _, err := s.app.DepartEarly(v.ctx, v.who, stay.ID, on); err != nil {
			return err
		}
		return v.redirect(stayPath(stay.ID), v.T("early_end.did_depart"))
	})
	post("reinstate", s.reinstate)
}

func (s *server) reinstate(v *visit, stay master.Stay) error {
	was, err := s.totalWithGroup(v, stay)
	if err != nil {
		return err
	}
	claimed, err := s.app.Reinstate(v.ctx, v.who, stay.ID, v.checked("override_allotment"))
	if err != nil {
		return err
	}
	now, err := s.totalWithGroup(v, claimed.Stay)
	if err != nil {
		return err
	}
	notice := v.T("early_end.did_reinstate")
	if now != was && claimed.ID == stay.ID { // Otherwise it is the stay that this one is merged into.
		notice += " " + v.T("early_end.total_restored", "Was", v.Money(was, v.here.Currency), "Now", v.Money(now, v.here.Currency))
	}
	return v.showClaimed(claimed, notice)
}

func (s *server) totalWithGroup(v *visit, stay master.Stay) (terms.Money, error) {
	if stay.Group.IsZero() {
		return stay.Total(), nil
	}
	group, err := s.app.Group(v.ctx, v.who, stay)
	return master.TotalOfStays(master.Bookings(group)), err
}
