package web

import (
	"nightbook/master"
)

func (s *server) blockForm(v *visit) error {
	view, err := s.claimForm(v, v.nights())
	if err != nil {
		return err
	}
	return v.render("block", view)
}

func (s *server) block(v *visit) error {
	c := master.Claim{Room: idField[master.Room](v, "room"), Dates: v.nights(), Units: v.units(), StayDetails: master.StayDetails{Note: v.text("note")}}
	if err := v.validNights("room"); err != nil {
		return err
	}
	block, err := s.app.Block(v.ctx, v.who, c)
	if err != nil {
		return err
	}
	return v.redirect(calendarPath(block.Property, block.Dates.From), v.T("block.done", "Nights", v.Nights(block.Nights)))
}
