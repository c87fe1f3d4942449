package web

import (
	"net/url"
	"regexp"
	"strings"
	"time"
	"unicode"

	"nightbook/internal/app"
	"nightbook/internal/locale"
	"nightbook/reconcile/rescue"
)

const indiaCode = "+91"

// firstNumber finds a phone number in text that may hold several, or words too.
var firstNumber = regexp.MustCompile(`\+?\d{7,15}`)

// dialable returns a typed phone number as digits, after a plus if its country
// is known. In India a bare number is taken to be Indian.
// It returns "" if there is no number in the text.
func dialable(phone string, zone *time.Location) string {
	number := firstNumber.FindString(strings.NewReplacer("(0)", "", "-", "", "(", "", ")", "", ".", "").Replace(locale.Digits(phone)))
	if abroad, ok := strings.CutPrefix(number, "00"); ok {
		return "+" + abroad
	}
	if name := zone.String(); name != "Asia/Kolkata" && name != "Asia/Calcutta" || strings.HasPrefix(number, "+") {
		return number
	}
	switch national := strings.TrimPrefix(number, "0"); {
	case len(national) == 10:
		return indiaCode + national
	case len(number) == 12 && strings.HasPrefix("+"+number, indiaCode):
		return "+" + number
	}
	return number
}

// whatsApp returns a link that opens a chat with the message typed. Without the
// number's country, WhatsApp asks whom to send it to.
func whatsApp(number, message string) string {
	to, known := strings.CutPrefix(number, "+")
	if !known {
		to = ""
	}
	return "https://wa.me/" + to + "?text=" + strings.ReplaceAll(url.QueryEscape(message), "+", "%20")
}

// guestContact is the ways to reach a guest.
type guestContact struct {
	Number string
	// Chat has the message in the language that they most likely read, and OtherChat in the other.
	Chat, OtherChat         string
	Language, OtherLanguage locale.Language
	Message                 string
}

// contactGuest words a message about the offer, or if that is nil, one that asks the guest to talk.
func (v *visit) contactGuest(p rescue.Party, o *app.Offer) guestContact {
	c := guestContact{Number: dialable(p.Guest.Phone, v.Zone), Language: locale.English, OtherLanguage: locale.Hindi}
	if strings.HasPrefix(c.Number, indiaCode) || strings.ContainsFunc(p.Guest.Name, func(r rune) bool { return unicode.Is(unicode.Devanagari, r) }) {
		c.Language, c.OtherLanguage = c.OtherLanguage, c.Language
	}
	c.Message = v.guestMessage(c.Language, p, o)
	c.Chat, c.OtherChat = whatsApp(c.Number, c.Message), whatsApp(c.Number, v.guestMessage(c.OtherLanguage, p, o))
	return c
}

func (v *visit) guestMessage(language locale.Language, p rescue.Party, o *app.Offer) string {
	to := v.Printer
	to.Language = language
	hello := to.T("message.hello")
	if p.Guest.Name != "" {
		hello = to.T("message.hello_name", "Name", p.Guest.Name)
	}
	if o == nil {
		return hello + " " + to.T("message.talk", "Home", v.here.Name, "Dates", to.Stay(p.Dates))
	}
	return hello + " " + to.T("message."+string(o.State), "Home", v.here.Name, "Place", o.Place(), "Dates", to.Stay(o.Dates),
		"Time", to.Time(o.Deadline)) + "\n" + o.GuestURL + "?" + guestLanguageField + "=" + string(language)
}
