package importer

import (
	"cmp"
	"slices"
	"strconv"
	"time"

	"nightbook/master/night"
	"nightbook/master/refusal"
)

// longStay is the fewest nights that a stay has once one of its dates is read in the wrong order.
const longStay = 28

// settleDateOrder finds the order of a file's dates: by the person's word, or by the dates
// themselves. Otherwise it asks, and meanwhile reads the file in the likelier order.
func (p *Plan) settleDateOrder(s *sheet) {
	s.converted = s.looksConverted()
	given := DateOrder(NameKey(p.Answers[AnswerKey(AsksDates, s.name)]))
	if orderLayouts[given] != nil {
		s.order = given
		return
	}
	if s.order = p.Dates; s.order != "" && s.layout == nil {
		return
	}
	shown, open, field := s.surveyDates()
	switch {
	case len(shown) == 1:
		s.order = shown[0]
		if s.layout == nil {
			p.Report.Note(Place{sheet: s}, "", "import.note."+string(s.order))
		}
	case open != nil && s.order == "":
		q := Question{Kind: AsksDates, Subject: s.name, Cell: open.value(field)}
		for _, order := range s.likelyOrders() {
			date, _ := open.dateIn(field, order)
			q.Choices = append(q.Choices, Choice{Value: string(order), Dates: night.Span(date, 1)})
		}
		s.order, s.datesOpen = s.likelyOrders()[0], true
		p.ask(open.Place, q)
	}
}

func (s *sheet) likelyOrders() []DateOrder {
	if s.layout != nil && s.layout.usualDates == MonthFirst {
		return []DateOrder{MonthFirst, DayFirst}
	}
	return []DateOrder{DayFirst, MonthFirst}
}

// dateIn reads a cell in one order, and notes no fault.
func (r *row) dateIn(field string, order DateOrder) (night.Night, bool) {
	date, err := cell{text: r.value(field)}.dateIn(order)
	return date, err == nil
}

// surveyDates returns the orders that some row can only be read in, and the first cell that can be read in both.
func (s *sheet) surveyDates() (shown []DateOrder, open *row, openField string) {
	weigh := func(fits func(DateOrder) bool) {
		for order, other := range map[DateOrder]DateOrder{DayFirst: MonthFirst, MonthFirst: DayFirst} {
			if !slices.Contains(shown, order) && fits(order) && !fits(other) {
				shown = append(shown, order)
			}
		}
	}
	for r := range s.all() {
		for _, field := range []string{"check_in", "check_out", "from", "to", "other_date"} {
			if !twoWays.MatchString(dateWords(r.value(field))) {
				continue
			}
			byDay, dayFits := r.dateIn(field, DayFirst)
			byMonth, monthFits := r.dateIn(field, MonthFirst)
			weigh(func(order DateOrder) bool { return order == DayFirst && dayFits || order == MonthFirst && monthFits })
			if !dayFits || !monthFits || byDay == byMonth || field == "other_date" {
				continue
			}
			weigh(r.isStayIn)
			if open == nil {
				open, openField = r, field
			}
		}
	}
	return shown, open, openField
}

// isStayIn reports whether the row's dates, read in an order, make its number of nights. Without that
// number, a site's dates need only follow each other, and a host's show nothing, since she may have slipped.
func (r *row) isStayIn(order DateOrder) bool {
	from, hasFrom := r.dateIn("check_in", order)
	to, hasTo := r.dateIn("check_out", order)
	if !hasFrom || !hasTo {
		return false
	}
	if nights, err := (cell{text: r.value("nights")}).count(); err == nil {
		return to.Sub(from) == nights
	}
	return r.sheet.layout != nil && from < to
}

// conversion is what a spreadsheet set to the other order may have done to a file: it turns 03/04/2027
// into a date of its own with day and month changed over, and leaves 13/04/2027 as text.
type conversion int

const (
	notConverted    conversion = iota
	mayBeConverted             // No date has a day after the 12th.
	partlyConverted            // Those that have are text, and no other is.
)

func (s *sheet) looksConverted() conversion {
	if s.exported {
		return notConverted
	}
	found := mayBeConverted
	for r := range s.all() {
		for _, field := range []string{"check_in", "check_out"} {
			date, read := r.dateIn(field, DayFirst)
			if !read {
				date, read = r.dateIn(field, MonthFirst)
			}
			_, _, day := date.Date()
			switch asText := read && twoWays.MatchString(dateWords(r.value(field))); {
			case read && asText != (day > 12):
				return notConverted
			case asText:
				found = partlyConverted
			}
		}
	}
	return found
}

// readings returns a cell's date, and then what it would be with day and month changed over, if that could be meant.
func (r *row) readings(field string, date night.Night) []night.Night {
	words := dateWords(r.value(field))
	year, month, day := date.Date()
	slipped := twoWays.MatchString(words) || r.sheet.converted != notConverted && allDigits.MatchString(words)
	if !slipped || day > 12 || day == int(month) {
		return []night.Night{date}
	}
	return []night.Night{date, night.Date(year, time.Month(day), int(month))}
}

// otherReadings returns the other stays that a row's dates could mean, and that fit.
func (r *row) otherReadings(dates night.Range, fits func(night.Range) bool) (others []night.Range) {
	for _, from := range r.readings("check_in", dates.From) {
		for _, to := range r.readings("check_out", dates.To) {
			if other := (night.Range{From: from, To: to}); other != dates && !other.Empty() && fits(other) {
				others = append(others, other)
			}
		}
	}
	return others
}

// stay reads the dates, from the check-out or the number of nights. Given both, they must agree.
// It also returns what else they may well mean, if nothing in the row says.
func (p *Plan) stay(r *row) (dates night.Range, others []night.Range) {
	dates, nights := night.Range{From: r.date("check_in"), To: r.date("check_out")}, r.positive("nights")
	if r.value("check_out") == "" && nights > 0 {
		if from := r.readings("check_in", dates.From); r.sheet.converted == partlyConverted && len(from) > 1 {
			others = append(others, night.Span(from[1], nights))
		}
		return night.Span(dates.From, nights), others
	}
	if r.sheet.layout == nil && len(r.faults) == 0 {
		dates = p.overNewYear(r, dates)
	}
	switch r.require("check_out"); {
	case len(r.faults) > 0:
	case nights > 0 && nights != dates.Len():
		return p.stayOfNights(r, dates, nights), nil
	case dates.Empty():
		r.fault(refusal.BadField("check_out", "stay.check_out_not_after"))
	case nights == 0 && dates.Len() >= longStay && (r.sheet.layout == nil || r.sheet.converted == partlyConverted):
		others = r.otherReadings(dates, func(other night.Range) bool { return other.Len() < longStay })
	}
	return dates, others
}

// stayOfNights is for dates that do not make the row's number of nights.
func (p *Plan) stayOfNights(r *row, dates night.Range, nights int) night.Range {
	fitting := r.otherReadings(dates, func(other night.Range) bool { return other.Len() == nights })
	switch {
	case len(fitting) == 1:
		p.Report.noteRefusal(r.Place, refusal.BadField("check_in", "sheet.read_by_nights", "Dates", fitting[0]))
		return fitting[0]
	case dates.Empty():
		r.fault(refusal.BadField("check_out", "stay.check_out_not_after"))
	case r.sheet.layout != nil && r.sheet.layout.monthlyInstalments && nights < dates.Len() && dates.Len() >= longStay: // It counts its own.
	default:
		r.fault(refusal.BadField("nights", "sheet.nights_disagree", "Given", nights, "Counted", dates.Len()))
	}
	return dates
}

// chooseDates returns the reading of a row's dates that the person has chosen, and asks if she has not.
func (p *Plan) chooseDates(r *row, dates night.Range, others []night.Range) night.Range {
	all := append(others, dates) //nolint:gocritic // The others are the likelier.
	if len(others) == 0 || r.sheet.datesOpen || len(r.faults) > 0 || !slices.ContainsFunc(all, func(one night.Range) bool { return one.To > p.earliestNight }) {
		return dates
	}
	q := Question{Kind: AsksStay, Subject: r.sheet.name + ":" + strconv.Itoa(r.Row), Cell: cmp.Or(r.value("guest.name"), r.value("room"))}
	for _, one := range all {
		q.Choices = append(q.Choices, Choice{Value: one.From.String() + "/" + one.To.String(), Dates: one})
	}
	if chosen, ok := p.answer(q); ok {
		return chosen.Dates
	}
	p.ask(r.Place, q)
	return slices.MaxFunc(all, func(a, b night.Range) int { return a.To.Sub(b.To) }) // So that its other questions are asked too.
}

// isPast reports whether a stay is certainly over, wherever its property is.
func (p *Plan) isPast(b Booking) bool { return !b.sheet.datesOpen && b.Dates.To <= p.earliestNight }
