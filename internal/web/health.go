package web

import (
	"nightbook/channels"
	"nightbook/master"
)

// sitesAtHand is how many sites get a tile. Those with broken connections come first.
const sitesAtHand = 8

type healthView struct {
	Filter                  channels.HealthFilter
	Sites, Outages          []channels.SiteHealth
	Total, Broken           int
	SiteChoices, Conditions []choice
	Reports                 []channels.HealthReport
	Faulty                  string // The properties whose calendars do not add up.
	More                    string
}

func (s *server) healthRoutes(r routes) { r.get("/health", s.showHealth) }

func (s *server) showHealth(v *visit) error {
	view := healthView{Filter: channels.HealthFilter{Search: v.text("search"), Site: v.text("site"), Condition: channels.Condition(v.text("condition"))}}
	sites, err := s.app.HealthBySite(v.ctx, v.who)
	if err != nil {
		return err
	}
	if view.Faulty, err = s.app.BrokenProperties(v.ctx, v.who); err != nil {
		return err
	}
	view.Sites = sites[:min(len(sites), sitesAtHand)]
	for _, site := range sites {
		view.Total, view.Broken = view.Total+site.Total, view.Broken+site.Broken
		view.SiteChoices = append(view.SiteChoices, choice{Value: site.Site, Label: v.site(site.Site).Name})
		if site.Outage() {
			view.Outages = append(view.Outages, site)
		}
	}
	for _, condition := range channels.Conditions {
		view.Conditions = append(view.Conditions, choice{Value: string(condition), Label: v.T("state." + string(condition))})
	}
	reports, err := s.app.HealthReports(v.ctx, v.who, view.Filter, listPage[master.Connection](v))
	if err != nil {
		return err
	}
	view.Reports, view.More = paged(v, reports, func(c channels.HealthReport) master.ConnectionID { return c.ID })
	return v.render("health", view)
}
