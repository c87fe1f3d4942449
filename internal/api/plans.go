package api

import (
	"context"
	"io"
	"time"

	"nightbook/internal/account"
	"nightbook/master"
	"nightbook/reconcile/rescue"
)

type planJSON struct {
	Mover       rescue.MoveRule `json:"mover" enum:"later,direct,cheapest" doc:"Who should move: the later booking, our own guest, or the one with the least penalty."`
	HostPercent int             `json:"host_percent" doc:"The host's share of every cost: 100 for the host, 0 for the platform."`
	Inherited   bool            `json:"inherited,omitempty" readOnly:"true"`
}

func planOf(p rescue.Plan) planJSON { return planJSON(p) }

type deadlinesJSON struct {
	WithinDay  int `json:"within_day_minutes" maximum:"43200"`
	WithinWeek int `json:"within_week_minutes" maximum:"43200"`
	Otherwise  int `json:"otherwise_minutes" maximum:"43200"`
}

func deadlinesOf(d master.Deadlines) deadlinesJSON {
	return deadlinesJSON{int(d.WithinDay.Minutes()), int(d.WithinWeek.Minutes()), int(d.Otherwise.Minutes())}
}

type statementQuery struct {
	PathID[master.Account]

	From date `query:"from"`
	To   date `query:"to"`
}

func (s *server) planRoutes() {
	setPlan := func(ctx context.Context, who account.Token, property master.PropertyID, p planJSON) (planJSON, error) {
		plan, err := s.app.SetRescuePlan(ctx, who, property, new(rescue.Plan(p)))
		return planOf(plan), err
	}
	action(s, operation{id: "get-plan", route: "GET /v1/properties/{id}/rescue-plan", summary: "Get a property's rescue plan"}, s.app.RescuePlan, planOf)
	handle(s, operation{id: "put-plan", route: "PUT /v1/properties/{id}/rescue-plan", summary: "Set a property's rescue plan, for cases from now on"},
		func(ctx context.Context, who account.Token, in *withBody[master.Property, planJSON]) (planJSON, error) {
			return setPlan(ctx, who, in.id(), in.Body)
		})
	action(s, operation{
		id: "delete-plan", route: "DELETE /v1/properties/{id}/rescue-plan", summary: "Go back to the installation's rescue plan",
		detail: "A host keeps a share that is below the installation's.",
	},
		func(ctx context.Context, who account.Token, id master.PropertyID) (rescue.Plan, error) {
			return s.app.SetRescuePlan(ctx, who, id, nil)
		}, planOf)
	handle(s, operation{id: "get-default-plan", route: "GET /v1/rescue-plan", summary: "Get the installation's rescue plan"},
		func(ctx context.Context, who account.Token, _ *struct{}) (planJSON, error) {
			plan, err := s.app.RescuePlan(ctx, who, master.PropertyID{})
			return planOf(plan), err
		})
	handle(s, operation{id: "put-default-plan", route: "PUT /v1/rescue-plan", summary: "Set the installation's rescue plan"},
		func(ctx context.Context, who account.Token, in *struct{ Body planJSON }) (planJSON, error) {
			return setPlan(ctx, who, master.PropertyID{}, in.Body)
		})
	handle(s, operation{id: "get-deadlines", route: "GET /v1/deadlines", summary: "Get how long cases and offers may take"},
		func(ctx context.Context, who account.Token, _ *struct{}) (deadlinesJSON, error) {
			d, err := s.app.Deadlines(ctx, who)
			return deadlinesOf(d), err
		})
	handle(s, operation{id: "put-deadlines", route: "PUT /v1/deadlines", summary: "Set how long new cases and offers may take"},
		func(ctx context.Context, who account.Token, in *struct{ Body deadlinesJSON }) (deadlinesJSON, error) {
			minutes := func(n int) time.Duration { return time.Duration(max(0, n)) * time.Minute }
			d, err := s.app.SetDeadlines(ctx, who, master.Deadlines{
				WithinDay: minutes(in.Body.WithinDay), WithinWeek: minutes(in.Body.WithinWeek), Otherwise: minutes(in.Body.Otherwise),
			})
			return deadlinesOf(d), err
		})

	download(s, operation{id: "get-statement", route: "GET /v1/accounts/{id}/statement", summary: "Get the costs and refunds of a host's own cases, as CSV"}, csvType,
		func(ctx context.Context, who account.Token, in *statementQuery, w io.Writer) (string, error) {
			dates, err := optionalRange(in.From, in.To)
			if err != nil {
				return "", err
			}
			return "statement.csv", s.app.WriteStatement(ctx, who, in.id(), dates, w)
		})
}
