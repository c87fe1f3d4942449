package moving

import (
	"context"
	"io"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"

	"nightbook/internal/spreadsheet"
	"nightbook/master"
)

// ofAccount keeps a table x to the properties of the account $1.
const ofAccount = ` x JOIN properties p ON p.id = x.property_id AND p.account_id = $1 `

const inRoom = ofAccount + `LEFT JOIN rooms r ON r.id = x.room_id `

// records are the files of an export that are only for reading. None has a secret.
var records = map[string]string{ //nolint:gosec // Queries, one of which lists tokens by name.
	"account.csv": `SELECT name, created_at FROM accounts WHERE id = $1`,
	"people.csv":  `SELECT name, email, language, created_at FROM people WHERE account_id = $1 ORDER BY id`,
	"tokens.csv":  `SELECT name, created_at FROM tokens WHERE account_id = $1 ORDER BY id`,
	"alerts.csv": `SELECT p.name AS property, r.name AS room, x.kind, x.source AS site, x.nights, x.detail, x.opened_at, x.closed_at
		FROM alerts` + inRoom + `ORDER BY x.id`,
	"alert-destinations.csv": `SELECT kind, label, language, created_at FROM destinations WHERE account_id = $1 ORDER BY id`,
	"connections.csv": `SELECT p.name AS property, r.name AS room, x.site, x.kind, x.name, x.created_at, x.succeeded_at AS last_read_at
		FROM connections` + inRoom + `ORDER BY x.id`,
	"double-bookings.csv": `SELECT x.id AS case, p.name AS property, r.name AS room, x.nights, x.certainty, x.opened_at, x.closed_at, x.outcome
		FROM clashes` + inRoom + `ORDER BY x.id`,
	"festivals.csv":  `SELECT p.name AS property, x.name, x.nights, x.created_at, x.ended_at FROM festivals` + ofAccount + `ORDER BY x.id`,
	"allotments.csv": `SELECT p.name AS property, r.name AS room, x.source AS site, x.nights, x.created_at FROM allotments` + inRoom + `ORDER BY x.id`,
	"history.csv": `SELECT x.at, p.name AS property, r.name AS room, x.nights, x.action, x.actor, x.detail
		FROM history` + inRoom + `ORDER BY x.id`,
}

// writeRecord writes a query's rows as PostgreSQL spells them.
func writeRecord(ctx context.Context, q master.Querier, query string, account master.AccountID, w io.Writer) error {
	rows, err := q.Query(ctx, query, pgx.QueryResultFormats{pgx.TextFormatCode}, account)
	if err != nil {
		return err
	}
	defer rows.Close()
	columns, table := rows.FieldDescriptions(), [][]string{nil}
	for _, column := range columns {
		table[0] = append(table[0], column.Name)
	}
	for rows.Next() {
		cells := make([]string, len(columns))
		for i, raw := range rows.RawValues() {
			if cells[i] = string(raw); columns[i].DataTypeOID == pgtype.TextOID {
				cells[i] = text(cells[i])
			}
		}
		table = append(table, cells)
	}
	if err := rows.Err(); err != nil {
		return err
	}
	return spreadsheet.Write(w, table)
}
