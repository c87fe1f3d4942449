package channex

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"time"

	"github.com/bojanz/currency"

	"nightbook/channels"
	"nightbook/master"
	"nightbook/master/night"
)

const (
	// requestGap keeps each endpoint within ten requests a minute for one property.
	requestGap = 6200 * time.Millisecond
	// Entries that drew a warning are tried again soon. A request that was refused
	// outright waits a day, or for the host to resend.
	retryWarned, retryRejected = 5 * time.Minute, 24 * time.Hour
	tasksKept                  = 20
)

// entry is one item of values. No field may be null, so absent ones are omitted.
type entry struct {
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

type occupancyRate struct {
	Occupancy int          `json:"occupancy"`
	Rate      master.Money `json:"rate"` // As an integer it is in minor units.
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

// Send implements [channels.Adapter], with one request for the whole push.
func (s *Service) Send(ctx context.Context, p *channels.Push) error {
	l, err := s.load(ctx, s.Pool, p.Connection)
	if err != nil {
		return err
	}
	entries, err := l.entries(p.Stream, p.Snapshot)
	if err != nil || len(entries) == 0 {
		return err
	}
	route := "POST /restrictions"
	l.client.priority = channels.Routine // When the key's budget is short, closing goes before prices.
	if p.Stream == channels.Counts {
		// Channex lowers its own count when it takes a booking. A count worked out
		// before we had seen that booking would put the room back on sale.
		route, l.client.priority = "POST /availability", channels.Urgent
		if err := s.takeInBefore(ctx, l, p); err != nil {
			return err
		}
		if entries, err = l.entries(p.Stream, p.Snapshot); err != nil || len(entries) == 0 {
			return err
		}
	}
	if p.Stream == channels.Counts {
		window := l.window(p.Today, l.now)
		for _, roomType := range l.dropped {
			entries = append(entries, entry{Property: l.remote, RoomType: roomType, From: window.From, Last: window.To - 1, Availability: new(0)})
		}
	}
	if err := l.client.spend(ctx, route); err != nil {
		return err
	}
	if err := p.Begin(ctx, requestGap); err != nil {
		return err
	}
	var answer struct {
		Data []struct{ ID string }
		Meta struct{ Warnings []json.RawMessage }
	}
	err = l.client.request(ctx, route, nil, map[string][]entry{"values": entries}, &answer)
	if rejected, ok := errors.AsType[*rejection](err); ok {
		refuse(p, entries, rejected.reason, retryRejected)
		return nil
	} else if err != nil {
		return err
	}
	if len(answer.Data) == 0 && len(answer.Meta.Warnings) == 0 {
		return &channels.Failure{Reason: "Channex answered with neither a task nor a warning", RetryAfter: afterError}
	}
	noteWarnings(p, entries, answer.Meta.Warnings)
	var tasks, closed []string
	for _, task := range answer.Data {
		tasks = append(tasks, clean(task.ID))
	}
	if p.Stream == channels.Counts && len(answer.Meta.Warnings) == 0 {
		closed = l.dropped
	}
	_, err = s.Pool.Exec(ctx, `
		UPDATE channex_connections SET tasks = ($2::text[] || tasks)[:$3], dropped = ARRAY(SELECT unnest(dropped) EXCEPT SELECT unnest($4::text[]))
		WHERE connection_id = $1`, l.ID, tasks, tasksKept, closed)
	return err
}

func (s *Service) takeInBefore(ctx context.Context, l link, p *channels.Push) error {
	timed, cancel := context.WithTimeout(ctx, channels.PushTimeout)
	defer cancel()
	taken, err := s.collect(timed, l)
	if errors.Is(timed.Err(), context.DeadlineExceeded) {
		return &channels.Failure{Reason: "Channex's bookings could not all be taken in before the counts were due"}
	} else if err != nil {
		return asFailure(err)
	}
	// They are committed, so the counts need not wait on this. The next poll tries again.
	_ = acknowledge(timed, l, taken)
	return p.Reload(ctx)
}

// noteWarnings reads the failures inside a 200. A warning has no index, so it is
// matched by id and dates. One that matches nothing puts every entry in doubt.
func noteWarnings(p *channels.Push, entries []entry, warnings []json.RawMessage) {
	reasons := make([]string, len(entries))
	for _, raw := range warnings {
		var w struct {
			RoomType string          `json:"room_type_id"`
			RatePlan string          `json:"rate_plan_id"`
			From     string          `json:"date_from"`
			Last     string          `json:"date_to"`
			Warning  json.RawMessage `json:"warning"`
		}
		if json.Unmarshal(raw, &w) != nil {
			w.Warning = raw
		}
		about := func(e entry) bool {
			return (e.RoomType != "" && e.RoomType == w.RoomType || e.RatePlan != "" && e.RatePlan == w.RatePlan) &&
				(e.From.String() == w.From || e.Last.String() == w.Last)
		}
		placed := slices.ContainsFunc(entries, about)
		for i, e := range entries {
			if !placed || about(e) {
				reasons[i] = clean("Channex did not take them: " + string(w.Warning))
			}
		}
	}
	for i, reason := range reasons {
		if reason != "" {
			refuse(p, entries[i:i+1], reason, retryWarned)
		}
	}
}

func refuse(p *channels.Push, entries []entry, reason string, retry time.Duration) {
	for _, e := range entries {
		p.Refuse(e.run.Room, e.run.Dates, reason, retry)
	}
}
