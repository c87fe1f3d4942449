package web

import (
	"cmp"
	"strconv"

	"nightbook/internal/casereport"
	"nightbook/master"
	"nightbook/master/night"
	"nightbook/reconcile/rescue"
)

const (
	mostBars     = 62 // As many as a phone can show apart.
	labelsOnAxis = 3
)

// nightsChart is the cases of each night, or of each longer period if there are too many nights.
type nightsChart struct {
	Title  string
	Chart  chart
	Coming bool       // Some of its bars are of nights to come.
	Rows   []levelBar // The periods that have cases.
}

// period is a length of time that one bar can stand for.
type period struct {
	title  string
	nights int                           // At least.
	of     func(night.Night) night.Range // The one that a night is in.
	name   func(night.Night) string      // By its first night.
}

// periodFor returns the shortest period of which a range has few enough.
func (v *visit) periodFor(r night.Range) period {
	for _, p := range []period{
		{v.T("numbers.by_night"), 1, func(n night.Night) night.Range { return night.Span(n, 1) }, v.Day},
		{v.T("numbers.by_week"), 7, weekOf, v.Day},
		{v.T("numbers.by_month"), 28, monthOf, v.Month},
	} {
		if r.Len() <= mostBars*p.nights {
			return p
		}
	}
	return period{v.T("numbers.by_year"), 365, yearOf, func(n night.Night) string { return n.String()[:4] }}
}

// weekOf returns the nights from a date's Monday to its Sunday.
func weekOf(n night.Night) night.Range { return night.Span(n.Add(-(int(n.Weekday())+6)%7), 7) }

func yearOf(n night.Night) night.Range {
	year, _, _ := n.Date()
	return night.Range{From: night.Date(year, 1, 1), To: night.Date(year+1, 1, 1)}
}

func (v *visit) nightsChart(f master.CasePart, nights []casereport.Part[night.Night]) (c nightsChart) {
	if len(nights) == 0 {
		return c
	}
	shown := night.Range{From: cmp.Or(f.From, nights[0].Key), To: cmp.Or(f.To, nights[len(nights)-1].Key.Add(1))}
	p := v.periodFor(shown)
	var columns []column
	var firsts []night.Night
	most := 0
	for from := shown.From; from < shown.To; from = p.of(from).To {
		span := p.of(from).Intersect(shown)
		col := column{Coming: from > v.Today()}
		for ; len(nights) > 0 && span.Contains(nights[0].Key); nights = nights[1:] {
			col.Value += nights[0].Cases
		}
		if col.Value > 0 {
			c.Coming = c.Coming || col.Coming
			row := levelBar{Name: v.Nights(night.SetOf(span)), Value: v.T("numbers.cases", "Count", col.Value)}
			row.Path = casesPath(master.CasePart{Scope: f.Scope, From: span.From, To: span.To}, rescue.AllTab)
			col.Title, c.Rows = row.Name+": "+row.Value, append(c.Rows, row)
		}
		columns, firsts, most = append(columns, col), append(firsts, from), max(most, col.Value)
	}
	top := max(2, most+most%2) // Even, so that the middle rule is a whole number.
	every := (len(columns) + labelsOnAxis - 1) / labelsOnAxis
	for i := range columns {
		columns[i].Full = top
		if i%every == 0 {
			columns[i].Label = p.name(firsts[i])
		}
	}
	description := v.T("numbers.chart", "Nights", v.Nights(night.SetOf(shown)), "Most", most)
	c.Title, c.Chart = p.title, newChart(description, columns, [3]string{"0", strconv.Itoa(top / 2), strconv.Itoa(top)})
	return c
}
