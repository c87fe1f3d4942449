package partner

import (
	"context"
	"errors"
	"slices"
	"time"

	"nightbook/channels"
	"nightbook/master"
	"nightbook/master/night"
	"nightbook/master/terms"
)

const (
	availabilityChanged = "availability.changed"

	// These keep a body under 100 kB, a common default limit.
	runsPerWebhook, restrictedRunsPerWebhook = 600, 400
	// badKeyAfter leaves a new partner time to install the secret that it has just been given.
	badKeyAfter = 2 * time.Minute

	maxAcknowledgement = 64 << 10
)

type offeredRun struct {
	Room      master.RoomID `json:"room"`
	From      night.Night   `json:"from" format:"date"`
	To        night.Night   `json:"to" format:"date"`
	Available int           `json:"available"`
	Price     terms.Money   `json:"price"`
	MinStay   int           `json:"min_stay"`
	Closed    bool          `json:"closed"`

	MaxStay           int  `json:"max_stay,omitempty"`
	ClosedToArrival   bool `json:"closed_to_arrival,omitempty"`
	ClosedToDeparture bool `json:"closed_to_departure,omitempty"`
}

type availabilityEvent struct {
	Property master.PropertyID `json:"property"`
	Version  int64             `json:"version" doc:"For each night, keep the values with the highest. An equal one replaces them."`
	Nights   []offeredRun      `json:"nights" nullable:"false"`
}

// Send implements [channels.Pusher].
func (s *Service) Send(ctx context.Context, p *channels.Push) error {
	e, err := s.endpoint(ctx, p.Connection.ID)
	if err != nil {
		return err
	}
	e.repeat = p.Repeat
	events, err := s.eventMessages(ctx, p)
	if err != nil {
		return err
	}
	for _, event := range events {
		if err := deliver(ctx, e, p, event); err != nil {
			return err
		}
	}
	size := runsPerWebhook
	if slices.ContainsFunc(p.Runs, func(r channels.Run) bool { return p.Rooms[r.Room].EverRestricted() }) {
		size = restrictedRunsPerWebhook
	}
	for runs := range slices.Chunk(p.Runs, size) {
		data := availabilityEvent{Property: p.Property.ID, Version: p.Property.Version}
		for _, r := range runs {
			data.Nights = append(data.Nights, offeredRun{
				r.Room, r.Dates.From, r.Dates.To, forSale(r), r.Price, r.MinStay, r.Closed, r.MaxStay, r.ClosedToArrival, r.ClosedToDeparture,
			})
		}
		if err := deliver(ctx, e, p, message{Type: availabilityChanged, Timestamp: p.Changed.Truncate(time.Second), Data: data}); err != nil {
			return err
		}
	}
	return nil
}

func deliver(ctx context.Context, e endpoint, p *channels.Push, m message) error {
	if err := p.Begin(ctx, 0); err != nil {
		return err
	}
	r, err := post(ctx, e, m, maxAcknowledgement)
	if failure, ok := errors.AsType[*channels.Failure](err); ok && r.unauthorised() && p.FailingFor >= badKeyAfter {
		failure.Pause = true
	}
	return err
}

// forSale returns how many units a partner is offered. A night with no price would be given away.
func forSale(r channels.Run) int {
	if r.Price == 0 {
		return 0
	}
	return r.Available
}
