package master

import (
	"cmp"
	"context"
	"time"

	"github.com/jackc/pgx/v5"

	"nightbook/master/night"
)

const day = 24 * time.Hour

// Deadlines are how long a case may take, by how soon its guest arrives.
type Deadlines struct {
	WithinDay, WithinWeek, Otherwise time.Duration
}

const selectDeadlines = `SELECT within_day, within_week, otherwise FROM deadlines`

func (d *Deadlines) scan(row pgx.Row) error {
	return row.Scan(&d.WithinDay, &d.WithinWeek, &d.Otherwise)
}

// GetDeadlines returns the installation's deadlines.
func GetDeadlines(ctx context.Context, q Querier) (Deadlines, error) {
	var d Deadlines
	err := d.scan(q.QueryRow(ctx, selectDeadlines))
	return d, err
}

// SetDeadlines changes the deadlines of the cases that open from now on.
func SetDeadlines(ctx context.Context, tx pgx.Tx, d Deadlines) error {
	check := func(field string, allow time.Duration) error { return checkBetween(field, allow, time.Minute, 30*day) }
	if err := cmp.Or(check("within_day_minutes", d.WithinDay), check("within_week_minutes", d.WithinWeek), check("otherwise_minutes", d.Otherwise)); err != nil {
		return err
	}
	_, err := tx.Exec(ctx, `UPDATE deadlines SET (within_day, within_week, otherwise) = ($1, $2, $3)`, d.WithinDay, d.WithinWeek, d.Otherwise)
	return err
}

// Arrival returns the earliest that a guest for those nights could arrive.
func (p Property) Arrival(nights night.Set) time.Time { return nights.Bounds().From.Start(p.Zone) }

// TimeAllowed returns the time allowed when arrival is that far off.
func (d Deadlines) TimeAllowed(untilArrival time.Duration) time.Duration {
	switch {
	case untilArrival <= day:
		return d.WithinDay
	case untilArrival <= 7*day:
		return d.WithinWeek
	default:
		return d.Otherwise
	}
}

// due is the earliest of the deadline at opening and those that take over as
// arrival nears.
func (d Deadlines) due(opened, arrival time.Time) time.Time {
	deadline := opened.Add(d.TimeAllowed(arrival.Sub(opened)))
	for _, near := range []time.Duration{7 * day, day} {
		if from := arrival.Add(-near); from.After(opened) && from.Add(d.TimeAllowed(near)).Before(deadline) {
			deadline = from.Add(d.TimeAllowed(near))
		}
	}
	return deadline.UTC()
}
