package api

import (
	"context"
	"time"

	"nightbook/channels"
	"nightbook/internal/account"
	"nightbook/master"
)

type healthReportJSON struct {
	Connection   string             `json:"connection"`
	Property     string             `json:"property"`
	Site         string             `json:"site"`
	Name         string             `json:"name,omitempty"`
	PropertyName string             `json:"property_name"`
	Town         string             `json:"town,omitempty"`
	RoomName     string             `json:"room_name,omitempty"`
	Condition    channels.Condition `json:"condition" enum:"paused,unreadable,partly_read,not_sending,not_fetching,late,unfinished,working"`
	Since        *time.Time         `json:"since,omitempty" doc:"When its trouble began."`
	Error        string             `json:"error,omitempty"`
	LastRead     *time.Time         `json:"last_read,omitempty"`
	LastTold     *time.Time         `json:"last_told,omitempty" doc:"When the site last fetched our feed, or took a push."`
}

func healthReportOf(c channels.HealthReport) healthReportJSON {
	return healthReportJSON{c.ID.String(), c.Property.String(), c.Site, c.Name, c.PropertyName, c.Town, c.RoomName, c.Condition, c.Since, c.Error.String(), c.LastRead, c.LastTold}
}

type siteHealthJSON struct {
	Site       string `json:"site"`
	Total      int    `json:"total"`
	Broken     int    `json:"broken"`
	Unfinished int    `json:"unfinished"`
	Outage     bool   `json:"outage" doc:"At least three are broken, and at least half."`
}

type healthQuery struct {
	Paging

	Search    string             `query:"search" doc:"Words from the site, property, town, phone number, account or room."`
	Site      string             `query:"site"`
	Condition channels.Condition `query:"condition" enum:"paused,unreadable,partly_read,not_sending,not_fetching,late,unfinished,working"`
}

func (s *server) healthRoutes() {
	handle(s, operation{id: "list-health", route: "GET /v1/health/connections", summary: "List connections, the worst first"},
		func(ctx context.Context, who account.Token, in *healthQuery) (list[healthReportJSON], error) {
			f := channels.HealthFilter{Search: in.Search, Site: in.Site, Condition: in.Condition}
			return paged(in.Paging, func(p master.Page[master.Connection]) ([]channels.HealthReport, error) {
				return s.app.HealthReports(ctx, who, f, p)
			},
				func(c channels.HealthReport) master.ConnectionID { return c.ID }, healthReportOf)
		})
	handle(s, operation{id: "list-site-health", route: "GET /v1/health/sites", summary: "Count each site's connections, and the broken ones"},
		func(ctx context.Context, who account.Token, _ *struct{}) (list[siteHealthJSON], error) {
			sites, err := s.app.HealthBySite(ctx, who)
			return list[siteHealthJSON]{Items: each(sites, func(h channels.SiteHealth) siteHealthJSON {
				return siteHealthJSON{h.Site, h.Total, h.Broken, h.Unfinished, h.Outage()}
			})}, err
		})
}
