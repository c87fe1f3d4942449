package master

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"
)

// Account is one host's business. It owns properties.
type Account struct {
	ID      AccountID
	Name    string
	Created time.Time
	// Leaving is when its host began to leave, and Left when they confirmed it.
	Leaving, Left *time.Time
}

const accountColumns = `id, name, created_at, leaving_at, left_at`

func scanAccount(row pgx.Row) (Account, error) {
	var a Account
	err := row.Scan(&a.ID, &a.Name, &a.Created, &a.Leaving, &a.Left)
	return a, orMissing(err, "account")
}

// CreateAccount adds an account.
func CreateAccount(ctx context.Context, tx pgx.Tx, name string) (Account, error) {
	if err := CheckName("name", name); err != nil {
		return Account{}, err
	}
	return scanAccount(tx.QueryRow(ctx,
		`INSERT INTO accounts (id, name) VALUES ($1, $2) RETURNING `+accountColumns, NewID[Account](), name))
}

// DefaultAccount returns the account for properties that name none, and
// creates it on first use.
func DefaultAccount(ctx context.Context, tx pgx.Tx) (Account, error) {
	_, err := tx.Exec(ctx,
		`INSERT INTO accounts (id, name, is_default) VALUES ($1, 'Default', true) ON CONFLICT DO NOTHING`, NewID[Account]())
	if err != nil {
		return Account{}, err
	}
	return scanAccount(tx.QueryRow(ctx, `SELECT `+accountColumns+` FROM accounts WHERE is_default`))
}

// RenameAccount changes an account's name.
func RenameAccount(ctx context.Context, tx pgx.Tx, id AccountID, name string) (Account, error) {
	if err := CheckName("name", name); err != nil {
		return Account{}, err
	}
	return scanAccount(tx.QueryRow(ctx,
		`UPDATE accounts SET name = $2 WHERE id = $1 RETURNING `+accountColumns, id, name))
}

// SetOwner gives an account to a person, of whom this package knows only the id.
func SetOwner[Person any](ctx context.Context, tx pgx.Tx, id AccountID, owner ID[Person]) error {
	_, err := tx.Exec(ctx, `UPDATE accounts SET owner_id = $2 WHERE id = $1`, id, owner)
	return wrap(err, "set the owner of account", id)
}

// ClearOwner leaves a person's accounts with no owner, except for one if that is not zero.
func ClearOwner[Person any](ctx context.Context, tx pgx.Tx, owner ID[Person], except AccountID) error {
	_, err := tx.Exec(ctx, `UPDATE accounts SET owner_id = NULL WHERE owner_id = $1 AND id IS DISTINCT FROM $2`, owner, except)
	return wrap(err, "take the accounts from person", owner)
}

// GetAccount returns one account.
func GetAccount(ctx context.Context, q Querier, id AccountID) (Account, error) {
	a, err := scanAccount(q.QueryRow(ctx, `SELECT `+accountColumns+` FROM accounts WHERE id = $1`, id))
	return a, wrap(err, "read account", id)
}

// Accounts lists the accounts, oldest first; or just one, if only is not zero.
func Accounts(ctx context.Context, q Querier, only AccountID, page Page[Account]) ([]Account, error) {
	return list(ctx, q, scanAccount, `
		SELECT `+accountColumns+` FROM accounts
		WHERE ($1::uuid IS NULL OR id = $1) AND ($2::uuid IS NULL OR id > $2)
		ORDER BY id LIMIT nullif($3, 0)`, only, page.After, page.Limit)
}
