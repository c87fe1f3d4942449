package channels

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"

	"nightbook/master"
)

// Pace says whether a connection also gets fast polls: one a minute, between its routine ones.
type Pace int16

// The paces. When there is not budget enough for all, the highest goes first.
const (
	NormalPace Pace = iota
	FastPace
	JustSoldPace
)

// PaceChange is a connection's new pace.
type PaceChange struct {
	Connection master.ConnectionID
	Pace       Pace
}

// ChangePaces applies the changes. It skips a connection that is being polled, and
// returns the properties of those.
func ChangePaces(ctx context.Context, q master.Querier, changes []PaceChange) ([]master.PropertyID, error) {
	if len(changes) == 0 {
		return nil, nil
	}
	var ids []master.ConnectionID
	var paces []Pace
	for _, c := range changes {
		ids, paces = append(ids, c.Connection), append(paces, c.Pace)
	}
	rows, _ := q.Query(ctx, `
		WITH free AS MATERIALIZED (
			SELECT id, wanted.pace FROM connections c JOIN unnest($1::uuid[], $2::smallint[]) wanted (id, pace) USING (id)
			FOR NO KEY UPDATE OF c SKIP LOCKED
		), changed AS (
			UPDATE connections c SET pace = free.pace FROM free WHERE c.id = free.id)
		SELECT property_id FROM connections WHERE id = ANY($1) AND id NOT IN (SELECT id FROM free)`, pgx.QueryExecModeCacheDescribe, ids, paces)
	return pgx.CollectRows(rows, pgx.RowTo[master.PropertyID])
}

const (
	// fastPollEvery leaves time for a check and a fetch within each minute.
	fastPollEvery = 58 * time.Second
	fastPollCheck = time.Second
	// Fast polls never fill more than this many of a daemon's workers.
	maxFastInFlight = maxWorkers / 2
)

// leaseFast takes connections that are due a fast poll, as many for each host as
// its routine budget has slots to spare now. Routine polls book their slots ahead
// and these never do, so they use only what would have gone unused.
func (s Scheduler) leaseFast(ctx context.Context, stalled []string, limit int) ([]leased, error) {
	if limit <= 0 {
		return nil, nil
	}
	gap, credit := s.Budget.lane(1 - urgentShare)
	// It hops from host to host in connections_paced. The coalesce keeps the planner off the index of due times.
	rows, _ := s.Pool.Query(ctx, `
		WITH RECURSIVE hosts (host) AS (
			SELECT min(remote_host) FROM connections WHERE pace > 0
			UNION ALL
			SELECT (SELECT min(remote_host) FROM connections WHERE pace > 0 AND remote_host > host) FROM hosts WHERE host IS NOT NULL
		), spare AS (
			SELECT host, least($6::int, 1 + floor(extract(epoch FROM nightbook_now() - greatest(routine_at, nightbook_now() - $4::interval))
				/ nullif(extract(epoch FROM $3::interval), 0)))::int AS slots FROM hosts LEFT JOIN host_budgets USING (host)
		), due AS (
			SELECT waiting.id FROM spare, LATERAL (
				SELECT id, pace, greatest(leased_at, succeeded_at) AS last FROM connections c
				WHERE remote_host = host AND pace > 0 AND greatest(leased_at, succeeded_at) <= nightbook_now() - $2::interval
					AND failures = 0 AND coalesce(poll_at > nightbook_now(), false) AND kind = ANY($5) AND `+notStalled+`
				ORDER BY pace DESC, greatest(leased_at, succeeded_at) LIMIT greatest(0, slots) FOR NO KEY UPDATE SKIP LOCKED) waiting
			ORDER BY pace DESC, last LIMIT $6)
		UPDATE connections c SET leased_at = nightbook_now() WHERE c.id = ANY(ARRAY(TABLE due))
		RETURNING `+leasedColumns, pgx.QueryExecModeCacheDescribe, stalled, fastPollEvery, gap, credit, KindsOf[Poller](s.Drivers), limit)
	return scanLeased(rows)
}

// putBackFast gives a connection its place again, after another poll took its slot.
func (s Scheduler) putBackFast(ctx context.Context, c Connection) {
	if _, err := s.Pool.Exec(ctx, `UPDATE connections SET leased_at = NULL WHERE id = $1 AND poll_at = $2`, c.ID, c.Health.NextPoll); err != nil {
		s.Log.Debug("a fast poll is left for the next minute", "connection", c.ID, "error", err)
	}
}
