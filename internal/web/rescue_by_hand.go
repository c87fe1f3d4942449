package web

import (
	"context"
	"slices"
	"strconv"

	"nightbook/internal/app"
	"nightbook/master"
	"nightbook/reconcile/rescue"
)

// wordedFor returns a message's key, or that of its twin for a case by hand, which speaks of no double booking.
func wordedFor(byHand bool, key string) string {
	if byHand {
		return key + "_by_hand"
	}
	return key
}

func (s *server) openCase(v *visit) error {
	stay, err := v.stay()
	if err != nil {
		return err
	}
	asked := master.CaseByHand{Stay: stay.ID, Reason: v.text("reason"), Sellable: v.checked("room_sellable")}
	if err := v.valid("reason"); err != nil {
		return err
	}
	c, err := s.app.OpenCase(v.ctx, v.who, asked)
	if err != nil {
		return err
	}
	return v.redirect(casePath(c.ID), v.T("by_hand.did_open"))
}

func (s *server) reopenRoom(v *visit, c master.Case) (string, error) {
	return v.T("by_hand.did_reopen_room"), s.workCase(v, c, func(ctx context.Context, w *rescue.Work) error { return w.ReopenRoom(ctx) })
}

// caseOutside is a guest's stay at an outside place, with the ways to tell them of it.
type caseOutside struct {
	app.OutsideStay

	ID, Guest string
	Contact   guestContact
}

func (c *caseView) addOutside(v *visit) {
	for i, s := range c.Outside {
		stay := c.stay(v, s.Stay)
		c.Sent = append(c.Sent, caseOutside{s, strconv.Itoa(i), stay.Name, v.contactGuest(stay.Party, tellOfOutside(s))})
	}
}

// DueStays returns those of the case's stays that could be a no-show by now.
func (c *caseView) DueStays() []caseStay {
	return slices.DeleteFunc(slices.Clone(c.Stays), func(s caseStay) bool { return !c.MayBeAbsent(s.Party) })
}
