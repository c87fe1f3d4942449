package api

import (
	"context"
	"time"

	"nightbook/internal/account"
	"nightbook/internal/locale"
	"nightbook/internal/notify"
	"nightbook/master"
	"nightbook/master/ground"
)

type alertJSON struct {
	ID         string           `json:"id"`
	Property   string           `json:"property,omitempty"`
	Kind       master.AlertKind `json:"kind"`
	Message    string           `json:"message"`
	Room       string           `json:"room,omitempty"`
	Stay       string           `json:"stay,omitempty"`
	Connection string           `json:"connection,omitempty"`
	Nights     []rangeJSON      `json:"nights"`
	Answers    []ground.Answer  `json:"answers,omitempty" doc:"If it is a question, what it can be answered with. The likely one comes first."`
	Entry      string           `json:"entry,omitempty" doc:"For same_guest: the site's stay that may be the guest of stay."`
	Wakes      *time.Time       `json:"wakes,omitempty" doc:"When a question becomes urgent."`
	Opened     time.Time        `json:"opened"`
	Closed     *time.Time       `json:"closed,omitempty"`
}

func (s *server) alertOf(a master.Alert) alertJSON {
	out := alertJSON{
		ID: a.ID.String(), Property: idText(a.Property), Kind: a.Kind, Room: idText(a.Room), Stay: idText(a.Stay),
		Message:    notify.Words(locale.Printer{Language: locale.English}, s.app.Sites(), a),
		Connection: idText(a.Seller.ID), Nights: rangesOf(a.Nights), Opened: a.Opened, Closed: a.Closed, Answers: a.Answers, Wakes: a.UrgentAt,
	}
	if a.Kind == master.SameGuest {
		out.Entry = idText(a.OtherStay())
	}
	return out
}

type alertsQuery struct {
	Paging

	State    string `query:"state" enum:"open,all" default:"open"`
	Property string `query:"property"`
}

type alertAnswer struct {
	Answer ground.Answer `json:"answer" doc:"One of the alert's answers."`
}

func (s *server) alertRoutes() {
	handle(s, operation{id: "list-alerts", route: "GET /v1/alerts", summary: "List what a host should know or decide, newest first"},
		func(ctx context.Context, who account.Token, in *alertsQuery) (list[alertJSON], error) {
			return paged(in.Paging, func(p master.Page[master.Alert]) ([]master.Alert, error) {
				return s.app.Alerts(ctx, who, idOf[master.Property](in.Property), in.State == "all", p)
			}, func(a master.Alert) master.AlertID { return a.ID }, s.alertOf)
		})
	handle(s, operation{id: "answer-alert", route: "POST /v1/alerts/{id}/answer", summary: "Answer an alert that is a question"},
		func(ctx context.Context, who account.Token, in *withBody[master.Alert, alertAnswer]) (alertJSON, error) {
			a, err := s.app.AnswerAlert(ctx, who, in.id(), in.Body.Answer)
			return s.alertOf(a), err
		})
	action(s, operation{id: "dismiss-alert", route: "POST /v1/alerts/{id}/dismiss", summary: "Close an alert, changing nothing else"},
		s.app.DismissAlert, s.alertOf)
}
