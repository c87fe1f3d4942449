package channex

import (
	"encoding/json"

	"github.com/bojanz/currency"

	"nightbook/channels"
	"nightbook/master/night"
	"nightbook/master/terms"
)

// update is the body of a push.
type update struct {
	Values []entry `json:"values"`
}

// receipt is the answer to an update.
type receipt struct {
	Data []struct{ ID string } // The tasks that it began.
	Meta struct{ Warnings []json.RawMessage }
}

// entry is one item of an update. No field may be null, so absent ones are omitted.
type entry struct {
	*stayRules

	Property string      `json:"property_id"`
	RoomType string      `json:"room_type_id,omitempty"`
	RatePlan string      `json:"rate_plan_id,omitempty"`
	From     night.Night `json:"date_from"`
	Last     night.Night `json:"date_to"` // Included.

	Availability   *int            `json:"availability,omitempty"`
	Rate           string          `json:"rate,omitempty"` // As a string it is in major units.
	Rates          []occupancyRate `json:"rates,omitempty"`
	MinStayArrival int             `json:"min_stay_arrival,omitempty"`
	MinStayThrough int             `json:"min_stay_through,omitempty"`
	StopSell       *bool           `json:"stop_sell,omitempty"`

	run channels.Run
}

// stayRules are sent only for a room that has had any here, so that those set in Channex itself otherwise stand.
type stayRules struct {
	MaxStay           int  `json:"max_stay"`
	ClosedToArrival   bool `json:"closed_to_arrival"`
	ClosedToDeparture bool `json:"closed_to_departure"`
}

type occupancyRate struct {
	Occupancy int         `json:"occupancy"`
	Rate      terms.Money `json:"rate"` // As an integer it is in minor units.
}

// entries turns runs into what one endpoint takes, for the mapped rooms and the
// nights that Channex keeps.
func (l link) entries(stream channels.Stream, s channels.Snapshot) ([]entry, error) {
	window := l.window(s.Today, l.now)
	var runs []channels.Run
	for _, run := range s.Runs {
		mapped, ok := l.room(run.Room)
		if run.Dates = run.Dates.Intersect(window); !ok || run.Dates.Empty() {
			continue
		}
		if stream == channels.Counts {
			run.Values = channels.Values{Available: min(run.Available, mapped.Count)}
		} else {
			// A price cannot be zero, so such a night is closed instead.
			run.Available, run.Closed = 0, run.Closed || run.Price == 0
		}
		runs = channels.AppendRun(runs, run)
	}
	var entries []entry
	for _, run := range runs {
		mapped, _ := l.room(run.Room)
		e := entry{Property: l.remote, From: run.Dates.From, Last: run.Dates.To - 1, run: run}
		if stream == channels.Counts {
			e.RoomType, e.Availability = mapped.RoomType, &run.Available
			entries = append(entries, e)
			continue
		}
		if s.Rooms[run.Room].EverRestricted() {
			e.stayRules = &stayRules{run.MaxStay, run.ClosedToArrival, run.ClosedToDeparture}
		}
		for _, plan := range mapped.Plans {
			priced, err := l.price(e, plan, s.Property.Currency)
			if err != nil {
				return nil, err
			}
			entries = append(entries, priced)
		}
	}
	return entries, nil
}

// closures returns the entries that take room types off sale on every night.
func (l link) closures(roomTypes []string, today night.Night) []entry {
	window := l.window(today, l.now)
	entries := make([]entry, len(roomTypes))
	for i, roomType := range roomTypes {
		entries[i] = entry{Property: l.remote, RoomType: roomType, From: window.From, Last: window.To - 1, Availability: new(0)}
	}
	return entries
}

func (l link) price(e entry, plan mappedPlan, currencyCode string) (entry, error) {
	e.RatePlan, e.StopSell, e.MinStayArrival, e.MinStayThrough = plan.ID, &e.run.Closed, e.run.MinStay, 1
	if l.setup.Property.Settings.MinStayType == "through" {
		e.MinStayThrough = e.run.MinStay
	}
	if e.run.Price == 0 {
		return e, nil
	}
	for _, occupancy := range plan.Occupancies {
		e.Rates = append(e.Rates, occupancyRate{occupancy, e.run.Price})
	}
	amount, err := currency.NewAmountFromInt64(int64(e.run.Price), currencyCode)
	if len(e.Rates) == 0 {
		e.Rate = amount.Number()
	}
	return e, err
}
