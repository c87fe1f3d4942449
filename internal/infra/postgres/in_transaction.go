package postgres

import (
	"context"
	"errors"

	"github.com/jackc/pgx/v5"
)

// ErrPoolInTransaction says that code within a transaction used the pool. It would have
// missed the transaction's writes and locks, and could deadlock a full pool.
var ErrPoolInTransaction = errors.New("the pool was used inside a transaction")

type inTransactionKey struct{}

// InTransaction returns a context for work within a transaction. Every pool from [Open]
// refuses it with [ErrPoolInTransaction].
func InTransaction(ctx context.Context) context.Context {
	return context.WithValue(ctx, inTransactionKey{}, true)
}

func refuseInTransaction(ctx context.Context, _ *pgx.Conn) (keepConnection bool, err error) {
	if ctx.Value(inTransactionKey{}) != nil {
		return true, ErrPoolInTransaction
	}
	return true, nil
}
