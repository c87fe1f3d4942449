package channels

import (
	"context"
	"time"
)

// Pace is a connection's claim to extra polls between its ordinary ones.
type Pace int16

// The paces. When there is not budget enough for all, the highest goes first.
const (
	Ordinary Pace = iota
	Brisk
	JustSold
)

const (
	// extraAfter leaves time for a check and a fetch within each minute.
	extraAfter = 58 * time.Second
	extraCheck = time.Second
	// Extra polls never fill more than this many of a daemon's workers.
	maxExtraInFlight = maxPollsInFlight / 2
)

// leaseExtra takes connections that are due an extra poll, as many for each host as
// its routine budget has slots to spare now. Ordinary polls book their slots ahead
// and these never do, so they use only what would have gone unused.
func (s Scheduler) leaseExtra(ctx context.Context, limit int) ([]Connection, error) {
	if limit <= 0 {
		return nil, nil
	}
	gap, credit := s.Budget.lane(1 - urgentShare)
	return scanConnections(s.Pool.Query(ctx, `
		WITH waiting AS (
			SELECT id, remote_host, pace, greatest(leased_at, succeeded_at) AS last,
				row_number() OVER (PARTITION BY remote_host ORDER BY pace DESC, greatest(leased_at, succeeded_at)) - 1 AS ahead
			FROM connections WHERE pace > 0 AND failures = 0 AND poll_at > nightbook_now() AND kind = ANY($5)
				AND greatest(leased_at, succeeded_at) <= nightbook_now() - $2::interval
		), affordable AS (
			SELECT id FROM waiting w LEFT JOIN host_budgets b ON b.host = w.remote_host
			WHERE $3::interval = '0' OR greatest(b.routine_at, nightbook_now() - $4::interval) + ahead * $3::interval <= nightbook_now()
			ORDER BY pace DESC, last LIMIT $1
		), due AS MATERIALIZED (
			SELECT id FROM connections WHERE id IN (TABLE affordable) AND coalesce(leased_at <= nightbook_now() - $2::interval, true)
			FOR NO KEY UPDATE SKIP LOCKED)
		UPDATE connections c SET leased_at = nightbook_now() FROM due WHERE c.id = due.id
		RETURNING `+connectionColumns, limit, extraAfter, gap, credit, s.kinds()))
}

// putBackExtra gives a connection its place again, after another poll took its slot.
func (s Scheduler) putBackExtra(ctx context.Context, c Connection) {
	if _, err := s.Pool.Exec(ctx, `UPDATE connections SET leased_at = NULL WHERE id = $1 AND poll_at = $2`, c.ID, c.Health.NextPoll); err != nil {
		s.Log.Debug("an extra poll is left for the next minute", "connection", c.ID, "error", err)
	}
}
