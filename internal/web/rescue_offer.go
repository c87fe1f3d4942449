package web

import (
	"nightbook/internal/account"
	"nightbook/internal/app"
	"nightbook/master"
	"nightbook/reconcile/rescue"
)

type offerView struct {
	app.Offer

	// Badge is the time left on an open offer, and otherwise what became of it.
	Badge  countdown
	Number string // The receiving host's.
}

func (v *visit) offerView(o app.Offer) offerView {
	view := offerView{Offer: o, Badge: countdown{Text: v.T("offer." + string(o.State))}}
	view.Number = dialable(o.Phone, o.Zone)
	switch o.State { //nolint:exhaustive // The rest are plain.
	case rescue.Open:
		view.Badge = v.countdown(o.Deadline)
	case rescue.Accepted:
		view.Badge.Tone = "good"
	}
	return view
}

func (s *server) showOffer(v *visit) error {
	o, err := s.app.Offer(v.ctx, v.who, pathID[rescue.Offer](v, "offer"))
	if err != nil {
		return err
	}
	if o.Host == o.Property || v.who.Role == account.Host && v.who.Account != o.HostAccount { // Nothing of theirs is on loan.
		return v.redirect(casePath(o.Case), "")
	}
	v.Zone = o.Zone
	view := struct {
		offerView

		Guest       master.Guest // Known once they have accepted.
		GuestNumber string
		MayDecline  bool
	}{offerView: v.offerView(o)}
	if view.MayDecline, err = s.app.MayDecline(v.ctx, v.who, o); err != nil {
		return err
	}
	if o.State == rescue.Accepted {
		stay, err := s.app.Stay(v.ctx, v.who, o.Hold)
		if err != nil {
			return err
		}
		view.Guest, view.GuestNumber = stay.Guest, dialable(stay.Guest.Phone, o.Zone)
	}
	return v.render("offer", view)
}

func (s *server) declineOffer(v *visit) error {
	o, err := s.app.DeclineOfferForHost(v.ctx, v.who, pathID[rescue.Offer](v, "offer"))
	if err != nil {
		return err
	}
	return v.redirect("/offers/"+o.ID.String(), "")
}

func (s *server) makeOffer(v *visit, c master.Case) (string, error) {
	p := rescue.Proposal{
		Stay: idField[master.Stay](v, "mover"), Room: master.Room{ID: idField[master.Room](v, "room")},
		Partial: v.checked("clashing_nights_only"), HostAgreed: v.checked("host_agreed"),
	}
	if v.checked("swap.stay") {
		p.Swap = &rescue.Swap{Stay: idField[master.Stay](v, "swap.stay"), To: idField[master.Room](v, "swap.to")}
	}
	if err := v.valid("room"); err != nil {
		return "", err
	}
	o, err := s.app.MakeOffer(v.ctx, v.who, c.ID, p)
	if len(o.Unchecked) > 0 {
		return warningMark + v.T("rescue.did_offer_unchecked", "Sites", v.listSites(o.Unchecked)), err
	}
	return "", err // The offer says that its room is held, for as long as it is.
}

func (s *server) answerForGuest(v *visit, _ master.Case) (string, error) {
	answer, notice := s.app.DeclineOffer, v.T("rescue.did_decline")
	switch {
	case v.checked("accept"):
		answer, notice = s.app.AcceptOffer, ""
	case v.checked("guest_declined"):
		answer = s.app.DeclineOfferForGuest
	case v.checked("host_declined"):
		answer = s.app.DeclineOfferForHost
	}
	_, err := answer(v.ctx, v.who, pathID[rescue.Offer](v, "offer"))
	return notice, err
}
