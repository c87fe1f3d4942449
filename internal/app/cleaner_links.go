package app

import (
	"context"

	"github.com/jackc/pgx/v5"

	"nightbook/internal/account"
	"nightbook/internal/frontdesk"
	"nightbook/master"
)

// IssueCleanerLink makes a link with l's property, name and language.
func (a *App) IssueCleanerLink(ctx context.Context, who account.Token, l account.CleanerLink) (account.CleanerLink, error) {
	p, err := a.property(ctx, who, mayManage, l.Property)
	if err != nil {
		return account.CleanerLink{}, err
	}
	if err := p.CheckActive(); err != nil {
		return account.CleanerLink{}, err
	}
	return write(ctx, a, func(ctx context.Context, tx pgx.Tx) (account.CleanerLink, error) {
		return a.accounts.IssueCleanerLink(ctx, tx, who, l)
	})
}

// CleanerLinks lists a property's links, without their URLs.
func (a *App) CleanerLinks(ctx context.Context, who account.Token, property master.PropertyID) ([]account.CleanerLink, error) {
	if _, err := a.property(ctx, who, mayManage, property); err != nil {
		return nil, err
	}
	return account.CleanerLinks(ctx, a.db(ctx), property)
}

// RevokeCleanerLink ends a link at once.
func (a *App) RevokeCleanerLink(ctx context.Context, who account.Token, id account.CleanerLinkID) (account.CleanerLink, error) {
	l, err := find(ctx, a, who, mayManage, "link", id, account.GetCleanerLink, func(l account.CleanerLink) master.PropertyID { return l.Property })
	if err != nil {
		return l, err
	}
	return l, a.inTransaction(ctx, func(ctx context.Context, tx pgx.Tx) error { return account.RevokeCleanerLink(ctx, tx, id) })
}

// CleanerLink returns the link that ends in a token, which is its holder's whole credential.
func (a *App) CleanerLink(ctx context.Context, token string) (account.CleanerLink, error) {
	return account.RecogniseCleanerLink(ctx, a.db(ctx), token)
}

// CleanersWeek returns the days that a link shows its holder.
func (a *App) CleanersWeek(ctx context.Context, l account.CleanerLink) (frontdesk.Board[frontdesk.Party], error) {
	return a.Housekeeping(ctx, l.Token(), l.Property, frontdesk.Week)
}

// TickAsCleaner is [App.TickCleaning] for the holder of a link, within its property.
func (a *App) TickAsCleaner(ctx context.Context, l account.CleanerLink, tick frontdesk.Tick) (frontdesk.Cleaning, error) {
	return a.tick(ctx, l.Token().Actor(), l.Property, tick)
}
