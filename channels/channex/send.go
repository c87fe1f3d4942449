package channex

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"time"

	"nightbook/channels"
	"nightbook/master/refusal"
)

const (
	// requestGap keeps each endpoint within ten requests a minute for one property.
	requestGap = 6200 * time.Millisecond
	// Entries that drew a warning are tried again soon. A request that was refused
	// outright waits a day, or for the host to resend.
	retryWarned, retryRejected = 5 * time.Minute, 24 * time.Hour
	tasksKept                  = 20
)

// Send implements [channels.Pusher], with one request for the whole push.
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
		entries = append(entries, l.closures(l.dropped, p.Today)...)
	}
	if err := l.client.spend(ctx, route); err != nil {
		return err
	}
	if err := p.Begin(ctx, requestGap); err != nil {
		return err
	}
	var answer receipt
	err = l.client.request(ctx, route, nil, update{entries}, &answer)
	if rejected, ok := errors.AsType[*rejection](err); ok {
		refuse(p, entries, rejected.reason, retryRejected)
		return nil
	} else if err != nil {
		return err
	}
	if len(answer.Data) == 0 && len(answer.Meta.Warnings) == 0 {
		return &channels.Failure{Reason: refusal.NewMessage("channex.no_receipt"), RetryAfter: afterError}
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
		return &channels.Failure{Reason: refusal.NewMessage("channex.bookings_first")}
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
	reasons := make([]refusal.Message, len(entries))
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
				reasons[i] = refusal.NewMessage("channex.values_refused", "Detail", clean(string(w.Warning)))
			}
		}
	}
	for i, reason := range reasons {
		if !reason.IsZero() {
			refuse(p, entries[i:i+1], reason, retryWarned)
		}
	}
}

func refuse(p *channels.Push, entries []entry, reason refusal.Message, retry time.Duration) {
	for _, e := range entries {
		p.Refuse(e.run.Room, e.run.Dates, reason, retry)
	}
}
