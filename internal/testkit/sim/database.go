package sim

import (
	"context"
	"fmt"

	"nightbook/internal/infra/postgres/scratch"
)

// tuning has the server plan each statement once, and by index, as it would with the
// statistics of a real installation. In PL/pgSQL the clock too keeps its plan.
const tuning = `
	CREATE OR REPLACE FUNCTION nightbook_now() RETURNS timestamptz LANGUAGE plpgsql STABLE PARALLEL SAFE
		AS 'BEGIN RETURN (SELECT coalesce(stopped_at, statement_timestamp()) FROM scratch.clock); END';
	DO $$ DECLARE setting text; BEGIN
		FOREACH setting IN ARRAY ARRAY['plan_cache_mode = force_generic_plan', 'enable_seqscan = off', 'enable_bitmapscan = off'] LOOP
			EXECUTE format('ALTER DATABASE %I SET %s', current_database(), setting);
		END LOOP;
	END $$`

// NewDatabase returns a database that is tuned for playing many seeds.
func NewDatabase(ctx context.Context, cluster *scratch.Cluster) (*scratch.Database, error) {
	db, err := cluster.NewDatabase(ctx)
	if err != nil {
		return nil, err
	}
	if _, err := db.Pool.Exec(ctx, tuning); err != nil {
		db.Pool.Close()
		return nil, fmt.Errorf("tune the database: %w", err)
	}
	db.Pool.Reset() // The settings reach new connections only.
	return db, nil
}
