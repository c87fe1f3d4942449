package app

import (
	"context"
	"net/http"

	"github.com/jackc/pgx/v5"

	"nightbook/internal/account"
)

// SignIn starts a session, or returns [account.ErrWrongPassword] or [account.Throttled].
func (a *App) SignIn(ctx context.Context, v account.Visitor, email, password string) (account.SignedIn, error) {
	c, err := a.accounts.VerifyPassword(ctx, a.pool, v, email, password)
	if err != nil {
		return account.SignedIn{}, err
	}
	return write(ctx, a, func(ctx context.Context, tx pgx.Tx) (account.SignedIn, error) {
		return a.accounts.SignIn(ctx, tx, v, c)
	})
}

// ChangePassword ends all the person's sessions, and starts a new one for this device.
func (a *App) ChangePassword(ctx context.Context, v account.Visitor, p account.Person, current, password string) (account.SignedIn, error) {
	change, err := a.accounts.PreparePasswordChange(ctx, a.pool, p, current, password)
	if err != nil {
		return account.SignedIn{}, err
	}
	return write(ctx, a, func(ctx context.Context, tx pgx.Tx) (account.SignedIn, error) {
		return a.accounts.ChangePassword(ctx, tx, v, change)
	})
}

// Visitor says where a request comes from, looking behind the trusted proxies.
func (a *App) Visitor(r *http.Request) account.Visitor { return account.VisitorOf(r, a.proxies) }

// Session returns who a session's secret stands for, or [account.ErrUnknown].
func (a *App) Session(ctx context.Context, secret string) (account.Session, error) {
	return account.UseSession(ctx, a.pool, secret)
}

// StartSession signs a person in without asking for proof, and returns the session's secret.
func (a *App) StartSession(ctx context.Context, id account.PersonID) (secret string, err error) {
	return write(ctx, a, func(ctx context.Context, tx pgx.Tx) (string, error) { return account.StartSession(ctx, tx, id, "") })
}

// Sessions lists where the caller is signed in.
func (a *App) Sessions(ctx context.Context, who account.Token) ([]account.Session, error) {
	return account.Sessions(ctx, a.db(ctx), who.Person)
}

// EndSessions signs the caller out of some of their sessions.
func (a *App) EndSessions(ctx context.Context, who account.Token, ids ...account.SessionID) error {
	return a.inTransaction(ctx, func(ctx context.Context, tx pgx.Tx) error { return account.EndSessions(ctx, tx, who.Person, ids...) })
}
