package installation

import (
	"context"
	"slices"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"nightbook/channels"
	"nightbook/internal/exposure"
	"nightbook/internal/infra/jobs"
	"nightbook/master"
)

// workingWithin is how lately some job has run if a daemon is at work. Several run every few seconds.
const workingWithin = 30 * time.Second

// Status is the figures of the whole installation.
type Status struct {
	channels.Backlog

	Now               time.Time
	Properties, Rooms int
	// OpenCases leaves out those in a host's review, as OverdueCases does.
	OpenCases, OverdueCases int
	OpenAlerts              int
	Exposed                 int  // Stays whose nights some site is still selling.
	Broken                  bool // The last check of the calendar found a fault.
	BackedUp, RestoredFrom  *time.Time
	Jobs                    []jobs.State
}

// Working reports whether some daemon is doing the periodic work.
func (s Status) Working() bool {
	return slices.ContainsFunc(s.Jobs, func(j jobs.State) bool { return j.Succeeded != nil && s.Now.Sub(*j.Succeeded) < workingWithin })
}

// ReadStatus reads no night and few stays, so it can be asked for every few seconds.
func ReadStatus(ctx context.Context, pool *pgxpool.Pool, pollEvery time.Duration, periodic []jobs.Job) (s Status, err error) {
	err = pool.QueryRow(ctx, `
		SELECT nightbook_now(), (SELECT count(*) FROM properties WHERE deleted_at IS NULL),
			(SELECT count(*) FROM rooms r JOIN properties p ON p.id = r.property_id WHERE r.deleted_in IS NULL AND p.deleted_at IS NULL),
			c.open, c.overdue, a.open, a.broken, backed_up_at, restored_from
		FROM installation,
			(SELECT count(*) AS open, count(*) FILTER (WHERE due_at <= nightbook_now()) AS overdue
				FROM cases WHERE closed_at IS NULL AND review_id IS NULL) c,
			(SELECT count(*) AS open, coalesce(bool_or(kind = $1), false) AS broken FROM alerts WHERE closed_at IS NULL) a`, master.CalendarBroken).
		Scan(&s.Now, &s.Properties, &s.Rooms, &s.OpenCases, &s.OverdueCases, &s.OpenAlerts, &s.Broken, &s.BackedUp, &s.RestoredFrom)
	if err != nil {
		return s, err
	}
	if s.Backlog, err = channels.GetBacklog(ctx, pool, pollEvery); err != nil {
		return s, err
	}
	if s.Exposed, err = exposure.Count(ctx, pool, master.Scope{}); err != nil {
		return s, err
	}
	s.Jobs, err = jobs.States(ctx, pool, periodic...)
	return s, err
}
