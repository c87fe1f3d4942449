package api

import (
	"context"
	"time"

	"nightbook/internal/account"
	"nightbook/internal/app"
	"nightbook/master"
)

type subscriptionJSON struct {
	ID      string    `json:"id"`
	App     string    `json:"app"`
	Status  string    `json:"status" enum:"ok,failing,paused"`
	Push    *pushJSON `json:"push"`
	Secret  string    `json:"secret,omitempty" doc:"Signs its webhooks. It is shown only once."`
	Created time.Time `json:"created"`
}

func subscriptionOf(c app.Connection) subscriptionJSON {
	return subscriptionJSON{c.ID.String(), c.Name, statusWord(c.Status), pushOf(c.Push), c.Secret, c.Created}
}

type newSubscription struct {
	CallbackURL string `json:"callback_url"`
	App         string `json:"app,omitempty" doc:"For an operator: the name on the app's seller tokens."`
}

type subscriptionChange struct {
	CallbackURL string `json:"callback_url" minLength:"1"`
}

func (s *server) subscriptionRoutes() {
	handle(s, operation{
		id: "create-subscription", route: "POST /v1/subscriptions", summary: "Subscribe a booking app to every property", creates: true,
		detail: "It is sent all availability, and news of its own holds and bookings.",
	}, func(ctx context.Context, who account.Token, in *struct{ Body newSubscription }) (subscriptionJSON, error) {
		c, err := s.app.Subscribe(ctx, who, in.Body.App, in.Body.CallbackURL)
		return subscriptionOf(c), err
	})
	handle(s, operation{id: "list-subscriptions", route: "GET /v1/subscriptions", summary: "List subscriptions and their health"},
		func(ctx context.Context, who account.Token, _ *struct{}) (list[subscriptionJSON], error) {
			all, err := s.app.Subscriptions(ctx, who)
			return list[subscriptionJSON]{Items: each(all, subscriptionOf)}, err
		})
	handle(s, operation{id: "update-subscription", route: "PATCH /v1/subscriptions/{id}", summary: "Change a subscription's callback"},
		func(ctx context.Context, who account.Token, in *withBody[master.Connection, subscriptionChange]) (subscriptionJSON, error) {
			c, err := s.app.ResendSubscription(ctx, who, in.id(), in.Body.CallbackURL)
			return subscriptionOf(c), err
		})
	action(s, operation{id: "resend-subscription", route: "POST /v1/subscriptions/{id}/resend", summary: "End any pause, and push all availability again"},
		func(ctx context.Context, who account.Token, id master.ConnectionID) (app.Connection, error) {
			return s.app.ResendSubscription(ctx, who, id, "")
		}, subscriptionOf)
	action(s, operation{id: "rotate-subscription", route: "POST /v1/subscriptions/{id}/rotate", summary: "Replace a subscription's secret"},
		s.app.RotateSubscription, subscriptionOf)
	action(s, operation{id: "delete-subscription", route: "DELETE /v1/subscriptions/{id}", summary: "End a subscription"}, s.app.Unsubscribe, subscriptionOf)
}
