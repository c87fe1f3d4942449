package web

import (
	"nightbook/channels/manual"
	"nightbook/internal/app"
	"nightbook/master"
	"nightbook/master/refusal"
)

type recordView struct {
	app.Connection

	At    place
	Guest master.Guest
}

func (s *server) showRecordForm(v *visit) (err error) {
	var view recordView
	if view.Connection, err = s.app.Connection(v.ctx, v.who, pathID[master.Connection](v, "connection")); err != nil {
		return err
	}
	if view.Kind != manual.Kind {
		return refusal.Missing("connection")
	}
	if view.At, err = v.place(view.Property, view.Room); err != nil {
		return err
	}
	return v.render("record", view)
}

func (s *server) recordBooking(v *visit) error {
	b := manual.Booking{Dates: v.stayDates(), Units: v.units(), StayDetails: v.stayDetails(), Code: v.text("code")}
	if err := v.valid("check_in", "check_out"); err != nil {
		return err
	}
	stay, err := s.app.RecordBooking(v.ctx, v.who, pathID[master.Connection](v, "connection"), b)
	if err != nil {
		return err
	}
	return v.redirect(stayPath(stay.ID), v.T("record.done"))
}
