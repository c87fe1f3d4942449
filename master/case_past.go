package master

import (
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"nightbook/master/cause"
	"nightbook/master/night"
	"nightbook/master/refusal"
)

// FetchesKept is how long a site's fetches are kept outside any case.
const FetchesKept = 90 * day

// route is a connection that sells a case's room, and what has passed through it.
type route struct {
	cause.Route

	seller   Seller
	name     string
	acked    *int64    // The version that it has acknowledged, if it is pushed to.
	contacts []contact // Earliest first.
}

// contact is a row of the view site_contacts.
type contact struct {
	kind    string
	at      time.Time
	nights  night.Set // Of the case's alone.
	version int64
	sent    *time.Time
	actor   string
	detail  refusal.Message
}

const (
	selectRoutes = `
		SELECT id, site, name, way, created_at, fetches_every, acked FROM site_routes c WHERE property_id = $1 AND (room_id IS NULL
			OR EXISTS (SELECT FROM rooms a, rooms b WHERE a.id = c.room_id AND b.id = $2 AND a.parts && b.parts)
			OR EXISTS (SELECT FROM stays s WHERE s.id = ANY($3) AND s.seller_id = c.id)) ORDER BY id`
	selectContacts = `
		SELECT kind, at, nights * $2, version, sent_at, actor, detail FROM site_contacts c WHERE connection_id = $1
			AND (room_id IS NULL OR EXISTS (SELECT FROM rooms a, rooms b WHERE a.id = c.room_id AND b.id = $3 AND a.parts && b.parts))
		ORDER BY at, place, version, kind`
)

func scanRoute(row pgx.Row) (*route, error) {
	r := new(route)
	return r, row.Scan(&r.seller.ID, &r.seller.Site, &r.name, &r.Way, &r.Connected, &r.FetchesEvery, &r.acked)
}

func scanContact(row pgx.Row) (c contact, err error) {
	err = row.Scan(&c.kind, &c.at, &c.nights, &c.version, &c.sent, &c.actor, &c.detail)
	return c, err
}

func (s Seller) event(kind CaseEventKind, at time.Time, nights night.Set) CaseEvent {
	return CaseEvent{At: at, Kind: kind, Site: s.Site, Connection: s.ID, Nights: nights}
}

// told returns the event of a site's being given some nights: those that were closed, or else all, open.
func (s Seller) told(open, closed CaseEventKind, at time.Time, nights, closedNights night.Set) CaseEvent {
	if shut := nights.Intersect(closedNights); !shut.Empty() {
		return s.event(closed, at, shut)
	}
	return s.event(open, at, nights)
}

// past returns what has passed through a route that bears on the case, and how it stood before the later stay was seen.
func (ev evidence) past(r *route) (events []CaseEvent, stood cause.Route) {
	if r.Connected.After(ev.earlier.At) {
		events = append(events, r.seller.event(SiteConnected, r.Connected, night.Set{}))
	}
	var told []CaseEvent
	switch r.Way {
	case cause.Fetching:
		told = ev.fetches(r)
	case cause.Ticking:
		told = ev.ticks(r)
	case cause.Pushing:
		told = ev.pushes(r)
	}
	events = named(r.name, slices.Concat(events, told, ev.failures(r)))
	stood = r.Route
	for _, v := range events {
		if !v.At.Before(ev.later.At) {
			continue
		}
		switch v.Kind {
		case GivenOpen, GivenClosed:
			stood.Told, stood.LastFetch = v.Kind == GivenClosed, v.At
		case TickedOpen, TickedClosed, PushAcknowledged:
			stood.Told = v.Kind != TickedOpen
		case SiteUnreachable, PushFailed:
			if v.At.After(stood.LastFailure) {
				stood.LastFailure = v.At
			}
		}
	}
	return events, stood
}

// fetches returns the site's last fetch before each of the two sales was seen, and
// each since the first that gave it something else for the case's nights.
func (ev evidence) fetches(r *route) (kept []CaseEvent) {
	var all []CaseEvent
	var closed night.Set
	known := ev.now.Sub(r.Connected) < FetchesKept // Or else the fetch that a refetch repeats may be gone.
	for _, c := range r.contacts {
		if c.kind == "fetch" {
			closed, known = c.nights, true
		}
		if known && (c.kind == "fetch" || c.kind == "refetch") {
			all = append(all, r.seller.told(GivenOpen, GivenClosed, c.at, ev.nights, closed))
		}
	}
	all = slices.CompactFunc(all, func(a, b CaseEvent) bool { return a.At.Equal(b.At) && a.sameNews(b) })
	for i, v := range all {
		lastBefore := func(t time.Time) bool { return v.At.Before(t) && (i == len(all)-1 || !all[i+1].At.Before(t)) }
		isNews := !v.At.Before(ev.earlier.At) && (i == 0 || !v.sameNews(all[i-1]))
		if isNews || lastBefore(ev.earlier.At) || lastBefore(ev.later.At) {
			kept = append(kept, v)
		}
	}
	if len(all) == 0 && r.seller.ID == ev.later.Connection && !r.Connected.After(ev.earlier.At) {
		return []CaseEvent{r.seller.event(NotFetched, ev.now, night.Set{})}
	}
	return kept
}

func (v CaseEvent) sameNews(other CaseEvent) bool {
	return v.Kind == other.Kind && v.Nights.Equal(other.Nights)
}

// ticks returns the host's ticks of the case's nights, from the last before the first sale.
func (ev evidence) ticks(r *route) (ticks []CaseEvent) {
	closed := false
	for _, c := range r.contacts {
		kind, isTick := map[string]CaseEventKind{"close": TickedClosed, "reopen": TickedOpen}[c.kind]
		if !isTick || c.nights.Empty() {
			continue
		}
		if c.at.Before(ev.earlier.At) {
			ticks = nil
		}
		v := r.seller.event(kind, c.at, c.nights)
		v.Actor, closed = c.actor, kind == TickedClosed
		ticks = append(ticks, v)
	}
	if !closed && r.seller.ID == ev.later.Connection {
		ticks = append(ticks, r.seller.event(NotTicked, ev.now, ev.nights))
	}
	return ticks
}

// pushes returns the first push on record that followed the earlier sale, or else says that none has gone through.
func (ev evidence) pushes(r *route) []CaseEvent {
	if i := slices.IndexFunc(r.contacts, func(c contact) bool { return c.kind == "push_refusal" && !c.nights.Empty() }); i >= 0 {
		return []CaseEvent{r.seller.failure(PushFailed, r.contacts[i].at, r.contacts[i].detail)}
	}
	if r.seller.ID == ev.earlier.Connection {
		return nil
	}
	if i := slices.IndexFunc(r.contacts, func(c contact) bool { return c.kind == "push" && c.version >= ev.earlier.version }); i >= 0 {
		push := r.contacts[i]
		return []CaseEvent{r.seller.event(PushedAfterSale, *push.sent, ev.earlier.Nights), r.seller.event(PushAcknowledged, push.at, night.Set{})}
	}
	if r.acked != nil && *r.acked < ev.earlier.version {
		return []CaseEvent{r.seller.event(PushWaiting, ev.now, ev.earlier.Nights)}
	}
	return nil
}

// failures returns the last failed poll and push, if they may have hidden either sale, and a poll that has succeeded since.
func (ev evidence) failures(r *route) (events []CaseEvent) {
	var reached []CaseEvent
	for _, c := range r.contacts {
		switch {
		case c.at.Before(ev.earlier.At.Add(-cause.HidingTime)):
		case c.kind == "poll":
			reached = append(reached, r.seller.event(SiteReached, c.at, night.Set{}))
		case c.kind == "poll_failure":
			events = append(events, r.seller.failure(SiteUnreachable, c.at, c.detail))
		case c.kind == "push_failure":
			events = append(events, r.seller.failure(PushFailed, c.at, c.detail))
		}
	}
	if slices.ContainsFunc(events, func(v CaseEvent) bool { return v.Kind == SiteUnreachable }) {
		return append(events, reached...)
	}
	return events
}

func (s Seller) failure(kind CaseEventKind, at time.Time, reason refusal.Message) CaseEvent {
	return CaseEvent{At: at, Kind: kind, Site: s.Site, Connection: s.ID, Detail: reason}
}
