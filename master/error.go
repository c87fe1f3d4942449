package master

import (
	"errors"

	"github.com/jackc/pgx/v5"

	"nightbook/master/refusal"
)

func orMissing(err error, what string) error {
	if errors.Is(err, pgx.ErrNoRows) {
		return refusal.Missing(what)
	}
	return err
}
