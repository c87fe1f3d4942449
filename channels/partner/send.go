package partner

import (
	"context"
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"time"

	"nightbook/channels"
	"nightbook/master"
	"nightbook/master/night"
	"nightbook/master/terms"
)

const (
	// These keep a body under 100 kB, a common default limit.
	runsPerWebhook, restrictedRunsPerWebhook = 600, 400
	// badKeyAfter leaves a new partner time to install the secret that it has just been given.
	badKeyAfter = 2 * time.Minute

	maxAcknowledgement = 64 << 10
	maxState           = 32 << 20
)

type runJSON struct {
	Room      master.RoomID `json:"room"`
	From      night.Night   `json:"from"`
	To        night.Night   `json:"to"`
	Available int           `json:"available"`
	Price     terms.Money   `json:"price"`
	MinStay   int           `json:"min_stay"`
	Closed    bool          `json:"closed"`

	MaxStay           int  `json:"max_stay,omitempty"`
	ClosedToArrival   bool `json:"closed_to_arrival,omitempty"`
	ClosedToDeparture bool `json:"closed_to_departure,omitempty"`
}

type availabilityJSON struct {
	Property master.PropertyID `json:"property"`
	Version  int64             `json:"version"`
	Nights   []runJSON         `json:"nights,omitempty"`
}

type eventJSON struct {
	Property  master.PropertyID `json:"property"`
	Version   int64             `json:"version"`
	ID        master.StayID     `json:"id"`
	Reference string            `json:"reference,omitempty"`
	Room      master.RoomID     `json:"room"`
	CheckIn   night.Night       `json:"check_in,omitzero"`
	CheckOut  night.Night       `json:"check_out,omitzero"`
	Units     int               `json:"units"`
	Nights    []night.Night     `json:"nights,omitempty"`
	Certainty string            `json:"certainty,omitempty"`
	By        master.Canceller  `json:"by,omitempty"`
	Reason    string            `json:"reason,omitempty"`
	Fee       *terms.Money      `json:"fee,omitempty"`
	Refund    *terms.Money      `json:"refund,omitempty"`
}

// eventTypes names the events that each kind of connection is sent.
var eventTypes = map[channels.Kind]map[master.Action]string{
	Kind: {
		master.ActionBooked: "booking.created", master.ActionMoved: "booking.changed", master.ActionCancelled: "booking.cancelled",
		master.ActionWalked: "booking.walked",
		master.ActionNoShow: "booking.no_show", master.ActionLeftEarly: "booking.left_early", master.ActionReinstated: "booking.reinstated",
	},
	Subscription: {
		master.ActionDisplaced: "hold.displaced", master.ActionClashed: "booking.clashed", master.ActionMoved: "booking.changed",
		master.ActionWalked: "booking.walked", master.ActionCancelled: "booking.cancelled",
		master.ActionNoShow: "booking.no_show", master.ActionLeftEarly: "booking.left_early", master.ActionReinstated: "booking.reinstated",
	},
}

// Events implements [channels.EventPusher].
func (s *Service) Events(c channels.Connection) master.EventFilter {
	filter := master.EventFilter{Actions: slices.Collect(maps.Keys(eventTypes[c.Kind]))}
	if c.Kind == Subscription {
		filter.App = c.Name
	}
	return filter
}

// Send implements [channels.Pusher].
func (s *Service) Send(ctx context.Context, p *channels.Push) error {
	e, err := s.endpoint(ctx, p.Connection.ID)
	if err != nil {
		return err
	}
	e.repeat = p.Repeat
	for _, event := range p.Events {
		if err := deliver(ctx, e, p, eventMessage(p, event)); err != nil {
			return err
		}
	}
	size := runsPerWebhook
	if slices.ContainsFunc(p.Runs, func(r channels.Run) bool { return p.Rooms[r.Room].EverRestricted() }) {
		size = restrictedRunsPerWebhook
	}
	for runs := range slices.Chunk(p.Runs, size) {
		data := availabilityJSON{Property: p.Property.ID, Version: p.Property.Version}
		for _, r := range runs {
			data.Nights = append(data.Nights, runJSON{
				r.Room, r.Dates.From, r.Dates.To, forSale(r), r.Price, r.MinStay, r.Closed, r.MaxStay, r.ClosedToArrival, r.ClosedToDeparture,
			})
		}
		if err := deliver(ctx, e, p, message[availabilityJSON]{"availability.changed", p.Changed.Truncate(time.Second), data}); err != nil {
			return err
		}
	}
	return nil
}

func deliver[Data any](ctx context.Context, e endpoint, p *channels.Push, m message[Data]) error {
	if err := p.Begin(ctx, 0); err != nil {
		return err
	}
	r, err := post(ctx, e, m, maxAcknowledgement)
	if failure, ok := errors.AsType[*channels.Failure](err); ok && r.unauthorised() && p.FailingFor >= badKeyAfter {
		failure.Pause = true
	}
	return err
}

func eventMessage(p *channels.Push, event master.Event) message[eventJSON] {
	data := eventJSON{Property: p.Property.ID, Version: event.Version, ID: event.Stay, Room: event.Room, Units: event.Units}
	if p.Connection.Kind == Subscription {
		data.Reference = event.Reference // The app's own, and no other partner's business.
	}
	if event.Action == master.ActionCancelled {
		data.By, data.Reason = event.Cancellation.By, event.Cancellation.Reason
	}
	if event.Action == master.ActionCancelled && p.Connection.Kind == Subscription { // Only the app that sold a stay knows its money.
		data.Fee, data.Refund = event.Cancellation.Fee, event.Refund
	}
	switch event.Action {
	case master.ActionClashed:
		data.Nights, data.Certainty = slices.Collect(event.Nights.All()), event.Detail.String()
	case master.ActionNoShow, master.ActionLeftEarly:
		data.Nights = slices.Collect(event.Nights.All())
	default:
		data.CheckIn, data.CheckOut = event.Nights.Bounds().From, event.Nights.Bounds().To
	}
	return message[eventJSON]{eventTypes[p.Connection.Kind][event.Action], event.At.Truncate(time.Second), data}
}

// Compare implements [channels.Pusher]. It asks the partner what it holds. One
// that answers without any nights cannot be compared.
func (s *Service) Compare(ctx context.Context, c channels.Connection, want channels.Snapshot) (channels.Drift, error) {
	e, err := s.endpoint(ctx, c.ID)
	if err != nil {
		return nil, err
	}
	asked := message[availabilityJSON]{"state.requested", want.Today.Start(want.Property.Zone).UTC(), availabilityJSON{Property: c.Property, Version: want.Property.Version}}
	r, err := post(ctx, e, asked, maxState)
	if err != nil && r.status/100 != 4 {
		return nil, err
	}
	var held availabilityJSON
	if err != nil || json.Unmarshal(r.body, &held) != nil || len(held.Nights) == 0 {
		return nil, channels.ErrCannotCompare
	}
	type offer struct {
		room      master.RoomID
		available int
		price     terms.Money
	}
	theirs := map[offer][]night.Range{}
	for _, run := range held.Nights {
		o := offer{run.Room, run.Available, run.Price}
		theirs[o] = append(theirs[o], night.Range{From: run.From, To: run.To})
	}
	drift := channels.Drift{} // From today, since a partner may drop the night in progress.
	for _, run := range want.Runs {
		if wrong := night.SetOf(run.Dates).From(want.Today).Minus(night.SetOf(theirs[offer{run.Room, forSale(run), run.Price}]...)); !wrong.Empty() {
			drift.Add(channels.Counts, run.Room, wrong)
		}
	}
	return drift, nil
}

// forSale returns how many units a partner is offered. A night with no price would be given away.
func forSale(r channels.Run) int {
	if r.Price == 0 {
		return 0
	}
	return r.Available
}
