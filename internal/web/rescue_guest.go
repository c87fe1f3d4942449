package web

import (
	"net/http"
	"net/url"

	"nightbook/internal/app"
	"nightbook/internal/locale"
	"nightbook/master"
	"nightbook/master/night"
	"nightbook/master/refusal"
	"nightbook/reconcile/rescue"
)

// guestLanguageField, in a guest's link, opens the page in the language of the message that held it.
const guestLanguageField = "lang"

type guestView struct {
	Language   locale.Language
	Home       master.Property
	HomeNumber string
	ToCome     night.Set // The nights of their own stay that have not passed.
	HostPays   bool
	Offers     []offerView
	// Mood ends the keys of the heading: open, accepted, declined, lapsed, kept_room, gone or expired.
	Mood string
}

// Kept returns the nights that the guest would still spend where they had booked.
func (g guestView) Kept(offered night.Range) night.Set { return g.ToCome.Minus(night.SetOf(offered)) }

func (v *visit) useGuestLanguage() {
	v.Language = locale.Choose(v.r.Header.Get("Accept-Language"), v.cookie(languageCookie), v.text(guestLanguageField))
}

func (s *server) showGuestOffers(v *visit) error {
	v.useGuestLanguage()
	g, err := s.app.GuestView(v.ctx, v.r.PathValue("token"))
	if refusal.CodeOf(err) == refusal.NotFound {
		v.problems = nil
		return v.renderAs(http.StatusNotFound, "guest", guestView{Mood: "expired"})
	}
	if err != nil {
		return err
	}
	v.Zone = g.Home.Zone
	view := guestView{Language: v.Language, Home: g.Home, HomeNumber: dialable(g.Home.Phone, v.Zone), HostPays: g.HostPays, Mood: "gone"}
	view.ToCome = night.SetOf(g.Booked).From(v.Today())
	switch last := g.Offers[len(g.Offers)-1]; {
	case last.State == rescue.Open, last.State == rescue.Accepted:
		view.Mood = string(last.State)
		for _, o := range g.Offers {
			view.Offers = append(view.Offers, v.offerView(app.Offer{Offer: o}))
		}
	case g.KeepsRoom:
		view.Mood = "kept_room"
	case last.State == rescue.Declined && last.DecidedBy == rescue.Guest:
		view.Mood = "declined"
	case last.State == rescue.Lapsed && !last.Deadline.After(v.Now):
		view.Mood = "lapsed"
	}
	return v.render("guest", view)
}

func (s *server) answerAsGuest(v *visit) error {
	v.useGuestLanguage()
	token, accept := v.r.PathValue("token"), v.text("answer") == "accept"
	offer := idField[rescue.Offer](v, "offer")
	if err := v.valid("offer", "answer"); err != nil {
		return err
	}
	_, err := s.app.GuestAnswers(v.ctx, token, offer, accept)
	if refusal.CodeOf(err) != "" { // Refusals are worded for those who work the case.
		return v.mistake("", v.T("guest.refused"))
	}
	if err != nil {
		return err
	}
	return v.redirect(app.GuestPath+url.PathEscape(token)+"?"+guestLanguageField+"="+string(v.Language), "")
}
