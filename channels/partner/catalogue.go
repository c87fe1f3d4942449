package partner

import (
	"slices"

	"nightbook/channels"
	"nightbook/master"
)

// WebhookType describes one type of webhook, for the API's reference.
type WebhookType struct {
	Name, Summary string
	To            []channels.Kind
	Data          any // A value of the type of its data.
	Answer        any // The same for the body of its answer, if that is read.
}

// WebhookTypes lists all that partners and booking apps are sent.
func WebhookTypes() []WebhookType {
	all := []WebhookType{
		{availabilityChanged, "Nights have new values", toBoth, availabilityEvent{}, nil},
		{stateRequested, "The nightly comparison asks what the partner holds", toPartners, stateRequest{}, heldState{}},
	}
	for action, t := range eventTypes {
		all = append(all, WebhookType{t.name, t.summary, slices.Clone(t.to), eventData(EventStay{}, master.Event{HistoryLine: master.HistoryLine{Action: action}}), nil})
	}
	return all
}
