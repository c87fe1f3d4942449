package rescue

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"

	"nightbook/internal/infra/prune"
	"nightbook/master"
)

// NewsKind is something that agents are told of a case. Its values are stored, and name messages and webhooks.
type NewsKind string

// A change of owner.
const (
	NewsHandedOver NewsKind = "handed_over" // To the agent.
	NewsTakenAway  NewsKind = "taken_away"  // From the agent.
	NewsReturned   NewsKind = "returned"    // To the queue.
)

// What happens to a case that the agent has.
const (
	NewsOverdue  NewsKind = "overdue" // It is the whole team's too.
	NewsAtDoor   NewsKind = "at_door"
	NewsNoted    NewsKind = "noted"
	NewsAccepted NewsKind = "offer_accepted"
	NewsDeclined NewsKind = "offer_declined"
	NewsLapsed   NewsKind = "offer_lapsed"
	NewsReopened NewsKind = "reopened" // It is recorded whoever has the case, so that the team's alert can say so.
)

var newsOfActions = map[Action]NewsKind{
	ActionOfferAccepted: NewsAccepted, ActionOfferDeclined: NewsDeclined, ActionOfferLapsed: NewsLapsed,
	ActionReopened: NewsReopened, ActionUndone: NewsReopened,
}

// PruneNews selects the news that is too old to be of use. Its notes may name guests.
var PruneNews = prune.Rule{Table: "case_news", Life: 3 * prune.Day, Where: `at < cutoff`}

// News is one thing to tell of one case.
type News struct {
	Case      master.CaseID
	Kind      NewsKind
	Agent     string // Whom it concerns most, as [master.CaseHandling.Owner] names them.
	Actor     string // Who did it, named likewise.
	ActorName string
}

// tellOf records the news in a line of the trail, if there is any.
func (w *Work) tellOf(ctx context.Context, e Entry) error {
	switch kind := newsOfActions[e.Action]; {
	case e.Action == ActionEscalated:
		return w.tellTeam(ctx, NewsOverdue, "")
	case kind == NewsReopened:
		return w.tellTeam(ctx, kind, "")
	case e.About.AtDoor != nil && *e.About.AtDoor:
		return w.tell(ctx, w.Case.Owner, NewsAtDoor, "")
	case kind != "":
		return w.tell(ctx, w.Case.Owner, kind, "")
	}
	return nil
}

// tell records news for an agent, unless they did it themselves.
func (w *Work) tell(ctx context.Context, agent string, kind NewsKind, note string) error {
	if agent == "" || agent == w.agent.owner() {
		return nil
	}
	return w.addNews(ctx, agent, kind, note)
}

func (w *Work) tellTeam(ctx context.Context, kind NewsKind, note string) error {
	return w.addNews(ctx, w.Case.Owner, kind, note)
}

func (w *Work) addNews(ctx context.Context, agent string, kind NewsKind, note string) error {
	_, err := w.tx.Exec(ctx, `INSERT INTO case_news (id, case_id, kind, agent, actor, actor_name, note) VALUES ($1, $2, $3, $4, $5, $6, $7)`,
		master.NewID[News](), w.Case.ID, kind, agent, w.agent.owner(), w.agent.Name, note)
	return err
}

// TakeNews returns the news that has not been announced, oldest first. Once tx commits, it has been.
func TakeNews(ctx context.Context, tx pgx.Tx) ([]News, error) {
	rows, _ := tx.Query(ctx, `
		WITH taken AS (UPDATE case_news SET announced = true WHERE NOT announced RETURNING *)
		SELECT case_id, kind, agent, actor, actor_name FROM taken ORDER BY id`)
	return pgx.CollectRows(rows, pgx.RowToStructByPos[News])
}

// Notice tells an agent of the cases that one colleague has handed to them, taken from them, or returned to the queue, with one note.
type Notice struct {
	ID        master.ID[News] // Of its latest case's news.
	Kind      NewsKind
	ActorName string
	Note      string
	At        time.Time
	Cases     []master.CaseID
}

// Notices lists those that the agent has yet to dismiss, the latest first. A case is left out once the news of it is no longer so.
// Cases that return to the queue make one only if they come with a note, which is internal.
func Notices(ctx context.Context, q master.Querier, a Agent) ([]Notice, error) {
	rows, _ := q.Query(ctx, `
		SELECT max(n.id::text)::uuid, n.kind, n.actor_name, n.note, max(n.at), array_agg(DISTINCT n.case_id)
		FROM case_news n JOIN cases c ON c.id = n.case_id JOIN properties p ON p.id = c.property_id AND p.deleted_at IS NULL
		WHERE $1 <> ALL(n.seen_by) AND ($4::uuid IS NULL OR p.account_id = $4)
			AND (n.kind = $2 AND n.agent = $1 AND c.owner = $1 AND c.closed_at IS NULL
				OR n.kind = $3 AND n.agent = $1 AND c.owner <> $1
				OR n.kind = $5 AND $4 IS NULL AND n.note <> '' AND n.actor <> $1 AND c.owner = '' AND c.closed_at IS NULL)
		GROUP BY n.kind, n.actor_name, n.note ORDER BY 1 DESC`, a.owner(), NewsHandedOver, NewsTakenAway, a.Account, NewsReturned)
	return pgx.CollectRows(rows, pgx.RowToStructByPos[Notice])
}

// DismissNotice hides one of the agent's notices. Cases that have joined it since it was read remain.
func DismissNotice(ctx context.Context, tx pgx.Tx, a Agent, id master.ID[News]) error {
	_, err := tx.Exec(ctx, `
		UPDATE case_news n SET seen_by = n.seen_by || $1::text FROM case_news last
		WHERE last.id = $2 AND (n.kind, n.actor_name, n.note) = (last.kind, last.actor_name, last.note) AND n.id <= $2
			AND n.agent IN ($1, '') AND $1 <> ALL(n.seen_by)`, a.owner(), id)
	return err
}
