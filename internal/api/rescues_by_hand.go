package api

import (
	"context"

	"github.com/jackc/pgx/v5"

	"nightbook/internal/account"
	"nightbook/master"
	"nightbook/reconcile/rescue"
)

type newRescue struct {
	Stay     string `json:"stay" doc:"A confirmed stay with a night still to come."`
	Reason   string `json:"reason" doc:"Why the guest cannot stay. The host and support see it, and the guest does not."`
	Sellable bool   `json:"room_sellable,omitempty" doc:"The room may go on sale once the guest has left it. Otherwise the case's nights are blocked."`
}

type supportPhoneJSON struct {
	Phone string `json:"phone" doc:"With its country code. If it is empty, guests are given their host's."`
}

func (s *server) byHandRoutes() {
	handle(s, operation{
		id: "create-rescue", route: "POST /v1/rescues", summary: "Open a case for a guest who cannot have their room, though there is no clash", creates: true,
		detail: "409 if the stay has such a case open already.",
	}, func(ctx context.Context, who account.Token, in *struct{ Body newRescue }) (Rescue, error) {
		c, err := s.app.OpenCase(ctx, who, master.CaseByHand{Stay: idOf[master.Stay](in.Body.Stay), Reason: in.Body.Reason, Sellable: in.Body.Sellable})
		return rescueOf(c), err
	})
	action(s, operation{id: "reopen-rescue-room", route: "POST /v1/rescues/{id}/reopen-room", summary: "Say that the room of a case by hand can be sold, and remove its blocks"},
		func(ctx context.Context, who account.Token, id master.CaseID) (master.Case, error) {
			return s.app.WorkCase(ctx, who, id, func(ctx context.Context, _ pgx.Tx, w *rescue.Work) error { return w.ReopenRoom(ctx) })
		}, rescueOf)
	handle(s, operation{id: "get-support-phone", route: "GET /v1/support-phone", summary: "Get the number that guests are given to call"},
		func(ctx context.Context, _ account.Token, _ *struct{}) (supportPhoneJSON, error) {
			number, err := s.app.SupportPhone(ctx)
			return supportPhoneJSON{number}, err
		})
	handle(s, operation{id: "put-support-phone", route: "PUT /v1/support-phone", summary: "Set the number that guests are given to call"},
		func(ctx context.Context, who account.Token, in *struct{ Body supportPhoneJSON }) (supportPhoneJSON, error) {
			number, err := s.app.SetSupportPhone(ctx, who, in.Body.Phone)
			return supportPhoneJSON{number}, err
		})
}
