package partner

import (
	"context"
	"encoding/json"

	"github.com/jackc/pgx/v5"

	"nightbook/channels"
	"nightbook/master"
	"nightbook/master/night"
	"nightbook/master/terms"
)

const (
	stateRequested = "state.requested"
	maxState       = 32 << 20
	// maxListed bounds how long a list of bookings keeps its property locked.
	maxListed = 10_000
)

type stateRequest struct {
	Property master.PropertyID `json:"property"`
	Version  int64             `json:"version"`
}

// heldState is a partner's answer to [stateRequested]. Other fields are ignored.
type heldState struct {
	_ struct{} `additionalProperties:"true"`

	Nights   []heldRun     `json:"nights,omitempty" doc:"Without them, the whole calendar is sent again."`
	Bookings []heldBooking `json:"bookings,omitempty" doc:"All that have a night from today on: yours, and those made here. Without the list, bookings are not compared."`
}

type heldRun struct {
	_ struct{} `additionalProperties:"true"`

	Room      master.RoomID `json:"room"`
	From      night.Night   `json:"from" format:"date"`
	To        night.Night   `json:"to" format:"date"`
	Available int           `json:"available"`
	Price     terms.Money   `json:"price"`
}

// Compare implements [channels.Pusher].
func (s *Service) Compare(ctx context.Context, c channels.Connection, want channels.Snapshot) (channels.Drift, error) {
	drift, _, err := s.CompareWithBookings(ctx, c, want)
	return drift, err
}

// CompareWithBookings implements [channels.BookingComparer]. It asks the partner what it
// holds, and compares whichever of the two lists it can read.
func (s *Service) CompareWithBookings(ctx context.Context, c channels.Connection, want channels.Snapshot) (channels.Drift, channels.BookingCheck, error) {
	e, err := s.endpoint(ctx, c.ID)
	if err != nil {
		return nil, nil, err
	}
	asked := message{Type: stateRequested, Timestamp: want.Today.Start(want.Property.Zone).UTC(), Data: stateRequest{c.Property, want.Property.Version}}
	r, err := post(ctx, e, asked, maxState)
	if err != nil && r.status/100 != 4 {
		return nil, nil, err
	}
	var lists struct{ Nights, Bookings json.RawMessage }
	if err != nil || json.Unmarshal(r.body, &lists) != nil {
		return nil, nil, channels.ErrCannotCompare
	}
	var held heldState
	var check channels.BookingCheck
	switch err := json.Unmarshal(lists.Bookings, &held.Bookings); {
	case len(held.Bookings) > maxListed:
		s.Log.Warn("a partner's list of bookings is too long, so it is not compared", "connection", c.ID, "most", maxListed)
	case err == nil && held.Bookings != nil:
		check = func(ctx context.Context, tx pgx.Tx, e *master.Editor) error {
			return compareBookings(ctx, tx, e, c, held.Bookings)
		}
	case err != nil && lists.Bookings != nil:
		s.Log.Warn("a partner's list of bookings cannot be read, so it is not compared", "connection", c.ID, "error", err)
	}
	if json.Unmarshal(lists.Nights, &held.Nights) != nil || len(held.Nights) == 0 {
		return nil, check, channels.ErrCannotCompare
	}
	return compareNights(want, held.Nights), check, nil
}

func compareNights(want channels.Snapshot, held []heldRun) channels.Drift {
	type offer struct {
		room      master.RoomID
		available int
		price     terms.Money
	}
	theirs := map[offer][]night.Range{}
	for _, run := range held {
		o := offer{run.Room, run.Available, run.Price}
		theirs[o] = append(theirs[o], night.Range{From: run.From, To: run.To})
	}
	drift := channels.Drift{} // From today, since a partner may drop the night in progress.
	for _, run := range want.Runs {
		if wrong := night.SetOf(run.Dates).From(want.Today).Minus(night.SetOf(theirs[offer{run.Room, forSale(run), run.Price}]...)); !wrong.Empty() {
			drift.Add(channels.Counts, run.Room, wrong)
		}
	}
	return drift
}
