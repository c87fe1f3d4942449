package daemon

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"time"

	"github.com/jackc/pgx/v5"

	"nightbook/channels"
	"nightbook/internal/infra/backup"
	"nightbook/internal/infra/jobs"
	"nightbook/internal/infra/postgres/private"
	"nightbook/internal/infra/secret"
	"nightbook/internal/installation"
	"nightbook/internal/settings"
	"nightbook/master"
)

// CheckBackup refuses a backup that is not whole, or whose secret key the settings do not lead to. It creates nothing.
func CheckBackup(s settings.Settings, file *backup.File) error {
	d := &Daemon{Settings: s}
	_, err := d.unlockBackup(file)
	return err
}

// unlockBackup reads the secret key, checks a backup, and returns what decrypts it.
func (d *Daemon) unlockBackup(file *backup.File) (*secret.Box, error) {
	if err := d.readKey("the backup"); err != nil {
		return nil, err
	}
	if !bytes.Equal(installation.KeyCheck(d.Settings.SecretKey), file.KeyCheck) {
		return nil, d.wrongKey("the backup")
	}
	box := secret.New(d.Settings.SecretKey)
	return box, file.Check(box)
}

// Restore makes a paused installation from a backup, in an empty database that no
// daemon is using. If it fails, that database is still empty.
func Restore(ctx context.Context, s settings.Settings, opts Options, file *backup.File) (err error) {
	d := &Daemon{Settings: s, Log: opts.Log}
	box, err := d.unlockBackup(file)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, d.Close()) }()
	if err := d.connect(ctx, opts, private.Start); err != nil {
		return err
	}
	if err := d.requireUTF8(ctx); err != nil {
		return err
	}
	err = pgx.BeginFunc(ctx, d.Pool, func(tx pgx.Tx) error {
		if err := file.Restore(ctx, tx, box); err != nil {
			return err
		}
		if err := pauseRestored(ctx, tx, registry(d.driverEnv(nil), s, nil), file.Taken); err != nil {
			return err
		}
		return refuseIfShared(ctx, tx)
	})
	switch {
	case !errors.Is(err, backup.ErrNotEmpty):
		return err
	case s.DatabaseURL == "":
		return fmt.Errorf("%w: move %s aside, and keep it until you are sure of the restore", err, filepath.Join(s.DataDir, "postgres"))
	}
	return fmt.Errorf("%w: create a new database, and point NIGHTBOOK_DATABASE_URL at it", err)
}

// refuseIfShared finds a daemon left running while its database was emptied. It would not notice the pause.
func refuseIfShared(ctx context.Context, tx pgx.Tx) error {
	var shared bool
	err := tx.QueryRow(ctx, `
		SELECT EXISTS (SELECT FROM pg_stat_activity WHERE datname = current_database() AND pid <> pg_backend_pid()
			AND application_name = current_setting('application_name'))`).Scan(&shared)
	if err != nil || !shared {
		return err
	}
	return errors.New("another nightbook is connected to this database: stop every daemon, and restore again")
}

// pauseRestored readies a database that tx has just filled from a backup taken at that time.
func pauseRestored(ctx context.Context, tx pgx.Tx, drivers channels.Registry, taken time.Time) error {
	for _, step := range []func(context.Context, pgx.Tx) error{master.JumpVersions, master.MarkAllStaysChanged, drivers.ResetAfterRestore, jobs.Restart} {
		if err := step(ctx, tx); err != nil {
			return err
		}
	}
	return installation.BeginPause(ctx, tx, taken)
}
