package master

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"
)

// manyRows is the number from which one COPY costs less than an INSERT for each.
const manyRows = 6

// table is one that gains many rows at once when a feed is first read.
type table struct {
	name    string
	columns []string
	insert  string // Of one row.
}

func newTable(name string, columns ...string) table {
	return table{name, columns, fmt.Sprintf(`INSERT INTO %s (%s) VALUES (%s)`, name, strings.Join(columns, ", "), placeholders(1, len(columns)))}
}

// upsert returns a statement that adds a row, or if its id is there, sets all but the fixed columns.
func (t table) upsert(fixed ...string) string {
	editable := slices.DeleteFunc(slices.Clone(t.columns), func(name string) bool { return slices.Contains(fixed, name) })
	return fmt.Sprintf(`%s ON CONFLICT (id) DO UPDATE SET (%s) = (excluded.%s)`, t.insert, strings.Join(editable, ", "), strings.Join(editable, ", excluded."))
}

// insert adds rows after the writes that are pending. A few only join those.
func (e *Editor) insert(ctx context.Context, t table, rows [][]any) error {
	if len(rows) < manyRows {
		for _, row := range rows {
			e.queue(t.insert, row...)
		}
		return nil
	}
	if err := e.send(ctx); err != nil {
		return wrap(err, "edit property", e.property.ID)
	}
	_, err := e.tx.CopyFrom(ctx, pgx.Identifier{t.name}, t.columns, pgx.CopyFromRows(rows))
	return wrap(err, "add to the "+t.name+" of property", e.property.ID)
}
