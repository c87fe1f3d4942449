package api

import (
	"context"
	"time"

	"nightbook/internal/account"
	"nightbook/internal/app"
	"nightbook/master"
	"nightbook/master/refusal"
	"nightbook/reconcile/rescue"
)

type chosenCase struct {
	ID       string `json:"id"`
	Revision int    `json:"revision,omitempty" doc:"The one that you read. If it is given, a case that has changed since is left alone."`
}

type bulkHandover struct {
	Cases []chosenCase `json:"cases" doc:"Up to 1000."`
	To    string       `json:"to" doc:"A person's or a token's id. Empty puts the cases back in the queue, and your own takes them over."`
	Note  string       `json:"note,omitempty" doc:"Added to each case. It is internal, unless a host writes it or is given the cases."`
}

type leftCaseJSON struct {
	ID     string       `json:"id"`
	Code   refusal.Code `json:"code"`
	Detail string       `json:"detail"`
}

type handoverReportJSON struct {
	Done []Rescue       `json:"handed_over"`
	Left []leftCaseJSON `json:"left" doc:"The cases that stay as they were, and why."`
}

type colleagueJSON struct {
	ID       string     `json:"id" doc:"A person's, or a token's."`
	Name     string     `json:"name"`
	Role     string     `json:"role" enum:"support,operator"`
	OnDuty   bool       `json:"on_duty"`
	OffSince *time.Time `json:"off_duty_since,omitempty"`
	Open     int        `json:"open" doc:"How many cases they have."`
	Overdue  int        `json:"overdue"`
}

func colleagueOf(c rescue.Colleague) colleagueJSON {
	return colleagueJSON{c.ID, c.Name, c.Role, c.OffSince == nil, c.OffSince, c.Open, c.Overdue}
}

type dutyChange struct {
	OnDuty bool   `json:"on_duty"`
	To     string `json:"to,omitempty" doc:"The colleague who gets the cases. By default they return to the queue."`
	Note   string `json:"note,omitempty" doc:"An internal note for each of the cases."`
	Agent  string `json:"agent,omitempty" doc:"By default the caller. Anybody else takes an operator."`
}

type dutyJSON struct {
	OnDuty bool `json:"on_duty"`
	Moved  int  `json:"cases_moved"`
}

type noticeJSON struct {
	ID    string          `json:"id"`
	Kind  rescue.NewsKind `json:"kind" enum:"handed_over,taken_away,returned"`
	By    string          `json:"by"`
	Note  string          `json:"note,omitempty"`
	At    time.Time       `json:"at"`
	Cases []string        `json:"cases"`
}

func noticeOf(n rescue.Notice) noticeJSON {
	return noticeJSON{n.ID.String(), n.Kind, n.ActorName, n.Note, n.At, idTexts(n.Cases)}
}

type queueJSON struct {
	Open    int          `json:"open" doc:"A review counts as one case."`
	AtDoor  int          `json:"at_door"`
	Overdue int          `json:"overdue"`
	Unowned int          `json:"unowned"`
	Mine    int          `json:"mine"`
	Snoozed int          `json:"snoozed"`
	Reviews int          `json:"reviews"`
	Notices []noticeJSON `json:"notices" doc:"What colleagues have handed to you, taken from you, or returned to the queue with a note, in the last three days."`
}

func (s *server) queueSummary(ctx context.Context, who account.Token) (queueJSON, error) {
	q, err := s.app.Queue(ctx, who, rescue.QueueQuery{Tab: rescue.OpenTab}, master.Page[master.Case]{Limit: 1})
	if err != nil {
		return queueJSON{}, err
	}
	notices, err := s.app.Notices(ctx, who)
	return queueJSON{
		Open: q.Counts[rescue.OpenTab], AtDoor: q.Counts[rescue.AtDoorTab], Overdue: q.Counts[rescue.OverdueTab], Unowned: q.Counts[rescue.UnownedTab],
		Mine: q.Counts[rescue.MineTab], Snoozed: q.Counts[rescue.SnoozedTab], Reviews: q.Counts[rescue.ReviewTab], Notices: each(notices, noticeOf),
	}, err
}

func (s *server) teamRoutes() {
	handle(s, operation{
		id: "hand-over-rescues", route: "POST /v1/rescues/handover", summary: "Hand over many cases, with a note",
		detail: "A case that has closed, changed or gone to somebody else is listed under left, and holds up no other.",
	}, func(ctx context.Context, who account.Token, in *struct{ Body bulkHandover }) (handoverReportJSON, error) {
		r, err := s.app.HandOver(ctx, who, app.Handover{
			To: idOf[account.Token](in.Body.To), Note: in.Body.Note,
			Cases: each(in.Body.Cases, func(c chosenCase) app.ChosenCase {
				return app.ChosenCase{ID: idOf[master.Case](c.ID), Revision: c.Revision}
			}),
		})
		left := each(r.Left, func(l app.LeftCase) leftCaseJSON { return leftCaseJSON{l.Case.ID.String(), l.Why.Code, l.Why.Error()} })
		return handoverReportJSON{each(r.Done, rescueOf), left}, err
	})
	handle(s, operation{id: "get-queue", route: "GET /v1/queue", summary: "Count the open cases, and list your notices"},
		func(ctx context.Context, who account.Token, _ *struct{}) (queueJSON, error) {
			return s.queueSummary(ctx, who)
		})
	handle(s, operation{id: "dismiss-notice", route: "DELETE /v1/queue/notices/{id}", summary: "Dismiss one of your notices"},
		func(ctx context.Context, who account.Token, in *PathID[rescue.News]) (queueJSON, error) {
			if err := s.app.DismissNotice(ctx, who, in.id()); err != nil {
				return queueJSON{}, err
			}
			return s.queueSummary(ctx, who)
		})
	handle(s, operation{id: "list-team", route: "GET /v1/team", summary: "List support and the operators, with who is on duty"},
		func(ctx context.Context, who account.Token, _ *struct{}) (list[colleagueJSON], error) {
			team, err := s.app.Team(ctx, who)
			return list[colleagueJSON]{Items: each(team, colleagueOf)}, err
		})
	handle(s, operation{
		id: "set-duty", route: "PUT /v1/team/duty", summary: "Go on or off duty",
		detail: "Somebody who is off duty has no open case, can be handed none, and gets nothing at their own destinations.",
	}, func(ctx context.Context, who account.Token, in *struct{ Body dutyChange }) (dutyJSON, error) {
		b := in.Body
		moved, err := s.app.SetDuty(ctx, who, app.DutyChange{Agent: idOf[account.Token](b.Agent), On: b.OnDuty, To: idOf[account.Token](b.To), Note: b.Note})
		return dutyJSON{b.OnDuty, moved}, err
	})
}
