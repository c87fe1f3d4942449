package app

import (
	"context"

	"nightbook/internal/auth"
	"nightbook/master"
)

// search runs a search within the caller's scope, and refuses one that finds nothing because of its dates.
func (a *App) search(ctx context.Context, who auth.Token, s master.Search) (found []master.Match, err error) {
	if s.IgnoreMinStay || s.OverrideAllotment {
		if err := mayWork.check(who); err != nil {
			return nil, err
		}
	}
	if who.Role == auth.Seller {
		found, err = a.searchForApp(ctx, s)
	} else {
		found, err = master.Find(ctx, a.db(ctx), s)
	}
	if err != nil || len(found) > 0 {
		return found, err
	}
	return nil, master.RefuseUnsellableDates(ctx, a.db(ctx), s)
}

// Searched says what a search had to choose from, so that a page can say why it found nothing.
func (a *App) Searched(ctx context.Context, who auth.Token, s master.Search) (master.Searched, error) {
	if err := maySell.check(who); err != nil {
		return master.Searched{}, err
	}
	s.Account = who.Account
	return master.SearchedIn(ctx, a.db(ctx), s)
}
