package master

import (
	"context"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"nightbook/master/night"
	"nightbook/master/refusal"
)

// failureGap is the least time between two lines about a connection's failures, so that one that comes and goes floods no case.
const failureGap = time.Hour

// Witness writes what passes through a connection into the timelines of the open cases that
// it bears on. It takes no lock, and leaves out what would only repeat the line before.
type Witness struct {
	Tx       pgx.Tx
	Seller   Seller
	Name     string // The connection's.
	Property PropertyID
	Room     RoomID // Zero if the connection serves the whole property.
}

// witnessed is an open case, as one connection has a part in it.
type witnessed struct {
	id     CaseID
	nights night.Set   // From tonight.
	rooms  []RoomID    // The case's own, and then those linked to it.
	events []CaseEvent // The connection's, latest first.
}

// last returns the latest event of one of those kinds, which is zero if there is none.
func (c witnessed) last(kinds ...CaseEventKind) CaseEvent {
	if i := slices.IndexFunc(c.events, func(v CaseEvent) bool { return slices.Contains(kinds, v.Kind) }); i >= 0 {
		return c.events[i]
	}
	return CaseEvent{}
}

// isFailureNews reports whether a failure begins a new run of them, and not too soon after the last.
func (c witnessed) isFailureNews(failure, recovery CaseEventKind, at time.Time) bool {
	return c.last(failure, recovery).Kind != failure && at.Sub(c.last(failure).At) >= failureGap
}

// write adds to each open case the events that tell returns for it.
func (w Witness) write(ctx context.Context, tonight night.Night, tell func(witnessed) []CaseEvent) error {
	cases, err := collect(ctx, w.Tx, func(row pgx.Row) (c witnessed, err error) {
		err = row.Scan(&c.id, &c.nights, &c.rooms)
		return c, err
	}, `
		SELECT c.id, c.nights, linked.rooms FROM cases c JOIN rooms r ON r.id = c.room_id, LATERAL (
			SELECT array_agg(id ORDER BY id <> r.id, id) AS rooms FROM rooms WHERE property_id = r.property_id AND parts && r.parts) linked
		WHERE c.property_id = $1 AND c.closed_at IS NULL AND NOT c.by_hand
			AND ($2::uuid IS NULL OR $2 = ANY(linked.rooms) OR EXISTS (SELECT FROM stays s WHERE s.id = ANY(c.stays) AND s.seller_id = $3))`,
		w.Property, w.Room, w.Seller.ID)
	if err != nil || len(cases) == 0 {
		return wrap(err, "read the open cases of property", w.Property)
	}
	reads, writes := &pgx.Batch{}, &pgx.Batch{}
	for i := range cases {
		reads.Queue(selectCaseEvents+`AND connection_id = $2 AND stay_id IS NULL ORDER BY at DESC, id DESC`, cases[i].id, w.Seller.ID).
			Query(into(&cases[i].events, scanCaseEvent))
	}
	if err := w.Tx.SendBatch(ctx, reads).Close(); err != nil {
		return wrap(err, "read the timelines of property", w.Property)
	}
	for _, c := range cases {
		c.nights = c.nights.From(tonight)
		queueCaseEvents(writes, w.Property, c.id, named(w.Name, tell(c))...)
	}
	return wrap(w.Tx.SendBatch(ctx, writes).Close(), "add to the timelines of property", w.Property)
}

// Fetched records that the site fetched our feed, which had those nights closed.
func (w Witness) Fetched(ctx context.Context, at time.Time, tonight night.Night, closed night.Set) error {
	return w.write(ctx, tonight, func(c witnessed) []CaseEvent {
		v := w.Seller.told(GivenOpen, GivenClosed, at, c.nights, closed)
		if c.nights.Empty() || v.sameNews(c.last(GivenOpen, GivenClosed)) {
			return nil
		}
		return []CaseEvent{v}
	})
}

// Ticked records that a person ticked a task. The kind is [TickedClosed] or [TickedOpen].
func (w Witness) Ticked(ctx context.Context, at time.Time, kind CaseEventKind, nights night.Set, actor string) error {
	return w.write(ctx, nights.Bounds().From, func(c witnessed) []CaseEvent {
		v := w.Seller.event(kind, at, c.nights.Intersect(nights))
		v.Actor = actor
		if v.Nights.Empty() {
			return nil
		}
		return []CaseEvent{v}
	})
}

// PollFailed records that the site could not be read.
func (w Witness) PollFailed(ctx context.Context, at time.Time, reason refusal.Message) error {
	return w.write(ctx, 0, func(c witnessed) []CaseEvent {
		if !c.isFailureNews(SiteUnreachable, SiteReached, at) {
			return nil
		}
		return []CaseEvent{w.Seller.failure(SiteUnreachable, at, reason)}
	})
}

// PollRecovered records that the site has been read, after it could not be.
func (w Witness) PollRecovered(ctx context.Context, at time.Time) error {
	return w.write(ctx, 0, func(c witnessed) []CaseEvent {
		if c.last(SiteUnreachable, SiteReached).Kind != SiteUnreachable {
			return nil
		}
		return []CaseEvent{w.Seller.event(SiteReached, at, night.Set{})}
	})
}

// PushReport is how a push of counts went.
type PushReport struct {
	Sent, Answered time.Time
	// By room: the nights that it spoke of, and those of them that it closed and that the site refused.
	Nights, Closed, Refused map[RoomID]night.Set
	Failed                  bool // As a whole.
	Reason                  refusal.Message
}

// Pushed records a push that spoke of a case's nights, and its answer.
func (w Witness) Pushed(ctx context.Context, p PushReport) error {
	return w.write(ctx, 0, func(c witnessed) []CaseEvent {
		i := slices.IndexFunc(c.rooms, func(room RoomID) bool { return p.Nights[room].Overlaps(c.nights) })
		if i < 0 {
			return nil
		}
		room := c.rooms[i]
		sent := w.Seller.told(PushedOpen, PushedClosed, p.Sent, c.nights.Intersect(p.Nights[room]), p.Closed[room])
		if p.Failed || p.Refused[room].Overlaps(c.nights) {
			if !c.isFailureNews(PushFailed, PushAcknowledged, p.Answered) {
				return nil
			}
			return []CaseEvent{sent, w.Seller.failure(PushFailed, p.Answered, p.Reason)}
		}
		if sent.sameNews(c.last(PushedOpen, PushedClosed)) && c.last(PushFailed, PushAcknowledged).Kind == PushAcknowledged {
			return nil
		}
		return []CaseEvent{sent, w.Seller.event(PushAcknowledged, p.Answered, night.Set{})}
	})
}
