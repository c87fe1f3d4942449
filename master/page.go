package master

import (
	"context"

	"github.com/jackc/pgx/v5"
)

// Page selects part of a list of T.
type Page[T any] struct {
	After ID[T] // The last item of the previous page; zero for the first page.
	Limit int   // Zero means no limit.
}

// Scope narrows a list to what one caller may see. A zero field does not narrow.
type Scope struct {
	Account  AccountID
	Property PropertyID
}

// inScope is the SQL condition for a [Scope] passed as $1 and $2, on a query
// that names the properties table p.
const inScope = `p.deleted_at IS NULL AND ($1::uuid IS NULL OR p.account_id = $1) AND ($2::uuid IS NULL OR p.id = $2)`

// list runs a query whose conditions depend on which arguments are null. It is
// planned for the arguments at hand, since no one plan suits them all.
func list[T any](ctx context.Context, q Querier, scan func(pgx.Row) (T, error), sql string, args ...any) ([]T, error) {
	return collect(ctx, q, scan, sql, append([]any{pgx.QueryExecModeCacheDescribe}, args...)...)
}

func collect[T any](ctx context.Context, q Querier, scan func(pgx.Row) (T, error), sql string, args ...any) ([]T, error) {
	rows, err := q.Query(ctx, sql, args...)
	if err != nil {
		return nil, err
	}
	return scanAll(rows, scan)
}

func scanAll[T any](rows pgx.Rows, scan func(pgx.Row) (T, error)) ([]T, error) {
	return pgx.CollectRows(rows, func(row pgx.CollectableRow) (T, error) { return scan(row) })
}

// into returns a batch callback that stores the query's rows in dest.
func into[T any](dest *[]T, scan func(pgx.Row) (T, error)) func(pgx.Rows) error {
	return func(rows pgx.Rows) (err error) {
		*dest, err = scanAll(rows, scan)
		return err
	}
}

func scanValue[T any](row pgx.Row) (T, error) {
	var value T
	err := row.Scan(&value)
	return value, err
}
