package app

import (
	"context"

	"nightbook/channels"
	"nightbook/internal/account"
	"nightbook/master"
)

func (a *App) health() channels.HealthQuery {
	return channels.HealthQuery{Drivers: a.drivers, Sites: a.Sites()}
}

// HealthReports lists the connections that the caller can see, the worst first.
func (a *App) HealthReports(ctx context.Context, who account.Token, f channels.HealthFilter,
	page master.Page[master.Connection],
) ([]channels.HealthReport, error) {
	if err := mayWork.check(who); err != nil {
		return nil, err
	}
	f.Account = who.Account
	return a.health().Reports(ctx, a.db(ctx), f, page)
}

// HealthBySite counts those connections by site.
func (a *App) HealthBySite(ctx context.Context, who account.Token) ([]channels.SiteHealth, error) {
	if err := mayWork.check(who); err != nil {
		return nil, err
	}
	return a.health().BySite(ctx, a.db(ctx), who.Account)
}
