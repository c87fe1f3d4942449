package backup

import (
	"archive/zip"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/klauspost/compress/gzip"

	"nightbook/internal/infra/postgres"
	"nightbook/internal/infra/secret"
)

// draftSuffix marks a backup that is being written, or whose writer was killed.
const draftSuffix = ".unfinished"

// Save writes an encrypted backup of one moment, without holding up any writer. The file
// appears only when it is on disk and has been read back, only this user can read
// it, and it replaces no other.
func Save(ctx context.Context, pool *pgxpool.Pool, box *secret.Box, path string) (Manifest, error) {
	if _, err := os.Lstat(path); err == nil {
		return Manifest{}, fmt.Errorf("%s already exists, and a backup replaces nothing: give another name", path)
	}
	dir, err := os.Open(filepath.Dir(path))
	if err != nil {
		return Manifest{}, unwritable(path, err)
	}
	defer dir.Close()
	draft, err := os.CreateTemp(dir.Name(), filepath.Base(path)+".*"+draftSuffix)
	if err != nil {
		return Manifest{}, unwritable(path, err)
	}
	defer os.Remove(draft.Name())
	err = pgx.BeginTxFunc(ctx, pool, pgx.TxOptions{IsoLevel: pgx.RepeatableRead, AccessMode: pgx.ReadOnly},
		func(tx pgx.Tx) error { return write(ctx, tx, box, draft) })
	if err := errors.Join(err, draft.Sync(), draft.Close()); err != nil {
		return Manifest{}, fmt.Errorf("back up to %s: %w", path, err)
	}
	written, err := readBack(draft.Name(), box)
	if err != nil {
		return Manifest{}, err
	}
	if err := os.Rename(draft.Name(), path); err != nil {
		return Manifest{}, err
	}
	_ = dir.Sync() // Not every file system can flush a folder.
	return written, nil
}

// unwritable takes a [os.PathError], whose path may be the draft's.
func unwritable(path string, err error) error {
	return fmt.Errorf("cannot write %s (%w): name a folder that exists, and that this user can write to", path, errors.Unwrap(err))
}

// readBack checks a new backup as a restore would.
func readBack(path string, box *secret.Box) (Manifest, error) {
	f, err := peek(path)
	if err != nil {
		return Manifest{}, err
	}
	defer f.Close()
	return f.Manifest, f.Check(box)
}

func write(ctx context.Context, tx pgx.Tx, box *secret.Box, file *os.File) error {
	m, err := survey(ctx, tx)
	if err != nil {
		return err
	}
	archive := zip.NewWriter(file)
	add := func(name string) (io.Writer, error) {
		return archive.CreateHeader(&zip.FileHeader{Name: name, Method: zip.Store, Modified: m.Taken})
	}
	for i, t := range m.Tables {
		entry, err := add(m.entryName(t))
		if err != nil {
			return err
		}
		if m.Tables[i].Rows, err = writeTable(ctx, tx, box, t, entry); err != nil {
			return fmt.Errorf("table %s: %w", t.Name, err)
		}
	}
	entry, err := add(manifestName)
	if err != nil {
		return err
	}
	if err := json.NewEncoder(entry).Encode(m); err != nil {
		return err
	}
	if err := archive.SetComment(strings.Repeat("0", signatureSize)); err != nil {
		return err
	}
	if err := archive.Close(); err != nil {
		return err
	}
	return sign(file, box)
}

// writeTable returns how many rows it wrote. None of them reaches w in clear.
func writeTable(ctx context.Context, tx pgx.Tx, box *secret.Box, t Table, w io.Writer) (int64, error) {
	encrypted, err := box.Encrypt(w)
	if err != nil {
		return 0, err
	}
	compressed, err := gzip.NewWriterLevel(encrypted, gzip.BestSpeed)
	if err != nil {
		return 0, err
	}
	copied, err := tx.Conn().PgConn().CopyTo(ctx, utf8Rows{compressed}, t.copy()+" TO STDOUT")
	if err != nil {
		return 0, err
	}
	return copied.RowsAffected(), errors.Join(compressed.Close(), encrypted.Close())
}

// survey fills in the manifest, all but the counts of rows.
func survey(ctx context.Context, tx pgx.Tx) (m Manifest, err error) {
	if _, err := tx.Exec(ctx, patient); err != nil {
		return m, err
	}
	if m.Tables, err = tables(ctx, tx); err != nil {
		return m, err
	}
	// A table that a migration rewrote meanwhile would look empty to this snapshot.
	locks := &pgx.Batch{}
	for _, t := range m.Tables {
		locks.Queue(`LOCK ` + t.identifier() + ` IN ACCESS SHARE MODE`)
	}
	if err := tx.SendBatch(ctx, locks).Close(); err != nil {
		return m, err
	}
	m.Format = encryptedFormat
	err = tx.QueryRow(ctx, `
		SELECT nightbook_now(), id::text, key_check, (SELECT max(version_id) FROM `+postgres.VersionTable+`), (
			SELECT jsonb_object_agg(sequencename, last_value) FROM pg_sequences
			WHERE schemaname = current_schema() AND last_value IS NOT NULL AND NOT starts_with(sequencename, $1))
		FROM installation`, postgres.VersionTable).Scan(&m.Taken, &m.Installation, &m.KeyCheck, &m.Schema, &m.Sequences)
	return m, err
}
