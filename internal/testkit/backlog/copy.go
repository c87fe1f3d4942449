package backlog

import (
	"context"
	"fmt"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
)

// copyStatements lists an INSERT for each table that has a property's rows, which makes copies
// numbered from 1 up to $1. A copy's number n is pushed onto the end of every id in it, and its dates
// and times are set back by some of $2 days. The copies of a row lie together, as one day's would.
const copyStatements = `
	SELECT format('WITH numbers AS MATERIALIZED (SELECT lpad(to_hex(g), 6, ''0'') AS n, g %% $2::int AS back FROM generate_series(1, $1::int) g)
		INSERT INTO %1$I (%2$s) SELECT copy.* FROM (SELECT * FROM %1$I WHERE %4$s OFFSET 0) o, LATERAL (SELECT %3$s FROM numbers OFFSET 0) copy',
		table_name, string_agg(quote_ident(column_name), ', '), string_agg(format(CASE
			WHEN udt_name = 'uuid' THEN '(left(o.%1$I::text, 24) || right(o.%1$I::text, 6) || n)::uuid'
			WHEN udt_name = '_uuid' THEN 'ARRAY(SELECT (left(u::text, 24) || right(u::text, 6) || n)::uuid FROM unnest(o.%I) u)'
			WHEN udt_name = 'jsonb' THEN 'regexp_replace(o.%I::text, ''("[0-9a-f-]{24})[0-9a-f]{6}([0-9a-f]{6})"'', ''\1\2'' || n || ''"'', ''g'')::jsonb'
			WHEN column_name IN ('payer', 'payee', 'stranger') THEN 'regexp_replace(o.%I, ''^(.{24}).{6}(.{6})$'', ''\1\2'' || n)'
			WHEN udt_name = 'date' THEN 'o.%I - back'
			WHEN udt_name = 'timestamptz' THEN 'o.%I - back * interval ''1 day'''
			WHEN udt_name = 'datemultirange' THEN '(SELECT coalesce(range_agg(daterange(lower(r) - back, upper(r) - back)), ''{}'') FROM unnest(o.%I) r)'
			WHEN column_name IN ('token_hash', 'import_fingerprint') THEN 'o.%I || n::bytea'
			ELSE 'o.%I' END, column_name), ', '),
		CASE table_name WHEN 'accounts' THEN 'NOT is_default' WHEN 'properties' THEN 'true' ELSE 'property_id IS NOT NULL' END)
	FROM information_schema.columns JOIN information_schema.tables USING (table_schema, table_name)
	WHERE table_schema = 'public' AND table_type = 'BASE TABLE' AND is_identity = 'NO' AND is_generated = 'NEVER'
		AND table_name NOT IN ('nights', 'history', 'polls', 'fetches')
	GROUP BY table_name HAVING bool_or(column_name = 'property_id') OR table_name IN ('accounts', 'properties')`

// number is that of the copy that a row is in. The first house's is arbitrary.
const number = `(('x' || right(id::text, 6))::bit(24)::int)`

// variations tell the copies apart, and spread the open cases' deadlines around the present.
var variations = []string{
	`UPDATE accounts SET name = 'Host ' || ` + number + ` WHERE NOT is_default`,
	`UPDATE properties SET name = name || ' ' || ` + number + `, town = 'Town ' || ` + number + ` % 20`,
	`UPDATE stays SET guest_name = 'Guest ' || ` + number + ` || '-' || guest_name,
		guest_phone = '+919' || lpad((abs(hashtext(id::text)::bigint) % 1000000000)::text, 9, '0'),
		source = CASE source WHEN 'airbnb' THEN ('{airbnb,booking,agoda,makemytrip}'::text[])[1 + ` + number + ` % 4] ELSE source END
		WHERE guest_name <> '' OR source = 'airbnb'`,
	`UPDATE cases c SET cause_site = (SELECT source FROM stays WHERE id = c.stays[2]),
		cause = ('{sync_gap,sync_gap,not_applied,dead_feed,stopped_fetching}'::text[])[1 + abs(hashtext(id::text) % 5)]`,
	`UPDATE cases SET opened_at = nightbook_now() - ` + number + ` % 90 * interval '1 minute',
		due_at = nightbook_now() + (` + number + ` % 300 - 30) * interval '1 minute' WHERE closed_at IS NULL`,
	`UPDATE cases c SET (owner, owner_name, touched_at) = (SELECT owner, owner_name, c.opened_at FROM cases WHERE owner <> '' LIMIT 1)
		WHERE closed_at IS NULL AND ` + number + ` % 3 = 0`,
}

func copyHosts(ctx context.Context, pool *pgxpool.Pool, hosts int) error {
	rows, _ := pool.Query(ctx, copyStatements)
	statements, err := pgx.CollectRows(rows, pgx.RowTo[string])
	if err != nil {
		return err
	}
	batch := &pgx.Batch{}
	batch.Queue(`SELECT set_config('session_replication_role', 'replica', true)`) // No foreign key is checked, so any order will do.
	for _, statement := range statements {
		batch.Queue(statement, hosts-1, daysApart)
	}
	for _, statement := range variations {
		batch.Queue(statement)
	}
	batch.Queue(`SELECT set_config('session_replication_role', 'origin', true)`)
	batch.Queue(`DELETE FROM case_guests`)
	batch.Queue(`UPDATE cases SET stays = stays`) // Its trigger lists the guests for searching.
	if err := pool.SendBatch(ctx, batch).Close(); err != nil {
		return fmt.Errorf("copy the first host: %w", err)
	}
	_, err = pool.Exec(ctx, `VACUUM ANALYZE`)
	return err
}
