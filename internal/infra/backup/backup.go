// Package backup copies an installation's database to a file and back.
//
// A backup is a zip archive: a manifest, and each table as COPY writes it, compressed
// and then encrypted with the secret key, which is not in it. It needs no pg_dump, which
// is not always installed and must match the server, and it restores into any supported
// version of PostgreSQL. It holds no SQL: the schema comes from the migrations.
package backup

import (
	"context"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"nightbook/internal/infra/postgres"
)

const (
	clearFormat     = 1 // Only read.
	encryptedFormat = 2

	manifestName = "manifest.json"

	// patient lifts the limits that a server may set for ordinary work, and fixes how values are written.
	// It leaves client_encoding alone, so that text is read as the daemon wrote it, whatever the database takes it for.
	patient = `SET LOCAL statement_timeout = 0; SET LOCAL lock_timeout = 0; SET LOCAL idle_in_transaction_session_timeout = 0;
		SET LOCAL intervalstyle = postgres; SET LOCAL extra_float_digits = 3`
)

// Manifest says what a backup holds. It is not encrypted, so that the backups of a
// lost installation are recognised without its key, and must name no person.
type Manifest struct {
	Format int       `json:"format"`
	Taken  time.Time `json:"taken"` // The moment that it shows.
	Schema int64     `json:"schema"`
	// Installation is the same in all the backups of a database, and of those restored from them.
	Installation string `json:"installation"`
	// KeyCheck recognises the installation's secret key, and cannot reveal it.
	KeyCheck  []byte           `json:"key_check"`
	Tables    []Table          `json:"tables"`
	Sequences map[string]int64 `json:"sequences"`
}

// Table is one table of a backup.
type Table struct {
	Name    string   `json:"name"`
	Columns []string `json:"columns"`
	Rows    int64    `json:"rows" db:"-"`
}

// Rows returns how many rows the backup has of a table.
func (m Manifest) Rows(table string) int64 {
	for _, t := range m.Tables {
		if t.Name == table {
			return t.Rows
		}
	}
	return 0
}

// Encrypted reports whether the tables can be read only with the secret key.
func (m Manifest) Encrypted() bool { return m.Format != clearFormat }

func (m Manifest) entryName(t Table) string {
	if m.Encrypted() {
		return "tables/" + t.Name + ".tsv.gz.age"
	}
	return "tables/" + t.Name + ".tsv"
}

func (t Table) identifier() string { return pgx.Identifier{t.Name}.Sanitize() }

// copy begins the table's COPY statement.
func (t Table) copy() string {
	columns := make([]string, len(t.Columns))
	for i, name := range t.Columns {
		columns[i] = pgx.Identifier{name}.Sanitize()
	}
	return "COPY " + t.identifier() + " (" + strings.Join(columns, ", ") + ")"
}

// tables asks the database what it has, so that a new table is never forgotten.
func tables(ctx context.Context, tx pgx.Tx) ([]Table, error) {
	rows, _ := tx.Query(ctx, `
		SELECT c.relname::text, array_agg(a.attname::text ORDER BY a.attnum)
		FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace AND n.nspname = current_schema()
		JOIN pg_attribute a ON a.attrelid = c.oid AND a.attnum > 0 AND NOT a.attisdropped AND a.attgenerated = ''
		WHERE c.relkind = 'r' AND c.relname <> $1 AND NOT EXISTS (
			SELECT FROM pg_depend WHERE classid = 'pg_class'::regclass AND objid = c.oid AND deptype = 'e') -- An extension's.
		GROUP BY 1 ORDER BY 1`, postgres.VersionTable)
	return pgx.CollectRows(rows, pgx.RowToStructByPos[Table])
}
