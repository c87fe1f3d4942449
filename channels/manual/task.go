package manual

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"

	"nightbook/master"
	"nightbook/master/night"
	"nightbook/master/refusal"
)

// Action is what a task asks for.
type Action string

// The actions.
const (
	Close  Action = "close"
	Reopen Action = "reopen"
)

// State is where a task is in its life.
type State string

// The states of a task. One that is merged or withdrawn can still be ticked, since
// the host may have done it before they knew.
const (
	Open      State = "open"
	Done      State = "done"
	Merged    State = "merged"    // A newer task has its nights, and more.
	Withdrawn State = "withdrawn" // Some of it is no longer wanted. A newer task has any that is.
)

// TaskID identifies a task.
type TaskID = master.ID[Task]

// Task asks the host to close or reopen some nights on a site. A connection has at
// most one open for each action. Its nights never change: a new task replaces it.
type Task struct {
	ID         TaskID
	Property   master.PropertyID
	Room       master.RoomID
	Connection master.ConnectionID
	Site       string
	Action     Action
	Nights     night.Set
	State      State
	Asked      time.Time // When the first of the tasks that it replaces was made.
	Told       time.Time // When the host was last alerted.
	Reminders  int       // Alerts after the first, since it last gained a night.
	Ended      *time.Time
	DoneBy     string
}

// Filter selects tasks. A zero field does not narrow.
type Filter struct {
	master.Scope

	Connection master.ConnectionID
	State      State

	id TaskID
}

// Tasks lists tasks, newest first.
func Tasks(ctx context.Context, q master.Querier, f Filter, page master.Page[Task]) ([]Task, error) {
	rows, _ := q.Query(ctx, `
		SELECT t.id, t.property_id, c.room_id, c.id, c.site, t.action, t.nights, t.state, t.asked_at, t.told_at, t.reminders,
			t.ended_at, t.done_by
		FROM tasks t JOIN connections c ON c.id = t.connection_id JOIN properties p ON p.id = t.property_id
		WHERE ($1::uuid IS NULL OR p.account_id = $1) AND ($2::uuid IS NULL OR p.id = $2) AND ($3::uuid IS NULL OR t.id = $3)
			AND ($4::uuid IS NULL OR c.id = $4) AND ($5 = '' OR t.state = $5) AND ($6::uuid IS NULL OR t.id < $6)
		ORDER BY t.id DESC LIMIT nullif($7, 0)`,
		pgx.QueryExecModeCacheDescribe, f.Account, f.Property, f.id, f.Connection, f.State, page.After, page.Limit)
	return pgx.CollectRows(rows, pgx.RowToStructByPos[Task])
}

// GetTask returns one task.
func GetTask(ctx context.Context, q master.Querier, id TaskID) (Task, error) {
	if id.IsZero() { // It would not narrow the list.
		return Task{}, refusal.Missing("task")
	}
	tasks, err := Tasks(ctx, q, Filter{id: id}, master.Page[Task]{})
	if err != nil {
		return Task{}, err
	}
	if len(tasks) == 0 {
		return Task{}, refusal.Missing("task")
	}
	return tasks[0], nil
}
