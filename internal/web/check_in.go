package web

import (
	"context"

	"nightbook/internal/account"
	"nightbook/internal/app"
	"nightbook/internal/frontdesk"
	"nightbook/master"
)

// receptionView is the card on which a guest is checked in and out.
type receptionView struct {
	app.Reception

	Choices  []choice
	Proposal []string
}

// stayDesk is the front desk's part of a stay's page.
type stayDesk struct {
	Reception *receptionView // Nil unless there is something to do or to undo.
	// For a hold: when it lapses, as its form shows that, and whether a fresh term would be longer.
	Until     string
	EndsToday bool
	CanExtend bool
}

func (s *server) checkInRoutes(r routes) {
	r.get("/front-desk/{stay}", s.receptionPage)
	step := func(step frontdesk.Step, act func(*visit, master.StayID) (frontdesk.Guest, error)) {
		r.post("/stays/{stay}/"+string(step), func(v *visit) error {
			guest, err := act(v, pathID[master.Stay](v, "stay"))
			if err != nil {
				return err
			}
			return s.showStepTaken(v, step, guest)
		}, s.receptionPage)
	}
	step(frontdesk.CheckIn, func(v *visit, id master.StayID) (frontdesk.Guest, error) {
		return s.app.CheckIn(v.ctx, v.who, id, v.typed["unit_names"])
	})
	for name, act := range map[frontdesk.Step]func(context.Context, account.Token, master.StayID) (frontdesk.Guest, error){
		frontdesk.UndoCheckIn: s.app.UndoCheckIn, frontdesk.CheckOut: s.app.CheckOut, frontdesk.UndoCheckOut: s.app.UndoCheckOut,
	} {
		step(name, func(v *visit, id master.StayID) (frontdesk.Guest, error) { return act(v.ctx, v.who, id) })
	}
}

// showStepTaken goes back to the list that the step was taken on, or else to the guest's page.
func (s *server) showStepTaken(v *visit, step frontdesk.Step, guest frontdesk.Guest) error {
	notice, page := v.T("presence.did_"+string(step)), stayPath(guest.Stay)
	if v.isStaff() {
		page = "/front-desk/" + guest.Stay.String()
	}
	if step != frontdesk.CheckIn {
		return v.redirect(v.next(page), notice)
	}
	if len(guest.UnitNames) > 0 {
		notice += " " + v.T("presence.given", "Room", guest.RoomName, "Names", v.List(guest.UnitNames))
	}
	now, err := s.app.Reception(v.ctx, v.who, guest.Stay)
	if err != nil {
		return err
	}
	if now.Numbered && len(now.Free) < guest.Units {
		notice = warningMark + notice + " " + v.T("presence.none_free")
	}
	return v.redirect(v.next(page), notice)
}

// receptionPage is a stay's page as staff have it. Everybody else gets the whole.
func (s *server) receptionPage(v *visit) error {
	if !v.isStaff() {
		return s.stayPage(v)
	}
	view, err := s.reception(v, pathID[master.Stay](v, "stay"))
	if err != nil {
		return err
	}
	v.Zone = view.Zone
	return v.render("reception", view)
}

func (s *server) reception(v *visit, id master.StayID) (*receptionView, error) {
	r, err := s.app.Reception(v.ctx, v.who, id)
	if err != nil {
		return nil, err
	}
	view := &receptionView{Reception: r, Proposal: r.Free.Proposal(r.Units)}
	for _, unit := range r.Free {
		label := unit.Name
		if !unit.Clean {
			label = v.T("presence.not_cleaned", "Name", unit.Name)
		}
		view.Choices = append(view.Choices, choice{Value: unit.Name, Label: label})
	}
	return view, nil
}

func (s *server) stayDesk(v *visit, stay master.Stay) (desk stayDesk, err error) {
	if stay.State == master.Held {
		return stayDesk{
			Until: stay.Expires.In(v.Zone).Format(localTimeLayout), EndsToday: v.here.Today(*stay.Expires) == v.Today(),
			CanExtend: s.app.CanExtendHold(stay, v.Now),
		}, nil
	}
	if stay.State == master.Confirmed && (stay.HasArrived() || stay.CheckCanArrive(v.Today()) == nil) {
		desk.Reception, err = s.reception(v, stay.ID)
	}
	return desk, err
}

// deskGuest describes a stay of a list, for the step that its row offers.
func (v *visit) deskGuest(stay master.Stay) (frontdesk.Guest, error) {
	at, err := v.place(stay.Property, stay.Room)
	if err != nil {
		return frontdesk.Guest{}, err
	}
	return frontdesk.GuestOf(stay, at.Room.Name, at.Property.Zone, v.Now), nil
}

type staffTodayView struct {
	Boards []frontdesk.Board[frontdesk.Guest]
	More   string
}

func (s *server) staffToday(v *visit) error {
	boards, err := s.app.FrontDesk(v.ctx, v.who, master.PropertyID{}, frontdesk.Week, listPage[master.Property](v))
	if err != nil {
		return err
	}
	var view staffTodayView
	view.Boards, view.More = paged(v, boards, func(b frontdesk.Board[frontdesk.Guest]) master.PropertyID { return b.Property })
	if len(boards) > 0 {
		v.Zone = boards[0].Zone
	}
	return v.render("staff_today", view)
}
