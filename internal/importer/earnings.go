package importer

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"nightbook/master/night"
)

// lineType is what a line is, in a file that lists movements of money and not reservations.
type lineType string

const (
	stayLine       lineType = "stay"       // A stay, or one instalment of it.
	adjustmentLine lineType = "adjustment" // It changes the amounts of the stay with its code.
	uncountedLine  lineType = "uncounted"  // Money won or lost that is not the stay's price, such as a claim. The host is told.
	otherLine      lineType = "other"      // A tax, or a transfer to the bank.
)

var allLineTypes = []lineType{stayLine, adjustmentLine, uncountedLine, otherLine}

// readEarnings makes one reservation of the lines that share a code, in whichever of a layout's files they are.
func (p *Plan) readEarnings(sheets []*sheet) {
	var codes []string
	lines := map[string][]*row{}
	for _, s := range sheets {
		for r := range s.all() {
			code := strings.ToUpper(r.value("reference"))
			if code == "" {
				p.readLinesOfCode([]*row{r})
				continue
			}
			if lines[code] == nil {
				codes = append(codes, code)
			}
			lines[code] = append(lines[code], r)
		}
	}
	for _, code := range codes {
		p.readLinesOfCode(p.withoutRepeats(lines[code]))
	}
}

// withoutRepeats passes over the lines that are there twice, as when two downloads overlap.
func (p *Plan) withoutRepeats(lines []*row) (distinct []*row) {
	seen := map[string]bool{}
	for _, r := range lines {
		apart := r.apart()
		said := fmt.Sprintln(plainWords(r.value("type")), apart.date("other_date"), apart.date("check_in"), apart.date("check_out"),
			r.amount("total").bare(), r.amount("payout").bare(), strings.Contains(r.value("payout"), "-"))
		if seen[said] {
			p.Report.passOver(r.Place, IsPartOfStay)
			continue
		}
		seen[said], distinct = true, append(distinct, r)
	}
	return distinct
}

func (p *Plan) readLinesOfCode(lines []*row) {
	types := lines[0].sheet.layout.types
	hasStay := slices.ContainsFunc(lines, func(r *row) bool { return types.meaning(r.value("type")) == stayLine })
	var parts []*reservation
	var adjustments []*row
	whole := true
	for _, r := range lines {
		switch p.lineType(r, hasStay) {
		case stayLine:
			if part := p.readReservation(r, coming); r.valid(&p.Report) {
				parts = append(parts, part)
			} else {
				whole = false
			}
		case adjustmentLine:
			adjustments = append(adjustments, r)
		case uncountedLine:
			p.leaveUncounted(r, "download.note.line_uncounted")
		default:
			p.Report.passOver(r.Place, IsNoStay)
		}
	}
	if len(parts) == 0 {
		for _, r := range adjustments {
			p.leaveUncounted(r, "download.note.adjustment_alone")
		}
		return
	}
	p.reservations = append(p.reservations, p.joinParts(parts, adjustments, whole))
	for _, r := range adjustments {
		p.Report.passOver(r.Place, IsPartOfStay)
	}
}

// leaveUncounted passes over a line whose money is in no stay's amounts, and says so.
func (p *Plan) leaveUncounted(r *row, why string) {
	p.Report.Note(r.Place, "type", why, "Cell", r.value("type"), "Amount", r.value("payout"))
	p.Report.passOver(r.Place, IsUncounted)
}

// lineType asks about a type that has no meaning, if the line could be the only word of a coming guest.
func (p *Plan) lineType(r *row, codeHasStay bool) lineType {
	said := r.value("type")
	if known := r.sheet.layout.types.meaning(said); known != "" {
		return known
	}
	if codeHasStay {
		p.Report.Note(r.Place, "type", "import.note.line_not_counted", "Cell", said)
		return otherLine
	}
	apart := r.apart()
	arrival := apart.date("check_in")
	end := max(apart.date("check_out"), arrival.Add(apart.positive("nights")))
	if r.value("reference") == "" || arrival == 0 || p.isPast(Booking{Place: r.Place, Dates: night.Range{From: arrival, To: end}}) {
		return otherLine
	}
	answer := p.answeredStatus(said)
	if answer == "" {
		p.ask(r.Place, statusQuestion(said))
	}
	if answer == cancelled {
		return otherLine
	}
	return stayLine
}

// joinParts returns the one stay that several lines stand for. Where they disagree, the latest is right.
// It has no amounts unless the lines are whole, and hold every instalment.
func (p *Plan) joinParts(parts []*reservation, adjustments []*row, whole bool) *reservation {
	slices.SortStableFunc(parts, func(a, b *reservation) int { return cmp.Compare(a.paidOn(), b.paidOn()) })
	res, dates, rows := parts[len(parts)-1], parts[0].Dates, adjustments
	paidOn := map[night.Night]bool{}
	for _, part := range parts {
		switch {
		case part.Dates.From == dates.To: // Each instalment has its own nights.
			dates.To = part.Dates.To
		case part.Dates != dates:
			dates = part.Dates
			p.Report.Note(part.Place, "check_in", "import.note.lines_differ")
		}
		if part != res {
			p.Report.passOver(part.Place, IsPartOfStay)
		}
		rows, paidOn[part.paidOn()] = append(rows, part.moneyRows...), true
	}
	if last := res.paidOn(); last != 0 {
		res.details[paidOnDetail] = cell{Place: res.Place, field: "other_date", text: last.String()}
	}
	res.Dates, res.moneyRows = dates, rows
	if !whole || res.sheet.layout.monthlyInstalments && len(paidOn) < instalments(dates) {
		res.moneyRows = nil
		if !p.isPast(res.Booking) {
			p.Report.Note(res.Place, "", "import.note.instalments")
		}
	}
	return res
}

// paidOn returns the date of a line of earnings, or zero.
func (res *reservation) paidOn() night.Night {
	return res.moneyRows[0].apart().date("other_date")
}

// instalments returns the most that a stay can be paid in, whether a month is the calendar's or 30 nights.
func instalments(dates night.Range) int {
	n := (dates.Len() + 29) / 30
	if dates.From.Start(time.UTC).AddDate(0, n, 0).Before(dates.To.Start(time.UTC)) {
		return n + 1
	}
	return n
}
