package app

import (
	"context"
	"time"

	"nightbook/channels"
	"nightbook/ical"
	"nightbook/internal/account"
	"nightbook/internal/notify"
	"nightbook/master"
)

func (a *App) survey(who account.Token) channels.HealthQuery {
	s := channels.HealthQuery{Account: who.Account, Silences: map[string]time.Duration{}, OtherSilence: notify.Silence(ical.Site{})}
	for _, site := range a.Sites().All() {
		s.Silences[site.ID] = notify.Silence(site)
	}
	return s
}

// Reports lists the connections that the caller can see, the worst first.
func (a *App) HealthReports(ctx context.Context, who account.Token, f channels.HealthFilter, page master.Page[master.Connection]) ([]channels.HealthReport, error) {
	if err := mayWork.check(who); err != nil {
		return nil, err
	}
	return a.survey(who).Reports(ctx, a.db(ctx), f, page)
}

// HealthBySite counts those connections by site.
func (a *App) HealthBySite(ctx context.Context, who account.Token) ([]channels.SiteHealth, error) {
	if err := mayWork.check(who); err != nil {
		return nil, err
	}
	return a.survey(who).BySite(ctx, a.db(ctx))
}
