package importer

import (
	"time"

	"nightbook/master/night"
	"nightbook/master/refusal"
)

const (
	// longPast is how many days ago a stay must have ended before its year is doubted.
	longPast = 60
	// historyGap is the most days between neighbouring rows of a sheet that keeps its old stays.
	historyGap = 120
)

// settleYear asks about stays that are long past, but would be coming a year on: a spreadsheet gives
// "5 Jan", typed in December, that same year. It does not ask about a run of such rows that
// leads on to the rows beside it, which is the sheet's history, except where the run dips: a sheet
// kept in the order of booking has January between September and October.
func (p *Plan) settleYear(s *sheet, rows []*ownRow) {
	if s.exported || s.datesOpen {
		return
	}
	doubtful := func(i int) bool {
		dates := rows[i].booking.Dates
		return dates.To.Add(longPast) < p.earliestNight && yearOn(dates).To > p.earliestNight
	}
	leadsOn := func(i, next int) bool {
		if next < 0 || next == len(rows) {
			return false
		}
		gap := rows[i].booking.Dates.From.Sub(rows[next].booking.Dates.From)
		return max(gap, -gap) <= historyGap
	}
	var doubted []*ownRow
	for first := 0; first < len(rows); first++ {
		if !doubtful(first) {
			continue
		}
		last := first
		for last+1 < len(rows) && doubtful(last+1) {
			last++
		}
		if !leadsOn(first, first-1) && !leadsOn(last, last+1) {
			doubted = append(doubted, rows[first:last+1]...)
		} else {
			doubted = append(doubted, dips(rows[max(first-1, 0):min(last+2, len(rows))])...)
		}
		first = last
	}
	for _, r := range doubted {
		if !r.booking.Cancelled {
			p.chooseYear(r)
		}
	}
}

// dips returns the rows that lie between a leap back in time and a leap forward.
func dips(rows []*ownRow) (found []*ownRow) {
	began := 0
	for i := 1; i < len(rows); i++ {
		switch step := rows[i].booking.Dates.From.Sub(rows[i-1].booking.Dates.From); {
		case step < -historyGap:
			began = i
		case step > historyGap && began > 0:
			found, began = append(found, rows[began:i]...), 0
		}
	}
	return found
}

func (p *Plan) chooseYear(r *ownRow) {
	dates := r.booking.Dates
	q := Question{Kind: AsksYear, Subject: r.sheet.name, Choices: []Choice{{Value: "next", Dates: yearOn(dates)}, {Value: "past", Dates: dates}}}
	chosen, ok := p.answer(q)
	if !ok {
		p.ask(r.Place, q)
		chosen = q.Choices[0] // So that its other questions are asked too.
	}
	r.booking.Dates = chosen.Dates
}

// overNewYear mends a short stay whose check-out in January was given the year of its check-in in December.
func (p *Plan) overNewYear(r *row, dates night.Range) night.Range {
	mended := night.Range{From: dates.From, To: yearOn(dates).To}
	if mended.Empty() || mended.Len() >= longStay {
		return dates
	}
	p.Report.noteRefusal(r.Place, refusal.BadField("check_out", "sheet.read_over_new_year", "Dates", mended))
	return mended
}

func yearOn(dates night.Range) night.Range {
	on := func(n night.Night) night.Night { return night.Date(n.Start(time.UTC).AddDate(1, 0, 0).Date()) }
	return night.Range{From: on(dates.From), To: on(dates.To)}
}
