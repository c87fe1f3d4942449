package channels

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"

	"nightbook/master"
)

// Backlog is how far polling and pushing are behind, over the whole installation.
type Backlog struct {
	Connections int
	// Failing counts those that [Filter.Failing] keeps, which include the Paused.
	Failing, Paused int
	// PollLateness is how long the most overdue poll has waited, and UnsentFor the oldest unsent change.
	PollLateness, UnsentFor time.Duration
}

// GetBacklog takes the poll interval, since a poll that is put back for want of
// budget gets a new due time and is late all the same.
func GetBacklog(ctx context.Context, q master.Querier, pollEvery time.Duration) (b Backlog, err error) {
	err = q.QueryRow(ctx, StatusesSQL+`,
		stopped AS (SELECT connection_id FROM pushers WHERE paused <> '')
		SELECT count(*), count(*) FILTER (WHERE `+failingSQL+`), count(*) FILTER (WHERE condition = 'paused'),
			greatest('0', nightbook_now() - min(least(poll_at,
				CASE WHEN read_state <> 'failing' THEN succeeded_at + greatest(@every::interval, '1 minute') END)) FILTER (WHERE poll_at IS NOT NULL)),
			greatest('0', nightbook_now() - least(
				(SELECT min(waiting_since) FROM cursors WHERE waiting_since IS NOT NULL AND connection_id NOT IN (TABLE stopped)),
				(SELECT min(due_at) FROM redos WHERE refusal = '' AND connection_id NOT IN (TABLE stopped))))
		FROM statuses`, HealthQuery{}.Args(pgx.NamedArgs{"every": pollEvery})).Scan(&b.Connections, &b.Failing, &b.Paused, &b.PollLateness, &b.UnsentFor)
	return b, err
}
