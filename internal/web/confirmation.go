package web

import (
	"slices"
	"strconv"
	"strings"

	"nightbook/internal/locale"
	"nightbook/master"
	"nightbook/master/night"
	"nightbook/master/phone"
	"nightbook/master/refusal"
	"nightbook/master/terms"
)

type confirmationView struct {
	Stay       master.StayID
	Language   locale.Language
	Text       string
	Rows       int
	To         phone.Number
	Chat, Mail string
}

func (s *server) confirmationPage(v *visit) error {
	stay, err := v.stay()
	if err != nil {
		return err
	}
	if stay.State != master.Confirmed || stay.Kind == master.Block {
		return refusal.New(refusal.Conflict, "confirmation.not_booked")
	}
	balance, err := s.app.Balance(v.ctx, v.who, stay.ID)
	if err != nil {
		return err
	}
	var stays []master.Stay
	guest := stay.Guest
	for _, c := range balance.Charges() {
		c.Stay.Dates = c.Stay.StayedDates()
		if c.Stay.State == master.Confirmed && !c.Fee && !night.SetOf(c.Stay.Dates).Minus(c.Stay.Refunded).Empty() {
			stays, guest = append(stays, c.Stay), guest.Or(c.Stay.Guest)
		}
	}
	if len(stays) == 0 {
		return refusal.New(refusal.Conflict, "confirmation.not_booked")
	}
	to := v.Printer
	to.Language = locale.Choose("", v.text("in"), string(v.Language))
	lines, err := v.confirmationLines(to, guest, stays, balance)
	if err != nil {
		return err
	}
	text := strings.ReplaceAll(strings.Join(lines, "\n"), "\u00a0", " ")
	number := phone.First(guest.Phone, phone.CountryAt(v.Zone.String()))
	return v.render("confirmation", confirmationView{
		Stay: stay.ID, Language: to.Language, Text: text, Rows: len(lines) + 3, To: number,
		Chat: whatsApp(number.Dial, text), Mail: mailTo(guest.Email, to.T("confirmation.subject", "Home", v.here.Name), text),
	})
}

// confirmationLines words the booking of a guest's stays, which are several for a group.
func (v *visit) confirmationLines(to locale.Printer, guest master.Guest, stays []master.Stay, b master.Balance) ([]string, error) {
	hello := to.T("message.hello")
	if guest.Name != "" {
		hello = to.T("message.hello_name", "Name", guest.Name)
	}
	lines := []string{hello + " " + to.T("confirmation.confirmed", "Home", v.here.Name), ""}
	fact := func(key, value string) { lines = append(lines, to.T(key)+": "+value) }

	dates, party := stays[0].Dates, 0
	for _, s := range stays {
		dates.From, dates.To = min(dates.From, s.Dates.From), max(dates.To, s.Dates.To)
		if _, continues := s.Previous(stays); !continues {
			party += s.Guest.Party
		}
	}
	for _, s := range stays {
		for _, leg := range s.NumberedLegs() {
			if leg.Dates.Empty() {
				continue
			}
			room, err := v.roomName(leg.Room)
			if err != nil {
				return nil, err
			}
			if s.Units > 1 {
				room += " ×" + strconv.Itoa(s.Units)
			}
			if leg.Dates != dates {
				room += " (" + to.Stay(leg.Dates) + ")"
			}
			fact("stay.room", room)
		}
		if !s.Rehoused().Empty() {
			lines = append(lines, to.T("confirmation.elsewhere", "Nights", to.Nights(s.Rehoused())))
		}
		if !s.Refunded.Empty() {
			lines = append(lines, to.T("bill.not_charged", "Nights", to.Nights(s.Refunded)))
		}
	}
	fact("stay.check_in", to.Weekday(dates.From.Weekday())+" "+to.DayWithYear(dates.From))
	fact("stay.check_out", to.Weekday(dates.To.Weekday())+" "+to.DayWithYear(dates.To)+" ("+to.T("count.nights", "Count", dates.Len())+")")
	if party > 0 {
		fact("stay.party", strconv.Itoa(party))
	}
	lines = append(lines, moneyLines(to, b, v.here.Currency)...)
	lines = append(lines, cancellationLines(to, stays, b.Stays, v.here.Currency)...)
	if v.here.Phone != "" {
		lines = append(lines, "", to.T("confirmation.call", "Phone", v.here.Phone))
	}
	return lines, nil
}

// moneyLines leaves out what is not known.
func moneyLines(to locale.Printer, b master.Balance, currency string) []string {
	line := func(key string, amount terms.Money) string { return to.T(key) + ": " + to.Money(amount, currency) }
	switch owed := b.Owed(); {
	case owed == nil && b.Paid() == 0:
		return nil
	case b.Unrecorded && owed != nil:
		return []string{"", line("stay.total", *b.Due)}
	case owed == nil:
		return []string{"", line("bill.paid", b.Paid())}
	case *owed < 0:
		return []string{"", line("stay.total", *b.Due), line("bill.paid", b.Paid()), line("bill.to_refund", b.ToRefund())}
	default:
		return []string{"", line("stay.total", *b.Due), line("bill.paid", b.Paid()), line("bill.balance", *owed)}
	}
}

// cancellationLines gives the terms once for all the rooms that have the same terms and arrival.
// A guest who changes room has those of their first room, on their whole total. One who has left early has none.
func cancellationLines(to locale.Printer, stays, all []master.Stay, currency string) (lines []string) {
	var firsts []master.Stay
	for _, s := range stays {
		if _, continues := s.Previous(stays); !continues && !slices.ContainsFunc(s.InAllRooms(all), master.Stay.EndedEarly) {
			firsts = append(firsts, s)
		}
	}
	for i, s := range firsts {
		alike := func(other master.Stay) bool {
			return other.Dates.From == s.Dates.From && slices.Equal(other.CancellationTerms, s.CancellationTerms)
		}
		if len(s.CancellationTerms) == 0 || slices.IndexFunc(firsts, alike) < i {
			continue
		}
		var total terms.Money
		lines = append(lines, "")
		for _, other := range firsts {
			if alike(other) {
				total += master.TotalOfStays(other.InAllRooms(stays))
			}
		}
		if slices.ContainsFunc(firsts, func(other master.Stay) bool { return other.Dates.From != s.Dates.From }) {
			lines = append(lines, to.Stay(s.WholeDates(stays))+":")
		}
		lines = append(lines, to.CancellationTerms(s.CancellationTerms, s.Dates.From, total, currency)...)
	}
	return lines
}

// mailTo returns a link that opens a mail with the message typed. An address can add no header to it.
func mailTo(address, subject, message string) string {
	return "mailto:" + strings.ReplaceAll(percentEncode(address), "%40", "@") +
		"?subject=" + percentEncode(subject) + "&body=" + percentEncode(strings.ReplaceAll(message, "\n", "\r\n"))
}
