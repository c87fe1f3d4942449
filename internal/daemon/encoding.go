package daemon

import (
	"context"
	"errors"
	"fmt"

	"nightbook/internal/infra/postgres"
)

// requireUTF8 refuses to begin an installation in a database of another encoding.
func (d *Daemon) requireUTF8(ctx context.Context) error {
	err := postgres.CheckEncoding(ctx, d.Pool)
	if wrong, ok := errors.AsType[*postgres.EncodingError](err); ok {
		return fmt.Errorf("%w: %s", wrong, wrong.Mend())
	}
	return err
}

// checkEncoding lets an installation that is already in such a database go on, since
// stopping it would leave the sites unread, and its backups restore whole into a proper one.
func (d *Daemon) checkEncoding(ctx context.Context) error {
	unused, err := postgres.Unused(ctx, d.Pool)
	if err != nil {
		return err
	}
	if unused {
		return d.requireUTF8(ctx)
	}
	err = postgres.CheckEncoding(ctx, d.Pool)
	if wrong, ok := errors.AsType[*postgres.EncodingError](err); ok {
		d.Log.Warn("move the installation to another database; `nightbook doctor` says how", "reason", wrong.Error())
		return nil
	}
	return err
}
