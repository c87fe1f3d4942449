package web

import (
	"io"
	"slices"
	"time"

	"nightbook/internal/report"
	"nightbook/master"
	"nightbook/master/night"
	"nightbook/reconcile/rescue"
)

type monthView struct {
	report.Report

	Month, Previous, Next string // As the field "month" has them.
	Chart                 chart
	Positions             []rescue.Position // Its host's, for all her properties and months.
}

func (s *server) monthRoutes(r routes) {
	r.get("/properties/{property}/month", s.monthPage)
	r.get("/properties/{property}/month.csv", s.downloadMonth)
	r.get("/properties/{property}/past-stay", managing(s.pastStayForm))
	r.post("/properties/{property}/past-stay", s.addPastStay, managing(s.pastStayForm))
}

// monthOf returns the nights of a date's month.
func monthOf(n night.Night) night.Range {
	year, month, _ := n.Date()
	return night.Range{From: night.Date(year, month, 1), To: night.Date(year, month+1, 1)}
}

func monthField(n night.Night) string { return n.Start(time.UTC).Format("2006-01") }

// monthReport is for the month that the query names, or else the present one.
func (s *server) monthReport(v *visit) (report.Report, error) {
	p, err := v.property()
	if err != nil {
		return report.Report{}, err
	}
	first, named := parseNight(v.text("month") + "-01")
	if !named {
		first = v.Today()
	}
	return s.app.Report(v.ctx, v.who, p.ID, monthOf(first))
}

func (s *server) monthPage(v *visit) error {
	r, err := s.monthReport(v)
	if err != nil {
		return err
	}
	if err := preloadPlaces(v, slices.Concat(r.Unpriced, r.Unsure), func(s master.Stay) master.RoomID { return s.Room }); err != nil {
		return err
	}
	positions, err := s.app.Positions(v.ctx, v.who, rescue.Books{Account: r.Property.Account})
	if err != nil {
		return err
	}
	return v.render("month", monthView{
		Report: r, Month: monthField(r.Dates.From), Previous: monthField(r.Dates.From.Add(-1)), Next: monthField(r.Dates.To), Chart: v.occupancyChart(r),
		Positions: positions,
	})
}

func (s *server) downloadMonth(v *visit) error {
	r, err := s.monthReport(v)
	if err != nil {
		return err
	}
	return v.download("month-"+monthField(r.Dates.From)+".csv", csvType, func(w io.Writer) error {
		return r.WriteCSV(w, func(id string) string { return v.site(id).Name })
	})
}
