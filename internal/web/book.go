package web

import (
	"cmp"
	"net/http"
	"slices"

	"nightbook/internal/app"
	"nightbook/master"
	"nightbook/master/night"
	"nightbook/master/refusal"
	"nightbook/master/terms"
)

// claimView is the form that books or blocks nights.
type claimView struct {
	Property master.Property
	Rooms    []choice
	Room     master.RoomID
	Dates    night.Range
	Several  bool // Some room has several units.
	Guest    master.Guest
	Quote    *terms.Quote
	Waivers  waivers
	// SameGuest is the sites' entries in the way, which may be this very guest.
	SameGuest []choice
	// With is the booking whose party the room is for, if any.
	With master.StayID
}

// Last returns the last night.
func (c claimView) Last() night.Night { return c.Dates.To.Add(-1) }

// waivers are the rules that a form offers to set aside, because they have refused it.
type waivers struct{ Restrictions, Allotment bool }

func (v *visit) waivers() waivers {
	refused := cmp.Or(v.refusal, &refusal.Error{})
	restricted := refused.Code == refusal.MinimumStay || refused.Code == refusal.Restricted || refused.Preparation
	return waivers{restricted || v.checked("ignore_restrictions"), refused.Allotted || v.checked("override_allotment")}
}

// waiver is what the form's sender has set aside.
func (v *visit) waiver() terms.Waiver {
	if v.checked("ignore_restrictions") {
		return terms.WaiveAll
	}
	return terms.WaiveNothing
}

func (s *server) bookRoutes(r routes) {
	r.get("/properties/{property}/book", s.bookingForm)
	r.post("/properties/{property}/book", s.book, s.bookingForm)
	r.get("/properties/{property}/block", s.blockForm)
	r.post("/properties/{property}/block", s.block, s.blockForm)
}

// walkInDates is the night in progress until dawn, and then the next.
func (v *visit) walkInDates() night.Range {
	return night.Span(night.At(v.Now.Add(-master.Dawn), v.Zone), 1)
}

// claimForm starts a form on the dates that were picked, or else on tonight.
func (s *server) claimForm(v *visit, picked night.Range) (claimView, error) {
	p, err := v.property()
	if err != nil {
		return claimView{}, err
	}
	rooms, err := v.rooms(p.ID)
	if err != nil {
		return claimView{}, err
	}
	if len(rooms) == 0 {
		return claimView{}, detourError(propertyPath(p.ID) + "/rooms")
	}
	view := claimView{Property: p, Rooms: roomChoices(rooms), Dates: picked, Waivers: v.waivers()}
	asked, _ := parseID[master.Room](v.text("room"))
	view.Room = rooms[max(0, slices.IndexFunc(rooms, func(r master.Room) bool { return r.ID == asked }))].ID
	view.Several = slices.ContainsFunc(rooms, func(r master.Room) bool { return r.Units > 1 })
	if picked.From == 0 || picked.Empty() {
		view.Dates = v.walkInDates()
	}
	return view, nil
}

func (v *visit) stayDates() night.Range {
	return night.Range{From: v.night("check_in"), To: v.night("check_out")}
}

func (v *visit) units() int { return *cmp.Or(ifTyped(v, "units", v.number("units")), new(1)) }

func (s *server) bookingForm(v *visit) error {
	view, err := s.claimForm(v, v.stayDates())
	if err != nil {
		return err
	}
	view.With, _ = parseID[master.Stay](v.text("with"))
	if v.r.Method == http.MethodGet {
		view.Guest.Party = v.number("guest.party")
	}
	if view.Quote, err = s.bookingQuote(v, view); err != nil {
		return err
	}
	if v.refusal == nil || !view.With.IsZero() {
		return v.render("book", view)
	}
	for _, id := range v.refusal.Stays {
		stay, err := s.app.Stay(v.ctx, v.who, master.StayID(id))
		if err != nil {
			return err
		}
		view.SameGuest = append(view.SameGuest, choice{Value: id.String(), Label: v.look(stay).What, Hint: v.Stay(stay.Dates)})
	}
	return v.render("book", view)
}

func (s *server) book(v *visit) error {
	if _, err := v.property(); err != nil {
		return err
	}
	c := master.Claim{
		Room: idField[master.Room](v, "room"), Dates: v.stayDates(), Units: v.units(), StayDetails: v.stayDetails(),
		Waive: v.waiver(), OverrideAllotment: v.checked("override_allotment"),
	}
	c.Pricing = v.pricing()
	sameGuest, advance := idFields[master.Stay](v, "same_guest"), v.payment()
	c.Until = ifTyped(v, "until", v.localTime("until"))
	if err := v.valid("room", "check_in", "check_out"); err != nil {
		return err
	}
	if v.checked("show_total") {
		return errForm
	}
	if v.checked("hold") || c.Until != nil {
		hold, err := s.app.Hold(v.ctx, v.who, c)
		if err != nil {
			return v.showChangedTotal(err)
		}
		if err := s.takeAdvance(v, hold.ID, advance); err != nil {
			return err
		}
		return v.showClaimed(hold, v.T("book.held"))
	}
	booking, err := s.bookOrAdd(v, c, sameGuest)
	if err != nil {
		return v.showChangedTotal(err)
	}
	if err := s.takeAdvance(v, booking.ID, advance); err != nil {
		return err
	}
	return v.showClaimed(booking, v.T("book.done"))
}

// showClaimed leads to a stay's page, and names the sites that may have sold its nights unseen.
func (v *visit) showClaimed(stay app.Claimed, notice string) error {
	if sites := stay.Unchecked.Unread; len(sites) > 0 {
		notice += " " + v.T("book.unchecked", "Sites", v.listSites(sites))
	}
	if sites := stay.Unchecked.TooFar; len(sites) > 0 {
		notice += " " + v.T("unchecked.too_far", "Sites", v.listSites(sites))
	}
	if len(stay.Waived) > 0 {
		notice += " " + v.waivedNotice(stay.Waived)
	}
	if len(stay.Unchecked.Sites()) > 0 || len(stay.Waived) > 0 {
		notice = warningMark + notice
	}
	return v.redirect(stayPath(stay.ID), notice)
}
