package app

import (
	"context"

	"github.com/jackc/pgx/v5"

	"nightbook/channels"
	"nightbook/internal/account"
	"nightbook/internal/report"
	"nightbook/master"
	"nightbook/master/night"
)

// Report returns a property's nights and money over a range.
func (a *App) Report(ctx context.Context, who account.Token, property master.PropertyID, dates night.Range) (r report.Report, err error) {
	p, err := a.property(ctx, who, mayWork, property)
	if err != nil {
		return r, err
	}
	err = a.inSnapshot(ctx, func(ctx context.Context, tx pgx.Tx) (err error) {
		r, err = report.Read(ctx, tx, p, dates)
		return err
	})
	return r, err
}

// AddPastStay enters a stay that is over. It sells nothing, so no site is read first.
func (a *App) AddPastStay(ctx context.Context, who account.Token, past master.PastStay) (master.Stay, error) {
	return editRoom(ctx, a, who, mayManage, past.Room, func(ctx context.Context, _ pgx.Tx, e *master.Editor) (master.Stay, error) {
		if err := channels.CheckSite(past.Source); err != nil && past.Source != master.Direct {
			return master.Stay{}, err
		}
		return e.AddPast(ctx, past)
	})
}
