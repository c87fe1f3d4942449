package account

import (
	"context"

	"github.com/jackc/pgx/v5"

	"nightbook/master"
)

const ownsAccount = `EXISTS (SELECT FROM accounts WHERE accounts.id = p.account_id AND owner_id = p.id)`

// Owner returns an account's owner, or the zero Person if it has none. The owner
// is one of its hosts, or the operator whose own properties it holds.
func Owner(ctx context.Context, q master.Querier, account master.AccountID) (Person, error) {
	owners, err := queryPeople(ctx, q, `SELECT `+personColumns+` FROM people p JOIN accounts a ON a.owner_id = p.id WHERE a.id = $1`, account)
	if err != nil || len(owners) == 0 {
		return Person{}, err
	}
	return owners[0], nil
}

// LockOwner is [Owner], and keeps the account from changing hands until tx ends.
func LockOwner(ctx context.Context, tx pgx.Tx, account master.AccountID) (Person, error) {
	if _, err := tx.Exec(ctx, `SELECT FROM accounts WHERE id = $1 FOR NO KEY UPDATE`, account); err != nil {
		return Person{}, err
	}
	return Owner(ctx, tx, account)
}

// SetOwner gives an account to a person.
func SetOwner(ctx context.Context, tx pgx.Tx, account master.AccountID, person PersonID) error {
	_, err := tx.Exec(ctx, `UPDATE accounts SET owner_id = $2 WHERE id = $1`, account, person)
	return err
}

// settleOwner follows a new person, or a change of role or account. They give up any account
// that they no longer reach, and own theirs if it has no owner and no other host.
func settleOwner(ctx context.Context, tx pgx.Tx, p Person) (Person, error) {
	if p.Role != Operator {
		_, err := tx.Exec(ctx, `UPDATE accounts SET owner_id = NULL WHERE owner_id = $1 AND id IS DISTINCT FROM $2`, p.ID, p.Account)
		if err != nil {
			return Person{}, err
		}
	}
	_, err := tx.Exec(ctx, `
		UPDATE accounts SET owner_id = $1
		WHERE id = $2 AND owner_id IS NULL AND NOT EXISTS (SELECT FROM people WHERE account_id = $2 AND id <> $1)`, p.ID, p.Account)
	if err != nil {
		return Person{}, err
	}
	return GetPerson(ctx, tx, p.ID)
}
