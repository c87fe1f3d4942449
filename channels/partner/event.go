package partner

import (
	"context"
	"maps"
	"slices"
	"time"

	"nightbook/channels"
	"nightbook/master"
	"nightbook/master/night"
	"nightbook/master/terms"
)

// EventStay is what every event says of its stay.
type EventStay struct {
	Shared

	Property  master.PropertyID `json:"property"`
	Version   int64             `json:"version" doc:"The property's, when it happened."`
	ID        master.StayID     `json:"id"`
	Reference string            `json:"reference,omitempty" doc:"For the app that made it: its own."`
	Ref       string            `json:"ref,omitempty" doc:"With share_guests, for a walk of a partner's own booking: its reference."`
	Room      master.RoomID     `json:"room"`
	Units     int               `json:"units"`
}

// BookingEvent is the data of an event that gives dates.
type BookingEvent struct {
	EventStay

	CheckIn  night.Night `json:"check_in,omitzero" format:"date" doc:"The dates are absent if the stay has no night left here."`
	CheckOut night.Night `json:"check_out,omitzero" format:"date"`
}

type changedEvent struct {
	BookingEvent

	WalkUndone bool `json:"walk_undone,omitempty" doc:"The guest has their room again on these dates, whatever booking.walked said of them."`
}

type cancelledEvent struct {
	BookingEvent

	By     master.Canceller `json:"by,omitempty" enum:"guest,host" doc:"Absent if a rescue or an answer to a question cancelled it."`
	Reason string           `json:"reason,omitempty"`
	Fee    *terms.Money     `json:"fee,omitempty" doc:"For the app that made it, and with share_guests."`
	Refund *terms.Money     `json:"refund,omitempty" doc:"With fee: what was then to go back, of the payments recorded."`

	AppRefund *terms.Money `json:"app_refund,omitempty" doc:"With fee, for a booking app's sale: all that the app should send the guest, whether or not it recorded payments. The house sends anything else."`
}

type walkedEvent struct {
	BookingEvent

	Outcome     master.Outcome    `json:"outcome" enum:"rehoused,outside,refunded"`
	Place       string            `json:"place,omitempty" doc:"Where the guest sleeps, unless they were refunded."`
	NewProperty master.PropertyID `json:"new_property,omitzero" doc:"If rehoused, as are new_room and new_booking."`
	NewRoom     master.RoomID     `json:"new_room,omitzero"`
	NewBooking  master.StayID     `json:"new_booking,omitzero"`
	Refund      terms.Money       `json:"refund,omitempty" doc:"If refunded, the whole amount, in the property's currency. Absent if no amount was recorded."`
	AppRefund   *terms.Money      `json:"app_refund,omitempty" doc:"For the app that made it, and with share_guests: the part of refund that the app sends the guest, in all. The house sends the rest."`
}

// NightsEvent is the data of an event that gives nights in place of dates.
type NightsEvent struct {
	EventStay

	Nights []night.Night `json:"nights,omitempty" doc:"Each is a date."`
}

type clashedEvent struct {
	NightsEvent

	Certainty string `json:"certainty" enum:"confirmed,suspected"`
}

// eventType is one type of event, and the kinds of connection that are sent it.
type eventType struct {
	name, summary string
	to            []channels.Kind
}

var (
	toPartners = []channels.Kind{Kind}
	toApps     = []channels.Kind{Subscription}
	toBoth     = []channels.Kind{Kind, Subscription}
)

var eventTypes = map[master.Action]eventType{
	master.ActionBooked:     {"booking.created", "A booking was made here", toPartners},
	master.ActionMoved:      {"booking.changed", "A booking's room or dates changed, or with share_guests its guest, its total or what is prepaid", toBoth},
	master.ActionCancelled:  {"booking.cancelled", "A booking was cancelled", toBoth},
	master.ActionDisplaced:  {"hold.displaced", "A site had sold a hold's nights", toApps},
	master.ActionClashed:    {"booking.clashed", "A site has sold the same bed", toApps},
	master.ActionWalked:     {"booking.walked", "A guest was given a bed elsewhere, or a refund", toBoth},
	master.ActionNoShow:     {"booking.no_show", "A guest did not come", toBoth},
	master.ActionLeftEarly:  {"booking.left_early", "A guest left early", toBoth},
	master.ActionReinstated: {"booking.reinstated", "A no-show or an early departure was undone", toBoth},
}

// Events implements [channels.EventPusher].
func (s *Service) Events(c channels.Connection) master.EventFilter {
	var filter master.EventFilter
	for _, action := range slices.Sorted(maps.Keys(eventTypes)) {
		if slices.Contains(eventTypes[action].to, c.Kind) {
			filter.Actions = append(filter.Actions, action)
		}
	}
	if c.Kind == Subscription {
		filter.App = c.Name
	}
	return filter
}

// eventMessages words a push's events. The rule that shares guests is read as each is sent, so that turning it off stops a backlog too.
func (s *Service) eventMessages(ctx context.Context, p *channels.Push) ([]message, error) {
	if len(p.Events) == 0 {
		return nil, nil
	}
	trusted, err := channels.SharesGuests(ctx, s.Pool, p.Connection.ID)
	if err != nil {
		return nil, err
	}
	isApp := p.Connection.Kind == Subscription
	messages := make([]message, len(p.Events))
	for i, event := range p.Events {
		stay := EventStay{Property: p.Property.ID, Version: event.Version, ID: event.Stay, Ref: event.SellerRef, Room: event.Room, Units: event.Units}
		if isApp {
			stay.Reference = event.Reference // No other partner's business.
		}
		if trusted {
			if stay.Shared, err = readShared(ctx, s.Pool, event.Stay); err != nil {
				return nil, err
			}
		}
		if !isApp && !trusted {
			event.Cancellation.Fee, event.Refund, event.Walk.AppRefund = nil, nil, nil
		}
		if event.Action == master.ActionCancelled && event.Cancellation.Fee != nil {
			if event.AppRefund, err = master.AppRefundFor(ctx, s.Pool, event.Stay); err != nil {
				return nil, err
			}
		}
		messages[i] = message{eventTypes[event.Action].name, event.At.Truncate(time.Second), eventData(stay, event), event.ID}
	}
	return messages, nil
}

func eventData(stay EventStay, e master.Event) any {
	dates := BookingEvent{stay, e.Nights.Bounds().From, e.Nights.Bounds().To}
	switch e.Action {
	case master.ActionMoved:
		return changedEvent{dates, e.UndoesWalk()}
	case master.ActionCancelled:
		return cancelledEvent{dates, e.Cancellation.By, e.Cancellation.Reason, e.Cancellation.Fee, e.Refund, e.AppRefund}
	case master.ActionWalked:
		return walkedEvent{dates, e.Walk.Outcome, e.Walk.Place, e.Walk.Property, e.Walk.Room, e.Walk.Stay, e.Walk.Refund, e.Walk.AppRefund}
	case master.ActionClashed:
		return clashedEvent{NightsEvent{stay, slices.Collect(e.Nights.All())}, e.Detail.String()}
	case master.ActionNoShow, master.ActionLeftEarly:
		return NightsEvent{stay, slices.Collect(e.Nights.All())}
	}
	return dates
}
