package backup

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/jackc/pgx/v5"
	"golang.org/x/text/transform"

	"nightbook/internal/infra/postgres"
	"nightbook/internal/infra/secret"
)

// ErrNotEmpty says that the database to restore into already has tables.
var ErrNotEmpty = errors.New("the database is not empty, and a restore overwrites nothing")

// Restore fills an empty database and brings its schema up to date, all within tx.
// The backup must have passed [File.Check].
func (f *File) Restore(ctx context.Context, tx pgx.Tx, box *secret.Box) error {
	if _, err := tx.Exec(ctx, patient); err != nil {
		return err
	}
	if present, err := tables(ctx, tx); err != nil {
		return err
	} else if len(present) > 0 {
		return ErrNotEmpty
	}
	return postgres.Build(ctx, tx, f.Schema, func() error { return f.fill(ctx, tx, box) })
}

// fill loads the schema's tables. Any other that the database had is left in the file.
func (f *File) fill(ctx context.Context, tx pgx.Tx, box *secret.Box) error {
	wanted, err := tables(ctx, tx)
	if err != nil {
		return err
	}
	// Rows come in no useful order, so foreign keys are checked once all are in.
	var dropKeys, addKeys string
	err = tx.QueryRow(ctx, `
		SELECT coalesce(string_agg(format('ALTER TABLE %s DROP CONSTRAINT %I', conrelid::regclass, conname), ';'), ''),
			coalesce(string_agg(format('ALTER TABLE %s ADD CONSTRAINT %I %s', conrelid::regclass, conname, pg_get_constraintdef(c.oid)), ';'), '')
		FROM pg_constraint c JOIN pg_namespace n ON n.oid = connamespace WHERE contype = 'f' AND nspname = current_schema()`).Scan(&dropKeys, &addKeys)
	if err != nil {
		return err
	}
	if _, err := tx.Exec(ctx, dropKeys); err != nil {
		return err
	}
	ungarble := f.ungarbler()
	for _, t := range wanted {
		i := slices.IndexFunc(f.Tables, func(saved Table) bool { return saved.Name == t.Name })
		if i < 0 {
			return fmt.Errorf("the backup lacks the table %s", t.Name)
		}
		if err := f.load(ctx, tx, box, f.Tables[i], ungarble); err != nil {
			return fmt.Errorf("restore the table %s: %w", t.Name, err)
		}
	}
	if _, err := tx.Exec(ctx, addKeys); err != nil {
		return err
	}
	_, err = tx.Exec(ctx, `SELECT setval(to_regclass(quote_ident(key)), value::bigint) FROM jsonb_each_text($1)`, f.Sequences)
	return err
}

func (f *File) load(ctx context.Context, tx pgx.Tx, box *secret.Box, t Table, ungarble transform.Transformer) error {
	// A migration may have put in rows of its own, and what the triggers did is in the backup already.
	if _, err := tx.Exec(ctx, fmt.Sprintf(`ALTER TABLE %[1]s DISABLE TRIGGER USER; TRUNCATE %[1]s`, t.identifier())); err != nil {
		return err
	}
	err := f.read(t, box, func(r io.Reader) error {
		copied, err := tx.Conn().PgConn().CopyFrom(ctx, transform.NewReader(r, ungarble), t.copy()+" FROM STDIN")
		if err != nil {
			return err
		}
		if copied.RowsAffected() != t.Rows {
			return fmt.Errorf("the backup has %d rows, and should have %d", copied.RowsAffected(), t.Rows)
		}
		return nil
	})
	if err != nil {
		return err
	}
	_, err = tx.Exec(ctx, fmt.Sprintf(`ALTER TABLE %[1]s ENABLE TRIGGER USER; ANALYZE %[1]s`, t.identifier()))
	return err
}
