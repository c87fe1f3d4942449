package web

import (
	"io"

	"nightbook/internal/casereport"
	"nightbook/master"
	"nightbook/master/night"
)

const (
	numbersPath = "/rescues/numbers"
	// nightsEitherSide is how far back and ahead the page looks unless it is told.
	nightsEitherSide = 30
)

type numbersView struct {
	casereport.Numbers

	Filter     master.CasePart
	Last       night.Night // Zero if the range has no end.
	Host       string      // The account that support has narrowed it to.
	Everybody  string      // The path that widens it again.
	Ranges     []link
	Download   string
	Refused    bool
	Nights     nightsChart
	Breakdowns breakdowns
}

func (s *server) numbersRoutes(r routes) {
	r.get(numbersPath, s.showNumbers)
	r.get(numbersPath+".csv", s.downloadNumbers)
}

func nightsAround(today night.Night) night.Range {
	return night.Range{From: today.Add(-nightsEitherSide), To: today.Add(nightsEitherSide + 1)}
}

// numbersFilter reads the query. A date that is sent empty leaves its end of the range open.
func numbersFilter(v *visit) master.CasePart {
	typed := casePart(v)
	f := master.CasePart{Scope: master.Scope{Account: typed.Account}, From: typed.From, To: typed.To}
	if !v.typed.Has("from") && !v.typed.Has("last") {
		around := nightsAround(v.Today())
		f.From, f.To = around.From, around.To
	}
	if f.To != 0 && f.To <= f.From {
		_ = v.mistake("", v.T("form.last_night"))
	}
	return f
}

// numbersQuery is the query that [numbersFilter] reads as f.
func numbersQuery(f master.CasePart) string {
	query := partQuery(f)
	query.Set("from", query.Get("from")) // Even if it is empty.
	return "?" + query.Encode()
}

func (v *visit) numbersRanges(shown master.CasePart) (links []link) {
	today := v.Today()
	for _, r := range []struct {
		label  string
		nights night.Range
	}{
		{v.T("numbers.around", "Count", nightsEitherSide), nightsAround(today)},
		{v.T("numbers.past_year"), night.Range{From: today.Add(-365), To: today}},
		{v.T("numbers.to_come"), night.Range{From: today}},
		{v.T("numbers.all_nights"), night.Range{}},
	} {
		f := master.CasePart{Scope: shown.Scope, From: r.nights.From, To: r.nights.To}
		links = append(links, link{Path: numbersPath + numbersQuery(f), Label: r.label, Current: f == shown})
	}
	return links
}

func (s *server) showNumbers(v *visit) (err error) {
	v.Zone = v.homeZone()
	f := numbersFilter(v)
	view := numbersView{Filter: f, Ranges: v.numbersRanges(f), Download: numbersPath + ".csv" + numbersQuery(f), Refused: v.valid() != nil}
	if f.To != 0 {
		view.Last = f.To.Add(-1)
	}
	if view.Refused {
		return v.render("numbers", view)
	}
	if view.Numbers, err = s.app.Numbers(v.ctx, v.who, f); err != nil {
		return err
	}
	if !f.Account.IsZero() && !v.who.Role.InAccount() {
		host, err := s.app.Account(v.ctx, v.who, f.Account)
		if err != nil {
			return err
		}
		view.Host, view.Everybody = host.Name, numbersPath+numbersQuery(master.CasePart{From: f.From, To: f.To})
	}
	view.Nights, view.Breakdowns = v.nightsChart(f, view.Numbers.Nights), v.breakdowns(f, view.Numbers)
	return v.render("numbers", view)
}

func (s *server) downloadNumbers(v *visit) error {
	v.Zone = v.homeZone()
	f := numbersFilter(v)
	if v.valid() != nil {
		return v.redirect(numbersPath+"?"+v.r.URL.RawQuery, "")
	}
	n, err := s.app.Numbers(v.ctx, v.who, f)
	if err != nil {
		return err
	}
	return v.download("double-bookings.csv", csvType, func(w io.Writer) error {
		return n.WriteCSV(w, func(id string) string { return v.site(id).Name })
	})
}
