package app

import (
	"context"

	"github.com/jackc/pgx/v5"
)

// InTransaction is for the tests of transactions, which cannot be in this package.
func (a *App) InTransaction(ctx context.Context, f func(context.Context, pgx.Tx) error) error {
	return a.inTransaction(ctx, f)
}
