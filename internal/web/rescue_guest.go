package web

import (
	"net/http"
	"net/url"
	"slices"
	"time"

	"nightbook/internal/app"
	"nightbook/internal/locale"
	"nightbook/master"
	"nightbook/master/night"
	"nightbook/master/phone"
	"nightbook/master/refusal"
	"nightbook/reconcile/rescue"
)

// guestLanguageField, in a guest's link, opens the page in the language of the message that held it.
const guestLanguageField = "lang"

type guestView struct {
	Language   locale.Language
	Home       master.Property
	HomeNumber string
	Support    phone.Number
	ToCome     night.Set // The nights that are still theirs where they booked.
	HostPays   bool
	Offers     []offerView
	Outside    []rescue.OutsideStay
	Refund     rescue.GuestRefund
	// Mood ends the keys of the heading: open, unsettled, accepted, outside, refunded, declined, lapsed, kept_room, gone or expired.
	// Open and kept_room have other words for a case by hand.
	Mood string
}

// HasChoice reports whether the guest has more than one offer to answer.
func (g guestView) HasChoice() bool {
	return len(slices.DeleteFunc(slices.Clone(g.Offers), func(o offerView) bool { return o.State != rescue.Open })) > 1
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
		return s.showExpiredLink(v)
	}
	if err != nil {
		return err
	}
	v.Zone = g.Home.Zone
	view := guestView{
		Language: v.Language, Home: g.Home, HomeNumber: dialable(g.Home.Phone, v.Zone), Support: phone.First(g.SupportPhone, ""),
		ToCome: g.Here.From(v.Today()), HostPays: g.HostPays, Outside: g.Outside, Refund: g.Refund, Mood: guestMood(g, v.Now),
	}
	for _, o := range g.Offers {
		if o.State == rescue.Open || o.State == rescue.Accepted {
			view.Offers = append(view.Offers, v.offerView(app.Offer{Offer: o}))
		}
	}
	return v.render("guest", view)
}

func (s *server) showExpiredLink(v *visit) error {
	support, err := s.app.SupportPhone(v.ctx)
	if err != nil {
		return err
	}
	v.problems = nil
	return v.renderAs(http.StatusNotFound, "guest", guestView{Mood: "expired", Support: phone.First(support, "")})
}

func guestMood(g rescue.GuestView, now time.Time) string {
	var last rescue.Offer
	if len(g.Offers) > 0 {
		last = g.Offers[len(g.Offers)-1]
	}
	switch {
	case last.State == rescue.Open:
		return wordedFor(g.ByHand, "open")
	case g.Unsettled:
		return "unsettled"
	case last.State == rescue.Accepted:
		return "accepted"
	case len(g.Outside) > 0:
		return "outside"
	case !g.Refund.Nights.Empty():
		return "refunded"
	case g.KeepsRoom:
		return wordedFor(g.ByHand, "kept_room")
	case last.State == rescue.Declined && last.DecidedBy == rescue.Guest:
		return "declined"
	case last.State == rescue.Lapsed && !last.Deadline.After(now):
		return "lapsed"
	}
	return "gone"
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
