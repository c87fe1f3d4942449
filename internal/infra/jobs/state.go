package jobs

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
)

// State is how a job has been going, on whichever daemons ran it.
type State struct {
	Name      string
	Succeeded *time.Time // Nil if it never has.
	Failures  int        // In a row.
}

// States returns those of the jobs that some daemon has begun, by name.
func States(ctx context.Context, pool *pgxpool.Pool, jobs ...Job) ([]State, error) {
	names := make([]string, len(jobs))
	for i, job := range jobs {
		names[i] = job.Name
	}
	rows, _ := pool.Query(ctx, `SELECT name, succeeded_at, failures FROM jobs WHERE name = ANY($1) ORDER BY name`, names)
	return pgx.CollectRows(rows, pgx.RowToStructByPos[State])
}
