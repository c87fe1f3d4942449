package api

import (
	"context"
	"time"

	"nightbook/internal/account"
	"nightbook/internal/locale"
	"nightbook/internal/notify"
	"nightbook/master"
)

type destinationJSON struct {
	ID          string          `json:"id"`
	Account     string          `json:"account,omitempty" doc:"Absent if it is the installation's, or an agent's."`
	Agent       string          `json:"agent,omitempty" doc:"Set if it is an agent's own."`
	Topics      []notify.Topic  `json:"topics,omitempty"`
	Kind        notify.Kind     `json:"kind"`
	Label       string          `json:"label" doc:"The mail address, or the URL's host. The URL itself is never shown."`
	Bookings    bool            `json:"bookings"`
	Language    locale.Language `json:"language"`
	Secret      string          `json:"secret,omitempty" doc:"A webhook's signing secret. It is shown once."`
	Waiting     int             `json:"waiting" doc:"Messages not yet delivered."`
	Failures    int             `json:"failures" doc:"In a row; 0 if the last attempt succeeded."`
	LastError   string          `json:"last_error,omitempty"`
	LastDetail  string          `json:"last_error_detail,omitempty" doc:"The mail library's own words. Only in an operator's list."`
	Stopped     *time.Time      `json:"stopped,omitempty" doc:"When it answered 410, or was found to be no ntfy topic. A test starts it again."`
	HeldUntil   *time.Time      `json:"held_until,omitempty" doc:"Routine ntfy messages wait until then. Urgent ones do not."`
	LastFailure *time.Time      `json:"last_failure,omitempty"`
	LastSuccess *time.Time      `json:"last_success,omitempty"`
	Created     time.Time       `json:"created"`
	MadeBy      *makerJSON      `json:"made_by,omitempty" doc:"Absent if it is unknown."`
}

func destinationOf(d notify.Destination) destinationJSON {
	return destinationJSON{
		ID: d.ID.String(), Account: idText(d.Account), Kind: d.Kind, Label: d.Label, Bookings: d.Bookings, Secret: d.Secret, Waiting: d.Waiting,
		Failures: d.Failures, LastError: d.LastError.String(), LastFailure: d.LastFailure, LastSuccess: d.LastSuccess, Created: d.Created, Language: d.Language,
		MadeBy: makerOf(d.Maker), Stopped: d.Stopped, HeldUntil: d.HeldUntil, Agent: d.Agent, Topics: d.Topics,
	}
}

// listedDestinationOf adds the detail, which only a list has kept from those who may not see it.
func listedDestinationOf(d notify.Destination) destinationJSON {
	out := destinationOf(d)
	out.LastDetail = d.LastDetail
	return out
}

type newDestination struct {
	Kind     notify.Kind     `json:"kind" enum:"email,ntfy,webhook"`
	Address  string          `json:"address,omitempty" doc:"For email."`
	URL      string          `json:"url,omitempty" doc:"The ntfy topic's, or the webhook's."`
	Token    string          `json:"token,omitempty" doc:"An ntfy access token."`
	Bookings bool            `json:"bookings,omitempty" doc:"Also send each booking and cancellation."`
	Language locale.Language `json:"language,omitempty" enum:"en,hi" doc:"Of its messages. English by default."`
	Account  string          `json:"account,omitempty" doc:"By default a host's own, or for an operator the installation."`
	Topics   []notify.Topic  `json:"topics,omitempty" enum:"mine,handovers,overdue,new" doc:"Makes it your own: it hears of these cases alone, while you are on duty. Support's always is, with every topic by default."`
}

type destinationChange struct {
	Topics []notify.Topic `json:"topics" enum:"mine,handovers,overdue,new"`
}

func (s *server) destinationRoutes() {
	handle(s, operation{id: "create-destination", route: "POST /v1/destinations", summary: "Add a place to send alerts to", creates: true},
		func(ctx context.Context, who account.Token, in *struct{ Body newDestination }) (destinationJSON, error) {
			b := in.Body
			d, err := s.app.AddDestination(ctx, who, notify.Spec{
				Account: idOf[master.Account](b.Account), Kind: b.Kind, Address: b.Address, URL: b.URL, Token: b.Token, Bookings: b.Bookings,
				Language: b.Language, Topics: b.Topics,
			})
			return destinationOf(d), err
		})
	handle(s, operation{id: "list-destinations", route: "GET /v1/destinations", summary: "List where alerts go, and how that is going"},
		func(ctx context.Context, who account.Token, in *Paging) (list[destinationJSON], error) {
			return paged(*in, func(p master.Page[notify.Destination]) ([]notify.Destination, error) {
				return s.app.Destinations(ctx, who, p)
			}, func(d notify.Destination) notify.DestinationID { return d.ID }, listedDestinationOf)
		})
	handle(s, operation{id: "update-destination", route: "PATCH /v1/destinations/{id}", summary: "Change what an agent's own destination hears of"},
		func(ctx context.Context, who account.Token, in *withBody[notify.Destination, destinationChange]) (destinationJSON, error) {
			d, err := s.app.SetDestinationTopics(ctx, who, in.id(), in.Body.Topics)
			return destinationOf(d), err
		})
	action(s, operation{id: "delete-destination", route: "DELETE /v1/destinations/{id}", summary: "Stop sending to a destination"},
		s.app.DeleteDestination, destinationOf)
	action(s, operation{id: "test-destination", route: "POST /v1/destinations/{id}/test", summary: "Queue a test message, and retry now"},
		s.app.TestDestination, destinationOf)
}
