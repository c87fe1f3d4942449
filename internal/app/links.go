package app

import (
	"context"

	"github.com/jackc/pgx/v5"

	"nightbook/internal/account"
)

// IsSetUp reports whether an operator can sign in.
func (a *App) IsSetUp(ctx context.Context) (bool, error) { return account.IsSetUp(ctx, a.db(ctx)) }

// ReadLink returns whose link it is, which for a setup link is nobody's, or [account.ErrDeadLink].
func (a *App) ReadLink(ctx context.Context, token string) (account.Person, error) {
	return account.ReadLink(ctx, a.db(ctx), token)
}

// SetupLink makes a link that works for as long as no operator can sign in, within its life.
func (a *App) SetupLink(ctx context.Context) (account.Link, error) {
	return write(ctx, a, func(ctx context.Context, tx pgx.Tx) (account.Link, error) { return a.accounts.SetupLink(ctx, tx) })
}

// Invite adds a person and returns their invitation.
func (a *App) Invite(ctx context.Context, who account.Token, p account.Person) (account.Link, error) {
	if err := a.checkMayGrant(ctx, who, p.Role, p.Account); err != nil {
		return account.Link{}, err
	}
	return write(ctx, a, func(ctx context.Context, tx pgx.Tx) (account.Link, error) { return a.accounts.Invite(ctx, tx, who, p) })
}

// NewLink replaces a person's links with an invitation, or with a reset link if they have joined.
func (a *App) NewLink(ctx context.Context, who account.Token, id account.PersonID) (account.Link, error) {
	if err := mayManage.check(who); err != nil {
		return account.Link{}, err
	}
	return write(ctx, a, func(ctx context.Context, tx pgx.Tx) (account.Link, error) {
		return a.accounts.ReplaceLinks(ctx, tx, who, id)
	})
}

// UseLink sets the password of the link's person, and signs them in here alone.
// A setup link makes first an operator; other links ignore it.
func (a *App) UseLink(ctx context.Context, v account.Visitor, token, password string, first account.Person) (account.SignedIn, error) {
	change, err := account.PrepareLinkUse(ctx, a.db(ctx), token, password, first)
	if err != nil {
		return account.SignedIn{}, err
	}
	return write(ctx, a, func(ctx context.Context, tx pgx.Tx) (account.SignedIn, error) {
		return a.accounts.UseLink(ctx, tx, v, token, change)
	})
}

// CanMail reports whether the installation has a mail server.
func (a *App) CanMail() bool { return a.accounts.SendMail != nil }

// AskReset has a link mailed to an address, if it is somebody's.
func (a *App) AskReset(ctx context.Context, v account.Visitor, email, language string) error {
	return a.inTransaction(ctx, func(ctx context.Context, tx pgx.Tx) error { return a.accounts.AskReset(ctx, tx, v, email, language) })
}
