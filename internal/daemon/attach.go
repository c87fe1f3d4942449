package daemon

import (
	"cmp"
	"context"
	"errors"

	"nightbook/internal/infra/postgres"
	"nightbook/internal/infra/postgres/private"
	"nightbook/internal/settings"
)

// Attach opens an existing installation for a command, whether or not its daemon
// is running. Unlike [Open] it creates and migrates nothing. Without a public URL
// in the settings it takes the one that the daemon last ran with. The caller must Close.
func Attach(ctx context.Context, s settings.Settings, opts Options) (*Daemon, error) {
	d := &Daemon{Settings: s, Log: opts.Log}
	if err := d.open(ctx, opts, d.join); err != nil {
		return nil, errors.Join(err, d.Close())
	}
	return d, nil
}

func (d *Daemon) join(ctx context.Context, opts Options) error {
	if err := d.connect(ctx, opts, private.Attach); err != nil {
		return err
	}
	if err := postgres.CheckSchema(ctx, d.Pool); err != nil {
		return err
	}
	var recorded string
	err := d.Pool.QueryRow(ctx, `
		SELECT coalesce(min(public_url), ''), NOT EXISTS (
			SELECT FROM pg_stat_activity WHERE datname = current_database() AND usename IS NOT NULL AND pid <> pg_backend_pid())
		FROM installation`).Scan(&recorded, &d.alone)
	if err != nil {
		return err
	}
	d.Settings.PublicURL = cmp.Or(d.Settings.PublicURL, recorded)
	return d.readKey("the database")
}
