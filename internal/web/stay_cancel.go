package web

import (
	"slices"

	"nightbook/internal/app"
	"nightbook/master"
	"nightbook/master/night"
)

// cancellation reads the fields of the template "cancellation-fields".
func (v *visit) cancellation() master.Cancellation {
	c := master.Cancellation{By: master.Canceller(v.text("by")), Reason: v.text("reason")}
	if c.By == master.ByGuest {
		c.Fee = new(v.sum("fee")) // Never more than the page showed, even if midnight has passed since.
	}
	return c
}

// anyBegun reports whether cancelling some stays would take nights out of the books that a guest has slept, or is sleeping.
func anyBegun(stays []master.Stay, today night.Night) bool {
	return slices.ContainsFunc(stays, func(s master.Stay) bool {
		return s.ExpectsGuest() && (s.HasArrived() || s.NightsHere().Bounds().From < today)
	})
}

// checkMeansToCancel asks before stays that have begun are cancelled. The page may be older than the check-in.
func (v *visit) checkMeansToCancel(stays []master.Stay) error {
	if anyBegun(stays, v.Today()) && !v.checked("although_begun") {
		return v.mistake("although_begun", v.T("cancellation.begun_unconfirmed"))
	}
	return v.valid()
}

func (s *server) cancelStay(v *visit, stay master.Stay) (app.Claimed, error) {
	c := v.cancellation()
	if err := v.checkMeansToCancel([]master.Stay{stay}); err != nil {
		return app.Claimed{}, err
	}
	return asClaimed(s.app.Cancel(v.ctx, v.who, stay.ID, c))
}

func (s *server) cancelGroup(v *visit, stay master.Stay) (app.Claimed, error) {
	group, err := s.app.Group(v.ctx, v.who, stay)
	if err != nil {
		return app.Claimed{}, err
	}
	c := v.cancellation()
	if err := v.checkMeansToCancel(group); err != nil {
		return app.Claimed{}, err
	}
	_, err = s.app.CancelGroup(v.ctx, v.who, stay.ID, c)
	return asClaimed(stay, err)
}
