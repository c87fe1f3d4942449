package master

import (
	"errors"
	"fmt"

	"github.com/jackc/pgx/v5"

	"nightbook/master/refusal"
)

func orMissing(err error, what string) error {
	if errors.Is(err, pgx.ErrNoRows) {
		return refusal.Missing(what)
	}
	return err
}

// wrap names the step that failed, and what it was about. A refusal is returned as it
// is, since people are shown its words.
func wrap(err error, step string, id fmt.Stringer) error {
	if err == nil || refusal.CodeOf(err) != "" {
		return err
	}
	return fmt.Errorf("%s %s: %w", step, id, err)
}
