package app

import (
	"context"

	"nightbook/internal/account"
	"nightbook/internal/exposure"
	"nightbook/master"
)

// Exposure says which sites have heard of a stay, and which are still selling its nights.
func (a *App) Exposure(ctx context.Context, who account.Token, id master.StayID) (exposure.Exposure, error) {
	stay, err := a.stay(ctx, who, mayWork, id)
	if err != nil {
		return exposure.Exposure{}, err
	}
	return a.exposure.Of(ctx, a.db(ctx), stay)
}

// Exposures lists the caller's stays whose nights some site is still selling.
func (a *App) Exposures(ctx context.Context, who account.Token, property master.PropertyID, page master.Page[master.Stay]) ([]exposure.Exposure, error) {
	scope, err := a.scope(ctx, who, mayWork, property)
	if err != nil {
		return nil, err
	}
	return a.exposure.List(ctx, a.db(ctx), scope, page)
}

// CountExposed counts those stays. For an operator who names no property, that is
// the whole installation's.
func (a *App) CountExposed(ctx context.Context, who account.Token, property master.PropertyID) (int, error) {
	scope, err := a.scope(ctx, who, mayWork, property)
	if err != nil {
		return 0, err
	}
	return exposure.Count(ctx, a.db(ctx), scope)
}
