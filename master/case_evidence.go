package master

import (
	"context"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"nightbook/master/cause"
	"nightbook/master/night"
	"nightbook/master/refusal"
)

// arrival is how one of a case's stays came to want its nights.
type arrival struct {
	CaseEvent

	version int64 // The property's, from then on.
}

// evidence is what is known of a case at one moment.
type evidence struct {
	nights   night.Set
	now      time.Time
	arrivals []arrival // Earliest first.
	// earlier took the last bed, and later found none. They are the same if the case has one stay.
	earlier, later arrival
	routes         []*route
	recorded       []CaseEvent
}

// recordOpening writes the first lines of a new case's timeline, and fixes its cause.
func (e *Editor) recordOpening(ctx context.Context, c Case) error {
	ev, err := e.readEvidence(ctx, c)
	if err != nil {
		return err
	}
	why, site := cause.ByHand, ""
	if !c.ByHand {
		why, site = ev.cause()
	}
	e.queue(`UPDATE cases SET cause = $2, cause_site = $3 WHERE id = $1`, c.ID, why, site)
	opened := CaseEvent{At: e.now, Kind: CaseOpened, Nights: c.Nights, Detail: refusal.Verbatim(e.rooms[c.Room].Name)}
	return e.insert(ctx, caseEventsTable, caseEventRows(e.property.ID, c.ID, append(ev.unrecorded(), opened)))
}

// recordChange adds to a case's timeline what a change of its stays has brought to bear on it.
// The clash is now c, which is zero if it has ended.
func (e *Editor) recordChange(ctx context.Context, old *clash, c Case) error {
	members := clashOf(c).members
	if left := slices.DeleteFunc(slices.Clone(old.Stays), func(id StayID) bool { return members[id] }); len(left) > 0 && !old.Ended {
		if err := e.recordLeaving(ctx, old.Case, left); err != nil {
			return err
		}
	}
	if len(c.Stays) > 0 && !old.Nights.Equal(c.Nights) {
		if err := e.recordNewDates(ctx, old.ID, c.Stays); err != nil {
			return err
		}
	}
	if !slices.ContainsFunc(c.Stays, func(id StayID) bool { return old.Ended || !old.members[id] }) {
		return nil
	}
	c.ID = old.ID
	ev, err := e.readEvidence(ctx, c)
	if err != nil {
		return err
	}
	return e.insert(ctx, caseEventsTable, caseEventRows(e.property.ID, c.ID, ev.unrecorded()))
}

// recordLeaving notes which of the stays that have left a case did so by being cancelled or moved.
func (e *Editor) recordLeaving(ctx context.Context, c Case, left []StayID) error {
	stays, err := e.stays(ctx, selectStoredStays+`WHERE s.id = ANY($1) AND NOT s.superseded`, left)
	if err != nil {
		return err
	}
	var events []CaseEvent
	for _, s := range stays {
		// Of three stays, two may always have been in different rooms of the place that the third has.
		otherRoom := len(c.Stays) <= 2 && !e.rooms.share(c.Room, s.Room)
		switch {
		case s.State == Cancelled:
			events = append(events, e.stayEvent(StayCancelled, s))
		case !c.Nights.From(e.tonight()).Empty() && (otherRoom || !c.Nights.Overlaps(night.SetOf(s.Dates))):
			events = append(events, e.stayEvent(StayMovedOut, s))
		}
	}
	return e.queueStayEvents(ctx, c.ID, events)
}

// recordNewDates notes which of a case's stays have other nights to come than its timeline last gave them.
func (e *Editor) recordNewDates(ctx context.Context, id CaseID, members []StayID) error {
	stays, err := e.stays(ctx, selectStoredStays+`
		JOIN (SELECT DISTINCT ON (stay_id) stay_id, nights AS told FROM case_events WHERE case_id = $1 ORDER BY stay_id, id DESC) last ON last.stay_id = s.id
		WHERE s.id = ANY($2) AND last.told * datemultirange(daterange($3, NULL)) <> datemultirange(daterange(s.check_in, s.check_out) * daterange($3, NULL))
		ORDER BY s.id`, id, members, e.today())
	if err != nil {
		return err
	}
	events := make([]CaseEvent, len(stays))
	for i, s := range stays {
		events[i] = e.stayEvent(StayRedated, s)
	}
	return e.queueStayEvents(ctx, id, events)
}

// stayEvent returns the event of what has just happened to a stay.
func (e *Editor) stayEvent(kind CaseEventKind, s Stay) CaseEvent {
	v := CaseEvent{
		At: e.now, Kind: kind, Site: s.SoldBy(), Connection: s.Connection, Stay: s.ID, Nights: night.SetOf(s.Dates), Guest: s.Guest.Name,
		Detail: refusal.Verbatim(s.Code),
	}
	if !e.bySite {
		v.Actor = e.actor
	}
	return v
}

// queueStayEvents adds events to a timeline, each with the name of its stay's connection.
func (e *Editor) queueStayEvents(ctx context.Context, id CaseID, events []CaseEvent) error {
	names := map[ConnectionID]string{{}: ""}
	for i, v := range events {
		name, known := names[v.Connection]
		if !known {
			if err := e.tx.QueryRow(ctx, `SELECT coalesce((SELECT name FROM site_routes WHERE id = $1), '')`, v.Connection).Scan(&name); err != nil {
				return wrap(err, "read the name of connection", v.Connection)
			}
		}
		names[v.Connection], events[i].SiteName = name, name
	}
	queueCaseEvents(e.pending, e.property.ID, id, events...)
	return nil
}

// A case may have thousands of stays, so the history is read once for all. No line is older than its stay's id.
const selectArrivals = `
	WITH first AS MATERIALIZED (
		SELECT DISTINCT ON (stay_id, room_id) stay_id, room_id, action, at, version FROM history
		WHERE property_id = $3 AND id > $4 AND stay_id = ANY($1) AND nights && $2 ORDER BY stay_id, room_id, id)
	SELECT CASE h.action WHEN 'moved' THEN h.at ELSE s.created_at END AS at,
		CASE WHEN h.action = 'moved' THEN 'stay_moved_in' WHEN h.action = 'imported' THEN 'stay_imported'
			WHEN s.replaces IS NOT NULL THEN 'stay_rescued' ELSE 'first_seen' END,
		s.source, s.app, coalesce((SELECT name FROM site_routes WHERE id = s.seller_id), ''),
		s.seller_id, s.id, datemultirange(daterange(s.check_in, s.check_out)), s.guest_name, s.code, coalesce(h.version, 0)
	FROM stays s LEFT JOIN first h ON (h.stay_id, h.room_id) = (s.id, s.room_id)
	WHERE s.id = ANY($1) ORDER BY 1, h.version, s.id`

func scanArrival(row pgx.Row) (a arrival, err error) {
	var app, code string
	err = row.Scan(&a.At, &a.Kind, &a.Site, &app, &a.SiteName, &a.Connection, &a.Stay, &a.Nights, &a.Guest, &code, &a.version)
	a.Site, a.Detail = SoldBy(a.Site, app), refusal.Verbatim(code)
	return a, err
}

func (e *Editor) readEvidence(ctx context.Context, c Case) (evidence, error) {
	ev := evidence{nights: c.Nights, now: e.now}
	e.queue(selectArrivals, c.Stays, c.Nights, e.property.ID, slices.MinFunc(c.Stays, StayID.Compare)).Query(into(&ev.arrivals, scanArrival))
	e.queue(selectCaseEvents, c.ID).Query(into(&ev.recorded, scanCaseEvent))
	if !c.ByHand { // No site has a part in one that is.
		e.queue(selectRoutes, e.property.ID, c.Room, c.Stays).Query(into(&ev.routes, scanRoute))
	}
	if err := e.flush(ctx); err != nil {
		return ev, err
	}
	last := len(ev.arrivals) - 1
	ev.earlier, ev.later = ev.arrivals[max(0, min(e.rooms[c.Room].Units, last)-1)], ev.arrivals[last]
	for _, r := range ev.routes {
		e.queue(selectContacts, r.seller.ID, c.Nights, c.Room).Query(into(&r.contacts, scanContact))
	}
	return ev, e.flush(ctx)
}

// cause returns the likeliest cause, and the site that it blames.
func (ev evidence) cause() (cause.Cause, string) {
	i := slices.IndexFunc(ev.routes, func(r *route) bool { return r.seller.ID == ev.later.Connection })
	switch {
	case len(ev.arrivals) == 1:
		return cause.FewerBeds, ""
	case i >= 0:
		_, stood := ev.past(ev.routes[i])
		return cause.Of(ev.earlier.At, ev.later.At, stood), ev.later.Site
	case ev.later.Kind == StayImported:
		return cause.Imported, ""
	case SourceOf(ev.later.Site) == Direct:
		return cause.FewerBeds, ""
	}
	return cause.Unknown, ev.later.Site
}

// unrecorded returns the events that the case's timeline lacks.
func (ev evidence) unrecorded() []CaseEvent {
	arrived := map[StayID]bool{}
	var contacts, events []CaseEvent
	for _, v := range ev.recorded {
		if v.Stay.IsZero() {
			contacts = append(contacts, v)
		}
		arrived[v.Stay] = true
	}
	for _, a := range ev.arrivals {
		if !arrived[a.Stay] {
			events = append(events, a.CaseEvent)
		}
	}
	for _, r := range ev.routes {
		past, _ := ev.past(r)
		events = append(events, slices.DeleteFunc(past, func(v CaseEvent) bool { return slices.ContainsFunc(contacts, v.repeats) })...)
	}
	return events
}

// repeats reports whether an event of a site's says nothing that an earlier line has not.
func (v CaseEvent) repeats(line CaseEvent) bool {
	switch v.Kind {
	case NotFetched, NotTicked, PushWaiting:
		return v.Connection == line.Connection && v.Kind == line.Kind
	case PushedAfterSale:
		return v.Connection == line.Connection && v.At.Equal(line.At) && slices.Contains([]CaseEventKind{v.Kind, PushedClosed, PushedOpen}, line.Kind)
	}
	return v.Connection == line.Connection && v.Kind == line.Kind && v.At.Equal(line.At)
}
