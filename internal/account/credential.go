package account

import (
	"context"
	"errors"

	"github.com/jackc/pgx/v5"

	"nightbook/master"
)

// Credential is a person with the hash of their password, which is empty until they choose one.
type Credential struct {
	Person Person
	Hash   string
}

// findCredential returns the zero Credential if nobody has the address.
func findCredential(ctx context.Context, q master.Querier, email string) (c Credential, err error) {
	if email = FoldEmail(email); !validEmail(email) {
		return c, nil
	}
	err = q.QueryRow(ctx, `SELECT `+personColumns+`, coalesce(password, '') FROM people p WHERE email = $1`, email).
		Scan(append(c.Person.fields(), &c.Hash)...)
	if errors.Is(err, pgx.ErrNoRows) {
		err = nil
	}
	return c, err
}

// Lock keeps the password as it is until tx ends. It returns [ErrWrongPassword]
// if it has changed since c was read, so that the old one admits nobody late.
func (c Credential) Lock(ctx context.Context, tx pgx.Tx) error {
	tag, err := tx.Exec(ctx, `SELECT FROM people WHERE id = $1 AND password = $2 FOR UPDATE`, c.Person.ID, c.Hash)
	if err != nil || tag.RowsAffected() > 0 {
		return err
	}
	return ErrWrongPassword
}

// setPassword stores a hash, and ends the person's sessions and links. The first
// operator to have one ends the setup links too.
func setPassword(ctx context.Context, tx pgx.Tx, id PersonID, hash string) (Credential, error) {
	p, err := scanPerson(tx.QueryRow(ctx, `UPDATE people p SET password = $2, let_in_by = NULL WHERE id = $1 RETURNING `+personColumns, id, hash))
	if err != nil {
		return Credential{}, err
	}
	_, err = tx.Exec(ctx, `
		WITH ended AS (DELETE FROM sessions WHERE person_id = $1), unsent AS (DELETE FROM link_mail WHERE person_id = $1)
		DELETE FROM links WHERE person_id = $1 OR person_id IS NULL AND $2`, id, p.Role == Operator)
	return Credential{p, hash}, err
}
