package web

import "nightbook/master/night"

// overlapNights is the most nights that the picture shows, so that it fits a phone.
const overlapNights = 10

// overlap pictures a case's stays as bars over the nights around the clash.
type overlap struct {
	Nights []overlapNight
	Bars   []overlapBar
}

type overlapNight struct {
	Night      night.Night
	DayOfMonth int
	Clash      bool
}

type overlapBar struct {
	Source, Name  string
	Before, After []overlapNight
	Length        int
}

func overlapOf(clash night.Set, stays []caseStay) (o overlap) {
	var taken night.Set
	for _, s := range stays {
		taken = taken.Union(night.SetOf(s.Dates))
	}
	all := taken.Bounds()
	shown := night.Range{From: all.From.Add(-1), To: all.To.Add(1)}
	if shown.Len() > overlapNights {
		shown = night.Span(max(all.From, clash.Bounds().From.Add(-3)), overlapNights)
	}
	for n := range shown.All() {
		_, _, day := n.Date()
		o.Nights = append(o.Nights, overlapNight{n, day, clash.Contains(n)})
	}
	for _, s := range stays {
		if bar := s.Dates.Intersect(shown); !bar.Empty() {
			o.Bars = append(o.Bars, overlapBar{s.SoldBy(), s.Name, o.Nights[:bar.From.Sub(shown.From)], o.Nights[bar.To.Sub(shown.From):], bar.Len()})
		}
	}
	return o
}
