package app

import (
	"context"

	"nightbook/internal/account"
	"nightbook/master"
	"nightbook/master/terms"
)

// Search finds rooms that can be booked. A host finds only their own.
func (a *App) Search(ctx context.Context, who account.Token, s master.Search) ([]master.Match, error) {
	if err := maySell.check(who); err != nil {
		return nil, err
	}
	s.Account = who.Account
	if s.Waive != terms.WaiveNothing || s.OverrideAllotment {
		if err := mayWork.check(who); err != nil {
			return nil, err
		}
	}
	if who.Role == account.Seller {
		return a.recheck.SearchForApp(ctx, a.db(ctx), s)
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
