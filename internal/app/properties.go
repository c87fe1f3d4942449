package app

import (
	"cmp"
	"context"

	"github.com/jackc/pgx/v5"

	"nightbook/channels"
	"nightbook/internal/account"
	"nightbook/master"
	"nightbook/master/refusal"
	"nightbook/reconcile/rescue"
)

// CreateProperty adds a property to an account. With none named it is the
// caller's, or for an operator the default one.
func (a *App) CreateProperty(ctx context.Context, who account.Token, accountID master.AccountID, d master.PropertyDetails) (master.Property, error) {
	if err := mayManage.check(who); err != nil {
		return master.Property{}, err
	}
	accountID = cmp.Or(accountID, who.Account)
	if !who.Reaches(accountID) {
		return master.Property{}, refusal.Missing("account")
	}
	return write(ctx, a, func(ctx context.Context, tx pgx.Tx) (master.Property, error) {
		if accountID.IsZero() {
			fallback, err := master.DefaultAccount(ctx, tx)
			if err != nil {
				return master.Property{}, err
			}
			accountID = fallback.ID
		}
		return master.CreateProperty(ctx, tx, accountID, d)
	})
}

// Property returns one property.
func (a *App) Property(ctx context.Context, who account.Token, id master.PropertyID) (master.Property, error) {
	return a.property(ctx, who, mayWork, id)
}

// Properties lists the properties that the caller can see.
func (a *App) Properties(ctx context.Context, who account.Token, page master.Page[master.Property]) ([]master.Property, error) {
	if err := mayWork.check(who); err != nil {
		return nil, err
	}
	return master.Properties(ctx, a.db(ctx), master.Scope{Account: who.Account}, page)
}

// FindProperties lists, by name, those of the caller's properties that have the text in their name, town or phone.
func (a *App) FindProperties(ctx context.Context, who account.Token, text string, page master.Page[master.Property]) ([]master.Property, error) {
	if err := mayWork.check(who); err != nil {
		return nil, err
	}
	return master.FindProperties(ctx, a.db(ctx), master.Scope{Account: who.Account}, text, page)
}

// UpdateProperty applies change to the property's details as they stand under its lock.
func (a *App) UpdateProperty(ctx context.Context, who account.Token, id master.PropertyID, change func(*master.PropertyDetails)) (master.Property, error) {
	if _, err := a.property(ctx, who, mayManage, id); err != nil {
		return master.Property{}, err
	}
	return edit(ctx, a, who.Actor(), id, func(ctx context.Context, tx pgx.Tx, e *master.Editor) (master.Property, error) {
		d := e.Property().PropertyDetails
		change(&d)
		if d.Currency != e.Property().Currency {
			if err := rescue.CheckNoAmounts(ctx, tx, e.Property()); err != nil {
				return e.Property(), err
			}
		}
		if d.KeptFromApps != e.Property().KeptFromApps {
			if err := channels.ResendToApps(ctx, tx, id); err != nil {
				return e.Property(), err
			}
		}
		return e.UpdateProperty(ctx, d)
	})
}

// DeleteProperty removes a property that has no rooms and no connections.
func (a *App) DeleteProperty(ctx context.Context, who account.Token, id master.PropertyID) (master.Property, error) {
	p, err := a.property(ctx, who, mayManage, id)
	if err != nil {
		return p, err
	}
	return edit(ctx, a, who.Actor(), id, func(ctx context.Context, tx pgx.Tx, e *master.Editor) (master.Property, error) {
		if err := refuseIfConnected(ctx, tx, channels.Filter{Scope: master.Scope{Property: id}}, "property"); err != nil {
			return p, err
		}
		return p, e.DeleteProperty(ctx)
	})
}

// History lists a property's changes, newest first.
func (a *App) History(ctx context.Context, who account.Token, f master.HistoryFilter, page master.Page[master.HistoryLine]) ([]master.HistoryLine, error) {
	if _, err := a.property(ctx, who, mayWork, f.Property); err != nil {
		return nil, err
	}
	return master.History(ctx, a.db(ctx), f, page)
}
