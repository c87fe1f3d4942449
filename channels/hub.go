package channels

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/jackc/pgx/v5"

	"nightbook/master"
	"nightbook/master/refusal"
)

// The alerts that hubs raise.
const (
	// AlertUnmapped is a booking that is kept but takes no nights, because its
	// room is not mapped or its dates cannot be read.
	AlertUnmapped master.AlertKind = "unmapped_booking"
	// AlertHubProblem is a problem that a hub has reported by webhook.
	AlertHubProblem master.AlertKind = "hub_problem"
	// AlertHubLeftOpen is a deleted connection whose rooms have yet to be taken off sale.
	AlertHubLeftOpen master.AlertKind = "hub_left_open"
	// AlertHubBookingLeft is a booking at a hub that a deleted connection never placed.
	AlertHubBookingLeft master.AlertKind = "hub_booking_left"
)

// Hub is a [Driver] that connects a whole property to a service which carries its rooms to
// other sites. The API and the pages take any hub. They name its fields and its path after
// its kind. A message hub.KIND.X takes the place of the message hub.X on its pages, and the
// message hub.KIND.name names it in alerts.
//
// Login and Catalogue call the hub, so they run outside any transaction. Each returns a
// value that is then saved inside one.
type Hub interface {
	Driver
	Poller
	Pusher
	HandoverChecker

	// Name is what people call the hub.
	Name() string
	// CredentialField names the input that carries its credential, such as api_key.
	CredentialField() string
	// Login checks a credential with the hub, and finds the hub's property with that id.
	// With no id, it takes the only one, or else returns [ChooseProperty]. It is then called
	// again with the same credential, so what a single-use one was exchanged for must be kept.
	Login(ctx context.Context, credential, property string) (HubLogin, error)
	// Catalogue reads what there is to map at the hub just now.
	Catalogue(ctx context.Context, c Connection) (Catalogue, error)
	// Describe returns what is stored for a connection.
	Describe(ctx context.Context, q master.Querier, c Connection) (HubDetails, error)
}

// HubLogin is a credential that has been seen to reach one property at a hub.
type HubLogin interface {
	// Save stores it for a new connection, or in place of the connection's old one.
	Save(ctx context.Context, tx pgx.Tx, c Connection) error
}

// HubDetails is what a hub's connection adds to a connection.
type HubDetails struct {
	Mapping

	Property string   // The hub's id for it.
	Webhook  bool     // The hub tells us when there is a booking.
	Tasks    []string // The hub's ids for our latest pushes, newest first, if it gives any.
}

// ConnectHub joins the locked property to one at a hub. The connection's site is its kind.
// Nothing is sent or taken in until [Registry.MapHub].
func ConnectHub(ctx context.Context, tx pgx.Tx, e *master.Editor, kind Kind, name string, login HubLogin) (Connection, error) {
	c, err := CreatePusher(ctx, tx, Connection{Property: e.Property().ID, Kind: kind, Site: string(kind), Name: name})
	if err != nil {
		return c, err
	}
	if err := login.Save(ctx, tx, c); err != nil {
		return c, err
	}
	return c, e.Record(ctx, master.HistoryLine{Action: master.ActionConnectionAdded, Detail: refusal.Verbatim(c.Site)})
}

// ReplaceLogin gives a hub's connection a new credential, and resumes it.
func ReplaceLogin(ctx context.Context, tx pgx.Tx, e *master.Editor, c Connection, login HubLogin) error {
	if err := PollNow(ctx, tx, c.ID); err != nil {
		return err
	}
	if err := login.Save(ctx, tx, c); err != nil {
		return err
	}
	if err := Resume(ctx, tx, c); err != nil {
		return err
	}
	return e.Record(ctx, master.HistoryLine{Action: master.ActionConnectionChanged, Detail: refusal.Verbatim(c.Site)})
}

// PropertyField names the input that carries the id of a property at the hub of that kind.
func PropertyField(kind Kind) string { return string(kind) + "_property" }

// HubProperty is one of the properties that a credential reaches.
type HubProperty struct{ ID, Title string }

type hubProperties []HubProperty

func (all hubProperties) String() string {
	const shown = 20
	var names []string
	for _, p := range all[:min(len(all), shown)] {
		names = append(names, fmt.Sprintf("%s (%s)", p.ID, p.Title))
	}
	return strings.Join(names, ", ")
}

// ChooseProperty is the refusal with which [Hub.Login] asks which of its properties is meant.
func ChooseProperty(kind Kind, all []HubProperty) error {
	return refusal.BadField(PropertyField(kind), "hub.choose_property", "Properties", len(all), "Choices", hubProperties(all))
}

// PropertyChoices returns the properties to choose from, if err is from [ChooseProperty].
func PropertyChoices(err error) []HubProperty {
	refused, ok := errors.AsType[*refusal.Error](err)
	if !ok {
		return nil
	}
	choices, _ := refused.Message.Args["Choices"].(hubProperties)
	return choices
}
