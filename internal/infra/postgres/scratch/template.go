package scratch

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"

	"nightbook/internal/infra/postgres"
	"nightbook/migrations"
)

// templateName differs with the migrations, so that checkouts with different schemas can share a server.
func templateName() (string, error) {
	files, err := fs.ReadDir(migrations.FS, ".")
	if err != nil {
		return "", err
	}
	digest := sha256.New()
	for _, file := range files {
		text, err := migrations.FS.ReadFile(file.Name())
		if err != nil {
			return "", err
		}
		digest.Write(text)
	}
	return fmt.Sprintf("migrated_%x", digest.Sum(nil)[:8]), nil
}

// ensureTemplate makes the database that others are copied from, unless the server has it.
// It gets its name only once it is whole, since another process may be doing the same.
func (c *Cluster) ensureTemplate(ctx context.Context) (err error) {
	if c.template, err = templateName(); err != nil {
		return err
	}
	if found, err := c.hasTemplate(ctx); found || err != nil {
		return err
	}
	draft, err := c.NewEmptyDatabase(ctx)
	if err != nil {
		return err
	}
	if err := postgres.Migrate(ctx, draft.Pool); err != nil {
		return errors.Join(err, draft.Drop(ctx))
	}
	if err := draft.ReplaceClock(ctx); err != nil {
		return errors.Join(err, draft.Drop(ctx))
	}
	draft.Pool.Close() // A database with a session can be neither renamed nor copied.
	_, err = c.admin.Exec(ctx, "ALTER DATABASE "+draft.name+" RENAME TO "+c.template)
	if found, _ := c.hasTemplate(ctx); err != nil && found {
		return draft.Drop(ctx)
	}
	return err
}

func (c *Cluster) hasTemplate(ctx context.Context) (found bool, err error) {
	err = c.admin.QueryRow(ctx, `SELECT EXISTS (SELECT FROM pg_database WHERE datname = $1)`, c.template).Scan(&found)
	return found, err
}
