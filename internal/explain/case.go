package explain

import (
	"context"
	"slices"
	"time"

	"nightbook/channels"
	"nightbook/channels/feed"
	"nightbook/ical"
	"nightbook/master"
	"nightbook/master/night"
	"nightbook/reconcile/rescue"
)

// maxFetchesRead bounds how much of each site's fetches a timeline looks through.
const maxFetchesRead = 2000

// Timeline is what happened in a case, and why.
type Timeline struct {
	Cause  rescue.Cause
	Site   string // The one that the cause is about.
	Events []rescue.Entry
}

// Case returns when each stay was first seen, what each site was given and
// when, and all that has been done about it.
func Case(ctx context.Context, q master.Querier, sites *ical.Sites, b rescue.Brief) (t Timeline, err error) {
	earlier, later := b.Parties[0], b.Parties[len(b.Parties)-1]
	for _, p := range b.Parties {
		t.Events = append(t.Events, rescue.Entry{
			At: p.Created, Actor: p.Source, Action: rescue.ActionFirstSeen, Detail: "stay " + p.ID.String() + ", " + p.Dates.String(),
			About: rescue.About{Stay: p.ID, Nights: night.SetOf(p.Dates)},
		})
	}
	connections, err := connectionsOf(ctx, q, b.Property.ID)
	if err != nil {
		return t, err
	}
	linked, err := master.LinkedRooms(ctx, q, later.Booked)
	if err != nil {
		return t, err
	}
	var route *rescue.Route
	for _, c := range connections {
		if !c.Room.IsZero() && !slices.Contains(linked, c.Room) && c.ID != later.Connection {
			continue
		}
		r, events, err := routeOf(ctx, q, sites, c, b.Case.Nights, earlier.Created)
		if err != nil {
			return t, err
		}
		t.Events = append(t.Events, events...)
		if c.ID == later.Connection && len(b.Parties) > 1 {
			route = &r
		}
	}
	trail, err := rescue.Trail(ctx, q, b.Case.ID)
	if err != nil {
		return t, err
	}
	t.Events = slices.Concat(t.Events, []rescue.Entry{{At: b.Case.Opened, Actor: master.Daemon, Action: rescue.ActionOpened, Detail: b.Case.Nights.String()}}, trail)
	slices.SortStableFunc(t.Events, func(x, y rescue.Entry) int { return x.At.Compare(y.At) })
	t.Cause, t.Site = rescue.CauseOf(earlier.Created, later.Created, route), later.Source
	if route == nil && len(b.Parties) > 1 && later.Source != master.Direct {
		t.Cause = rescue.Unknown
	}
	if route != nil {
		return t, nil
	}
	lines, err := master.History(ctx, q, master.HistoryFilter{Property: b.Case.Property, Stay: later.ID}, master.Page[master.HistoryLine]{})
	if len(b.Parties) > 1 && slices.ContainsFunc(lines, func(l master.HistoryLine) bool { return l.Action == master.ActionImported }) {
		t.Cause = rescue.Imported
	}
	return t, err
}

// routeOf returns what a connection's site was told of the case's nights from a
// time on, whenever that changed, and the last time that it could not be reached.
func routeOf(ctx context.Context, q master.Querier, sites *ical.Sites, c channels.Connection, nights night.Set,
	since time.Time,
) (rescue.Route, []rescue.Entry, error) {
	site, _ := sites.Get(c.Site)
	r := rescue.Route{Connected: c.Created, ReadsEvery: site.ReadsEvery, Pushed: c.Room.IsZero(), LastFailure: c.Health.LastFailure}
	lastError := c.Health.LastError
	if r.Pushed {
		status, err := channels.GetPushStatus(ctx, q, c.ID)
		if err != nil {
			return r, nil, err
		}
		for _, s := range status.Streams {
			if s.Stream == channels.Counts && s.LastFailure != nil {
				r.LastFailure, lastError = s.LastFailure, s.LastError
			}
		}
	}
	var events []rescue.Entry
	if r.LastFailure != nil && r.LastFailure.After(since) {
		events = append(events, rescue.Entry{At: *r.LastFailure, Actor: c.Site, Action: rescue.ActionUnreachable, Detail: lastError.String()})
	}
	fetches, err := feed.Fetches(ctx, q, c.ID, master.Page[feed.Fetch]{Limit: maxFetchesRead})
	last := "?"
	for _, f := range slices.Backward(fetches) {
		given := f.Nights.Intersect(nights)
		if f.At.Before(since) || given.String() == last {
			continue
		}
		event := rescue.Entry{At: f.At, Actor: c.Site, Action: rescue.ActionGivenClosed, Detail: given.String(), About: rescue.About{Nights: given}}
		last = given.String()
		if given.Empty() {
			event.Action, event.Detail, event.About.Nights = rescue.ActionGivenOpen, nights.String(), nights
		} else if r.Given == nil {
			r.Given = &f.At
		}
		events = append(events, event)
	}
	return r, events, err
}
