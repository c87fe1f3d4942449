package rescue

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"

	"nightbook/master"
	"nightbook/master/refusal"
)

// SetDuty records whether an agent is on duty. It moves no case: see [Work.ReturnIfOffDuty].
func SetDuty(ctx context.Context, tx pgx.Tx, a Agent, on bool) error {
	sql := `INSERT INTO off_duty (agent) VALUES ($1) ON CONFLICT DO NOTHING`
	if on {
		sql = `DELETE FROM off_duty WHERE agent = $1`
	}
	_, err := tx.Exec(ctx, sql, a.owner())
	return err
}

// Retire puts off duty somebody who has been removed or has left the team.
func Retire(ctx context.Context, tx pgx.Tx, a Agent) error {
	_, err := tx.Exec(ctx, `INSERT INTO off_duty (agent, has_left) VALUES ($1, true) ON CONFLICT (agent) DO UPDATE SET has_left = true`, a.owner())
	return err
}

// OffDutySince returns when the agent went off duty, or nil if they are on it.
func OffDutySince(ctx context.Context, q master.Querier, a Agent) (since *time.Time, err error) {
	err = q.QueryRow(ctx, `SELECT min(since) FROM off_duty WHERE agent = $1`, a.owner()).Scan(&since)
	return since, err
}

func checkOnDuty(ctx context.Context, q master.Querier, a Agent, refused error) error {
	since, err := OffDutySince(ctx, q, a)
	if since != nil {
		return refused
	}
	return err
}

// CheckAvailable refuses somebody who can be handed no case, since they are off duty.
func CheckAvailable(ctx context.Context, q master.Querier, to Agent) error {
	return checkOnDuty(ctx, q, to, refusal.New(refusal.Conflict, "duty.they_are_off", "Name", to.Name).At("to"))
}

// CasesOfOffDuty lists the open cases whose owners are off duty: one may have
// reopened since they left, or have been handed to them just as they did.
func CasesOfOffDuty(ctx context.Context, q master.Querier) ([]master.CaseID, error) {
	rows, _ := q.Query(ctx, `SELECT c.id FROM cases c JOIN off_duty d ON d.agent = c.owner WHERE c.closed_at IS NULL ORDER BY c.property_id`)
	return pgx.CollectRows(rows, pgx.RowTo[master.CaseID])
}

// ReturnIfOffDuty puts an open case back in the queue if its owner is off duty. The note may be empty.
func (w *Work) ReturnIfOffDuty(ctx context.Context, note string) error {
	var off, left bool
	err := w.tx.QueryRow(ctx, `SELECT count(*) > 0, coalesce(bool_or(has_left), false) FROM off_duty WHERE agent = $1`, w.Case.Owner).Scan(&off, &left)
	if err != nil || !off || w.Case.Closed != nil {
		return err
	}
	return w.assign(ctx, Agent{}, Entry{Action: ActionReturned, Detail: w.Case.OwnerName, About: About{Left: left}}, note)
}

// Colleague is one of support or the operators, as the others see them.
type Colleague struct {
	ID, Name string // A person's, or a token's.
	Role     string
	Person   bool
	OffSince *time.Time // Nil while they are on duty.
	Open     int        // Their cases.
	Overdue  int
}

// Team lists those who work cases, the ones on duty first. It leaves out a person who
// has never signed in, and an operator's token, unless they have a case.
func Team(ctx context.Context, q master.Querier) ([]Colleague, error) {
	rows, _ := q.Query(ctx, `
		WITH agents (id, name, role, person, works) AS (
			SELECT id::text, name, role, true, password IS NOT NULL OR EXISTS (SELECT FROM sessions WHERE person_id = p.id) FROM people p
			UNION ALL
			SELECT id::text, name, role, false, role = 'support' FROM tokens
		), held AS (
			SELECT c.owner, count(*) AS open, count(*) FILTER (WHERE c.review_id IS NULL AND c.due_at <= nightbook_now()) AS overdue
			FROM cases c JOIN properties p ON p.id = c.property_id WHERE c.closed_at IS NULL AND p.deleted_at IS NULL GROUP BY c.owner)
		SELECT a.id, a.name, a.role, a.person, d.since, coalesce(h.open, 0), coalesce(h.overdue, 0)
		FROM agents a LEFT JOIN off_duty d ON d.agent = a.id LEFT JOIN held h ON h.owner = a.id
		WHERE a.role IN ('support', 'operator') AND (a.works OR h.open > 0) ORDER BY d.since IS NOT NULL, lower(a.name), a.id`)
	return pgx.CollectRows(rows, pgx.RowToStructByPos[Colleague])
}
