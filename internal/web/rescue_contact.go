package web

import (
	"net/url"
	"slices"
	"strings"
	"time"
	"unicode"

	"nightbook/internal/app"
	"nightbook/internal/locale"
	"nightbook/master/phone"
	"nightbook/reconcile/rescue"
)

// numbers returns the phone numbers in a text that was typed in that zone.
func numbers(typed string, zone *time.Location) []phone.Number {
	return phone.Find(typed, phone.CountryAt(zone.String()))
}

// dialable returns what to dial for the first number in a text, or "" if it has none.
func dialable(typed string, zone *time.Location) string {
	return phone.First(typed, phone.CountryAt(zone.String())).Dial
}

// whatsApp returns a link that opens a chat with the message typed. Without the
// number's country, WhatsApp asks whom to send it to.
func whatsApp(number, message string) string {
	to, known := strings.CutPrefix(number, "+")
	if !known {
		to = ""
	}
	return "https://wa.me/" + to + "?text=" + percentEncode(message)
}

// percentEncode is for the links that other apps open, which take a plus for a plus.
func percentEncode(text string) string { return strings.ReplaceAll(url.QueryEscape(text), "+", "%20") }

// guestContact is the ways to reach a guest.
type guestContact struct {
	Number string
	To     phone.Number
	// Chat has the message in the language that they most likely read, and OtherChat in the other.
	Chat, OtherChat         string
	Language, OtherLanguage locale.Language
	Message                 string
}

// guestWords is what a message to a guest says after its greeting, in the printer's language.
type guestWords func(locale.Printer) string

func (v *visit) contactGuest(p rescue.Party, words guestWords) guestContact {
	to := phone.First(p.Guest.Phone, phone.CountryAt(v.Zone.String()))
	c := guestContact{Number: to.Dial, To: to, Language: locale.English, OtherLanguage: locale.Hindi}
	if to.Country == "IN" || strings.ContainsFunc(p.Guest.Name, func(r rune) bool { return unicode.Is(unicode.Devanagari, r) }) {
		c.Language, c.OtherLanguage = c.OtherLanguage, c.Language
	}
	c.Message = v.guestMessage(c.Language, p, words)
	c.Chat, c.OtherChat = whatsApp(c.Number, c.Message), whatsApp(c.Number, v.guestMessage(c.OtherLanguage, p, words))
	return c
}

func (v *visit) guestMessage(language locale.Language, p rescue.Party, words guestWords) string {
	to := v.Printer
	to.Language = language
	hello := to.T("message.hello")
	if p.Guest.Name != "" {
		hello = to.T("message.hello_name", "Name", p.Guest.Name)
	}
	return hello + " " + words(to)
}

func (v *visit) askToTalk(p rescue.Party) guestWords {
	return func(to locale.Printer) string {
		return to.T("message.talk", "Home", v.here.Name, "Dates", to.Stay(p.Dates))
	}
}

func (v *visit) tellOfOpenOffer(o app.Offer, byHand bool) guestWords {
	return func(to locale.Printer) string {
		return to.T(wordedFor(byHand, "message.open"), "Home", v.here.Name, "Place", o.Place(), "Dates", to.Stay(o.Dates), "Time", to.Time(o.Deadline)) +
			linkLine(to, o.GuestURL)
	}
}

// tellOfLodgings says where the guest of an accepted offer is now to sleep.
func tellOfLodgings(lodgings []rescue.Lodging, link string) guestWords {
	return func(to locale.Printer) string {
		switch {
		case len(lodgings) == 0 || slices.ContainsFunc(lodgings, func(l rescue.Lodging) bool { return l.Unsettled }):
			return to.T("message.unsettled") + linkLine(to, link)
		case len(lodgings) == 1 && !lodgings[0].MovedOn():
			return to.T("message.accepted", "Place", lodgings[0].Place, "Dates", to.Stay(lodgings[0].Dates)) + linkLine(to, link)
		}
		return to.T("message.moved_on", "Places", listLodgings(to, lodgings)) + linkLine(to, link)
	}
}

func listLodgings(to locale.Printer, lodgings []rescue.Lodging) string {
	places := make([]string, len(lodgings))
	for i, l := range lodgings {
		places[i] = l.Place + " (" + to.Stay(l.Dates) + ")"
	}
	return to.List(places)
}

func tellOfOutside(s app.OutsideStay) guestWords {
	return func(to locale.Printer) string {
		return to.T("message.outside", "Place", s.Place, "Dates", to.Stay(s.Nights.Bounds())) + linkLine(to, s.GuestURL)
	}
}

func linkLine(to locale.Printer, link string) string {
	return "\n" + link + "?" + guestLanguageField + "=" + string(to.Language)
}
