package manual

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"nightbook/channels"
	"nightbook/channels/feed"
	"nightbook/master"
	"nightbook/master/night"
	"nightbook/master/refusal"
)

// tailFrom is how far ahead a closure that runs to the horizon must begin to make
// no task. It gains a night every day, and would otherwise make a task every day.
const tailFrom = 540

// Review brings up to date the tasks of the connections in scope, and reminds the host
// of those that are overdue. One that fails does not hold up the rest.
func (s *Service) Review(ctx context.Context, scope master.Scope) error {
	rows, _ := s.Pool.Query(ctx, `
		SELECT m.connection_id FROM manuals m JOIN properties p ON p.id = m.property_id
		WHERE (m.reviewed_version < p.version OR m.reviewed_until <= nightbook_now())
			AND ($1::uuid IS NULL OR p.account_id = $1) AND ($2::uuid IS NULL OR p.id = $2)`, scope.Account, scope.Property)
	stale, err := pgx.CollectRows(rows, pgx.RowTo[master.ConnectionID])
	if err != nil {
		return fmt.Errorf("find the connections to review: %w", err)
	}
	var errs []error
	for _, id := range stale {
		err := pgx.BeginFunc(ctx, s.Pool, func(tx pgx.Tx) error { return review(ctx, tx, id) })
		if err != nil && refusal.CodeOf(err) != refusal.NotFound {
			errs = append(errs, fmt.Errorf("review the tasks of connection %s: %w", id, err))
		}
	}
	return errors.Join(errs...)
}

// reviewer is one connection's tasks at one version of its property.
type reviewer struct {
	tx         pgx.Tx
	connection channels.Connection
	now        time.Time
	tonight    night.Night
	highRisk   night.Set
}

func review(ctx context.Context, tx pgx.Tx, id master.ConnectionID) error {
	// The first keeps writers out without raising the version, and the second other reviewers.
	batch := &pgx.Batch{}
	batch.Queue(`SELECT FROM properties WHERE id = (SELECT property_id FROM manuals WHERE connection_id = $1) FOR SHARE`, id)
	batch.Queue(`SELECT FROM manuals WHERE connection_id = $1 FOR NO KEY UPDATE`, id)
	if err := tx.SendBatch(ctx, batch).Close(); err != nil {
		return err
	}
	c, err := channels.Get(ctx, tx, id)
	if err != nil {
		return err
	}
	p, err := master.GetProperty(ctx, tx, c.Property)
	if err != nil {
		return err
	}
	view, err := master.ReadView(ctx, tx, c.Property, c.Room, night.SetOf(night.Range{From: p.Open.To - master.HorizonDays - 1, To: p.Open.To}))
	if err != nil {
		return err
	}
	wanted, err := wantedOf(ctx, tx, view.WithoutHolds().WithoutNotice(), id)
	if err != nil {
		return err
	}
	highRisk, err := channels.HighRiskNights(ctx, tx, c.Property)
	if err != nil {
		return err
	}
	open, err := Tasks(ctx, tx, Filter{Connection: id, State: Open}, master.Page[Task]{})
	if err != nil {
		return err
	}
	r := reviewer{tx, c, view.Now, view.Tonight(), highRisk[c.Property]}
	until := night.NextMidnightOrNoon(view.Now, p.Zone)
	for _, action := range []Action{Reopen, Close} {
		old := Task{Action: action}
		if i := slices.IndexFunc(open, func(t Task) bool { return t.Action == action }); i >= 0 {
			old = open[i]
		}
		task, err := r.revise(ctx, old, wanted[action])
		if err != nil {
			return err
		}
		if next := r.nextReminder(task); !task.ID.IsZero() && next.Before(until) {
			until = next
		}
	}
	_, err = tx.Exec(ctx, `UPDATE manuals SET reviewed_version = $2, reviewed_until = $3 WHERE connection_id = $1`, id, p.Version, until)
	return err
}

// wantedOf returns the nights on which the site differs from the calendar.
func wantedOf(ctx context.Context, q master.Querier, view *master.View, id master.ConnectionID) (map[Action]night.Set, error) {
	closures, err := feed.ReadClosures(ctx, q, view, id)
	if err != nil {
		return nil, err
	}
	toClose, toReopen := closures.Due.Minus(closures.Given), closures.Given.Minus(closures.Due)
	if runs := toClose.Runs(); len(runs) > 0 {
		if last := runs[len(runs)-1]; last.To == view.Property.Open.To && last.From >= view.Today().Add(tailFrom) {
			toClose = toClose.Before(endOfNeed(view, last))
		}
	}
	for _, stay := range view.Stays() {
		if stay.Connection == id && stay.Kind == master.Booking && view.Room.Units == 1 {
			toReopen = toReopen.Minus(stay.Nights) // The site's own guest is in the room.
		}
	}
	return map[Action]night.Set{Close: toClose, Reopen: toReopen}, nil
}

// endOfNeed returns the night after the last of the tail that cannot be left on
// sale, because it has a guest or a handover waits on it.
func endOfNeed(view *master.View, tail night.Range) night.Night {
	needed := func(r master.ClosureReason) bool {
		return r.Cause == master.CauseAllotted || r.Cause == master.CauseStay && r.Stay.Kind == master.Booking
	}
	end := tail.To
	for end > tail.From && !slices.ContainsFunc(view.WhyClosed(end-1), needed) {
		end--
	}
	return end
}

// revise returns the task that is open for those nights, in place of old. Either
// has a zero id if there is none.
func (r reviewer) revise(ctx context.Context, old Task, nights night.Set) (Task, error) {
	was, task := old.Nights.From(r.tonight), old
	if nights.Empty() || !nights.Equal(was) {
		state := Withdrawn
		if !was.Empty() && was.Minus(nights).Empty() {
			state = Merged
		}
		if _, err := r.tx.Exec(ctx, `UPDATE tasks SET state = $2, ended_at = $3 WHERE id = $1`, old.ID, state, r.now); err != nil {
			return task, err
		}
		if nights.Empty() {
			return Task{}, r.clearAlerts(ctx, old.Action)
		}
		task.ID, task.Nights = master.NewID[Task](), nights
	}
	if !nights.Overlaps(was) {
		task.Asked = r.now
	}
	var err error
	switch {
	case !nights.Minus(was).Empty():
		task.Told, task.Reminders = r.now, 0
		err = r.alert(ctx, task)
	case !r.nextReminder(task).After(r.now):
		task.Told, task.Reminders = r.now, task.Reminders+1
		err = r.alert(ctx, task)
	case task.ID != old.ID:
		err = r.narrowAlert(ctx, task)
	default:
		return task, nil
	}
	if err != nil {
		return task, err
	}
	_, err = r.tx.Exec(ctx, `
		INSERT INTO tasks (id, connection_id, property_id, action, nights, asked_at, told_at, reminders) VALUES ($1, $2, $3, $4, $5, $6, $7, $8)
		ON CONFLICT (id) DO UPDATE SET told_at = $7, reminders = $8`,
		task.ID, r.connection.ID, r.connection.Property, task.Action, task.Nights, task.Asked, task.Told, task.Reminders)
	return task, err
}
