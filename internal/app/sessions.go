package app

import (
	"context"

	"github.com/jackc/pgx/v5"

	"nightbook/internal/auth"
)

// Session returns who a session's secret stands for, or [auth.ErrUnknown].
func (a *App) Session(ctx context.Context, secret string) (auth.Session, error) {
	return auth.UseSession(ctx, a.pool, secret)
}

// StartSession signs a person in without asking for proof, and returns the session's secret.
func (a *App) StartSession(ctx context.Context, id auth.PersonID) (secret string, err error) {
	return write(ctx, a, func(tx pgx.Tx) (string, error) { return auth.StartSession(ctx, tx, id, "") })
}
