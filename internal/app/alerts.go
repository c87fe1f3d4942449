package app

import (
	"context"

	"github.com/jackc/pgx/v5"

	"nightbook/internal/account"
	"nightbook/internal/notify"
	"nightbook/master"
)

// Alerts lists what the caller should know or decide.
func (a *App) Alerts(ctx context.Context, who account.Token, property master.PropertyID, closedToo bool,
	page master.Page[master.Alert],
) ([]master.Alert, error) {
	scope, err := a.scope(ctx, who, mayWork, property)
	if err != nil {
		return nil, err
	}
	return master.Alerts(ctx, a.db(ctx), scope, closedToo, page)
}

func (a *App) alert(ctx context.Context, who account.Token, id master.AlertID) (master.Alert, error) {
	return find(ctx, a, who, mayWork, "alert", id, master.GetAlert, func(al master.Alert) master.PropertyID { return al.Property })
}

// DismissAlert closes an alert without changing what it was about.
func (a *App) DismissAlert(ctx context.Context, who account.Token, id master.AlertID) (master.Alert, error) {
	alert, err := a.alert(ctx, who, id)
	if err != nil || alert.Closed != nil {
		return alert, err
	}
	return write(ctx, a, func(ctx context.Context, tx pgx.Tx) (master.Alert, error) {
		if err := notify.Dismiss(ctx, tx, alert); err != nil {
			return alert, err
		}
		return master.GetAlert(ctx, tx, id)
	})
}
