package app

import (
	"context"

	"nightbook/internal/account"
	"nightbook/master"
)

// search runs a search within the caller's scope.
func (a *App) search(ctx context.Context, who account.Token, s master.Search) ([]master.Match, error) {
	if s.IgnoreMinStay || s.OverrideAllotment {
		if err := mayWork.check(who); err != nil {
			return nil, err
		}
	}
	if who.Role == account.Seller {
		return a.searchForApp(ctx, s)
	}
	return master.FindRooms(ctx, a.db(ctx), s)
}

// SearchArea says what a search had to choose from, so that a page can say why it found nothing.
// It refuses dates that no property sells.
func (a *App) SearchArea(ctx context.Context, who account.Token, s master.Search) (master.SearchArea, error) {
	if err := maySell.check(who); err != nil {
		return master.SearchArea{}, err
	}
	s.Account = who.Account
	if err := master.RefuseUnsellableDates(ctx, a.db(ctx), s); err != nil {
		return master.SearchArea{}, err
	}
	return master.DescribeSearchArea(ctx, a.db(ctx), s)
}
