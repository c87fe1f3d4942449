package web

import (
	"nightbook/internal/app"
	"nightbook/internal/question"
	"nightbook/master"
	"nightbook/master/ground"
)

func (s *server) stayRoutes(r routes) {
	r.get("/stays", s.stays)
	r.get("/stays/{stay}", s.stayPage)
	s.earlyEndRoutes(r)
	// Each action ends on the page of the stay that it returns.
	action := func(name string, act func(*visit, master.Stay) (app.Claimed, error)) {
		r.post("/stays/{stay}/"+name, func(v *visit) error {
			stay, err := v.stay()
			if err != nil {
				return err
			}
			done, err := act(v, stay)
			if err != nil {
				return err
			}
			return v.showClaimed(done, v.Or("stay.did_"+name, "did.save"))
		}, s.stayPage)
	}
	action("describe", s.describeStay)
	action("move", s.moveStay)
	action("swap", s.swapStay)
	action("change-room", s.changeRoom)
	action("undo-change-room", s.undoRoomChange)
	action("cancel-group", s.cancelGroup)
	action("drop", s.dropHold)
	action("total", s.agreeGuestsTotal)
	action("group-total", s.agreeGroupsTotal)
	action("list-price", s.useListPrice)
	action("rule", s.ruleStay)
	action("merge", s.mergeStay)
	action("unblock", func(v *visit, stay master.Stay) (app.Claimed, error) {
		nights := v.nights()
		if err := v.validNights(); err != nil {
			return app.Claimed{}, err
		}
		return asClaimed(s.app.Unblock(v.ctx, v.who, stay.ID, nights))
	})
	action("unmerge", func(v *visit, stay master.Stay) (app.Claimed, error) {
		return asClaimed(s.app.Unmerge(v.ctx, v.who, stay.ID))
	})
	action("paid-to-app", s.changePaidToApp)
	action("cancel", s.cancelStay)
	action("pay", s.payStay)
	action("refund", s.refundStay)
	action("payout", s.changePayout)
	action("fee", s.changeFee)
	action("extend", func(v *visit, stay master.Stay) (app.Claimed, error) {
		return asClaimed(s.app.ExtendHold(v.ctx, v.who, stay.ID))
	})
	action("hold-until", s.holdUntil)
	action("release", func(v *visit, stay master.Stay) (app.Claimed, error) {
		return asClaimed(s.app.ReleaseHold(v.ctx, v.who, stay.ID))
	})
	action("confirm", func(v *visit, stay master.Stay) (app.Claimed, error) {
		return s.app.Confirm(v.ctx, v.who, stay.ID, master.Confirmation{})
	})
}

func (s *server) moveStay(v *visit, stay master.Stay) (app.Claimed, error) {
	room, dates, required := idField[master.Room](v, "room"), v.stayDates(), []string{"room"}
	if v.typed.Has("check_in") { // The form has no dates where they are not the reader's to change.
		required = append(required, "check_in", "check_out")
	}
	units := v.number("units")
	if v.typed.Has("units") && units < 1 {
		return app.Claimed{}, v.mistake("units", v.T("units.at_least_one"))
	}
	if err := v.valid(required...); err != nil {
		return app.Claimed{}, err
	}
	return s.updateStay(v, stay, func(e *app.StayEdit) {
		e.Waive, e.OverrideAllotment = v.waiver(), v.checked("override_allotment")
		setIfEdited(v, "room", &e.Room, room)
		setIfEdited(v, "units", &e.Units, units)
		setIfEdited(v, "check_in", &e.Dates.From, dates.From)
		setIfEdited(v, "check_out", &e.Dates.To, dates.To)
	})
}

func (s *server) ruleStay(v *visit, stay master.Stay) (app.Claimed, error) {
	nights := v.nights()
	if err := v.valid("verdict"); err != nil {
		return app.Claimed{}, err
	}
	if v.text("last") != "" && nights.Empty() {
		return app.Claimed{}, v.mistake("last", v.T("form.last_night"))
	}
	ruled, err := s.app.AnswerStay(v.ctx, v.who, stay.ID, ground.Answer(v.text("verdict")), nights)
	if ruled.ID.IsZero() {
		ruled = stay
	}
	return asClaimed(ruled, err)
}

func (s *server) mergeStay(v *visit, stay master.Stay) (app.Claimed, error) {
	others := idFields[master.Stay](v, "stays")
	if err := v.valid(); err != nil {
		return app.Claimed{}, err
	}
	as := question.SameGuest{Book: v.checked("book")}
	if as.Book {
		as.Guest = stay.Guest
	}
	return asClaimed(s.app.Merge(v.ctx, v.who, append([]master.StayID{stay.ID}, others...), as))
}

// asClaimed is the result of an action that claims nothing.
func asClaimed(stay master.Stay, err error) (app.Claimed, error) { return app.Claimed{Stay: stay}, err }
