package app

import (
	"context"
	"slices"
	"time"

	"nightbook/channels"
	"nightbook/channels/feed"
	"nightbook/internal/account"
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

// Timeline returns when each stay was first seen, what each site was given and
// when, and all that has been done about it.
func (a *App) Timeline(ctx context.Context, who account.Token, id master.CaseID) (t Timeline, err error) {
	b, err := a.brief(ctx, who, id)
	if err != nil {
		return t, err
	}
	q, earlier, later := a.db(ctx), b.Parties[0], b.Parties[len(b.Parties)-1]
	for _, p := range b.Parties {
		t.Events = append(t.Events, rescue.Entry{
			At: p.Created, Actor: p.Source, Action: "first_seen", Detail: "stay " + p.ID.String() + ", " + p.Dates.String(),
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
		r, events, err := a.routeOf(ctx, c, b.Case, earlier.Created)
		if err != nil {
			return t, err
		}
		if t.Events = append(t.Events, events...); c.ID == later.Connection && len(b.Parties) > 1 {
			route = &r
		}
	}
	trail, err := rescue.Trail(ctx, q, id)
	t.Events = slices.Concat(t.Events, []rescue.Entry{{At: b.Case.Opened, Actor: master.Daemon, Action: "opened", Detail: b.Case.Nights.String()}}, trail)
	slices.SortStableFunc(t.Events, func(x, y rescue.Entry) int { return x.At.Compare(y.At) })
	t.Cause, t.Site = rescue.CauseOf(earlier.Created, later.Created, route), later.Source
	if route == nil && len(b.Parties) > 1 && later.Source != master.Direct {
		t.Cause = rescue.Unknown
	}
	if err != nil || route != nil {
		return t, err
	}
	lines, err := master.History(ctx, q, master.HistoryFilter{Property: b.Case.Property, Stay: later.ID}, master.Page[master.HistoryLine]{})
	if len(b.Parties) > 1 && slices.ContainsFunc(lines, func(l master.HistoryLine) bool { return l.Action == master.ActionImported }) {
		t.Cause = rescue.Imported
	}
	return t, err
}

// routeOf returns what a connection's site was told of the case's nights from a
// time on, whenever that changed, and the last time that it could not be reached.
func (a *App) routeOf(ctx context.Context, c channels.Connection, clash master.Case, since time.Time) (rescue.Route, []rescue.Entry, error) {
	site, _ := a.Sites().Get(c.Site)
	r := rescue.Route{Connected: c.Created, ReadsEvery: site.ReadsEvery, Pushed: c.Room.IsZero(), LastFailure: c.Health.LastFailure}
	lastError := c.Health.LastError
	if r.Pushed {
		status, err := channels.GetPushStatus(ctx, a.db(ctx), c.ID)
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
		events = append(events, rescue.Entry{At: *r.LastFailure, Actor: c.Site, Action: "unreachable", Detail: lastError})
	}
	fetches, err := feed.Fetches(ctx, a.db(ctx), c.ID, master.Page[feed.Fetch]{Limit: maxFetchesRead})
	last := "?"
	for _, f := range slices.Backward(fetches) {
		given := f.Nights.Intersect(clash.Nights)
		if f.At.Before(since) || given.String() == last {
			continue
		}
		event := rescue.Entry{At: f.At, Actor: c.Site, Action: "given_closed", Detail: given.String(), About: rescue.About{Nights: given}}
		if last = given.String(); given.Empty() {
			event.Action, event.Detail, event.About.Nights = "given_open", clash.Nights.String(), clash.Nights
		} else if r.Given == nil {
			r.Given = &f.At
		}
		events = append(events, event)
	}
	return r, events, err
}
