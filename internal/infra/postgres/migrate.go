package postgres

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/jackc/pgx/v5/stdlib"
	"github.com/pressly/goose/v3"
	"github.com/pressly/goose/v3/lock"

	"nightbook/migrations"
)

// Migrate brings the schema up to date. Daemons that start together take
// turns. A schema written by a newer nightbook is refused and left untouched.
func Migrate(ctx context.Context, pool *pgxpool.Pool) error {
	db := stdlib.OpenDBFromPool(pool)
	defer db.Close()

	provider, err := goose.NewProvider(goose.DialectPostgres, db, migrations.FS,
		goose.WithSessionLocker(sessionLock{}))
	if err != nil {
		return fmt.Errorf("read the migrations: %w", err)
	}
	// This creates goose's own table under the lock; Up alone would race to create it.
	current, err := provider.GetDBVersion(ctx)
	if err != nil {
		return fmt.Errorf("read the schema's version: %w", err)
	}
	sources := provider.ListSources()
	if known := sources[len(sources)-1].Version; current > known {
		return fmt.Errorf("the database's schema (version %d) is newer than this nightbook knows (%d): "+
			"run the newer nightbook, or restore a backup from before the upgrade", current, known)
	}
	if _, err := provider.Up(ctx); err != nil {
		return fmt.Errorf("migrate the database: %w", err)
	}
	return nil
}

// LatestVersion is the version of this nightbook's schema.
func LatestVersion() (int64, error) {
	files, err := fs.Glob(migrations.FS, "*.sql")
	if err != nil {
		return 0, err
	}
	return goose.NumericComponent(files[len(files)-1])
}

// CheckSchema refuses a database whose schema is not this nightbook's, and changes nothing.
func CheckSchema(ctx context.Context, pool *pgxpool.Pool) error {
	known, err := LatestVersion()
	if err != nil {
		return err
	}
	var current int64
	err = pool.QueryRow(ctx, `SELECT max(version_id) FROM `+goose.DefaultTablename).Scan(&current)
	if pgErr, ok := errors.AsType[*pgconn.PgError](err); ok && pgErr.Code == undefinedTable {
		return errors.New("nightbook has never run on this database: start the daemon first")
	}
	if err != nil {
		return err
	}
	if current != known {
		return fmt.Errorf("the database's schema is version %d, and this nightbook needs %d: "+
			"use the daemon's own nightbook, or if you have just upgraded, restart the daemon first", current, known)
	}
	return nil
}

const undefinedTable = "42P01"

// sessionLock takes goose's advisory lock, as goose's own locker does, but
// without sleeping for whole seconds between tries. It polls because a blocked
// statement holds a snapshot, which would deadlock CREATE INDEX CONCURRENTLY.
type sessionLock struct{}

func (sessionLock) SessionLock(ctx context.Context, conn *sql.Conn) error {
	for {
		var locked bool
		err := conn.QueryRowContext(ctx, `SELECT pg_try_advisory_lock($1)`, lock.DefaultLockID).Scan(&locked)
		if err != nil || locked {
			return err
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(50 * time.Millisecond):
		}
	}
}

func (sessionLock) SessionUnlock(ctx context.Context, conn *sql.Conn) error {
	_, err := conn.ExecContext(ctx, `SELECT pg_advisory_unlock($1)`, lock.DefaultLockID)
	return err
}
