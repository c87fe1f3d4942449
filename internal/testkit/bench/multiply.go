//go:build linux

package main

import (
	"context"
	"fmt"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
)

// copyStatements lists an INSERT for each table that has a property's rows, which makes
// copies numbered from 1 up to $1. A copy's number replaces the start of every id in it.
const copyStatements = `
	SELECT format('WITH original AS MATERIALIZED (SELECT * FROM %1$I ORDER BY %4$s) INSERT INTO %1$I (%2$s)
		SELECT copy.* FROM (SELECT lpad(to_hex(g), 6, ''0'') AS n FROM generate_series(1, $1::int) g OFFSET 0) numbers,
			LATERAL (SELECT %3$s FROM original OFFSET 0) copy',
		table_name, string_agg(quote_ident(column_name), ', '), string_agg(format(CASE
			WHEN udt_name = 'uuid' THEN '(n || substr(%I::text, 7))::uuid'
			WHEN udt_name = '_uuid' THEN 'ARRAY(SELECT (n || substr(u::text, 7))::uuid FROM unnest(%I) u)'
			WHEN column_name IN ('token_hash', 'import_fingerprint') THEN '%I || n::bytea'
			ELSE '%I' END, column_name), ', '), CASE table_name WHEN 'nights' THEN 'room_id, night' ELSE '1' END)
	FROM information_schema.columns JOIN information_schema.tables USING (table_schema, table_name)
	WHERE table_schema = 'public' AND table_type = 'BASE TABLE' AND is_identity = 'NO'
	GROUP BY table_name HAVING bool_or(column_name = 'property_id') OR table_name IN ('accounts', 'properties')`

// multiply copies the installation until there are that many of it, which is far quicker than importing each.
func multiply(ctx context.Context, pool *pgxpool.Pool, copies int) error {
	rows, _ := pool.Query(ctx, copyStatements)
	statements, err := pgx.CollectRows(rows, pgx.RowTo[string])
	if err != nil {
		return err
	}
	return each(statements, func(statement string) error {
		batch := &pgx.Batch{}
		batch.Queue(`SELECT set_config('session_replication_role', 'replica', true)`) // No foreign key is checked, so any order will do.
		batch.Queue(statement, copies-1)
		if err := pool.SendBatch(ctx, batch).Close(); err != nil {
			return fmt.Errorf("%w, in: %s", err, statement)
		}
		return nil
	})
}
