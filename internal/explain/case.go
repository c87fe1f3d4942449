package explain

import (
	"cmp"
	"context"
	"slices"
	"time"

	"nightbook/master"
	"nightbook/master/cause"
	"nightbook/master/refusal"
	"nightbook/reconcile/rescue"
)

// Timeline is what happened in a case, and why.
type Timeline struct {
	Case     master.Case
	Property master.Property
	Room     string    // Its name when the case opened.
	Read     time.Time // When this copy was made.
	Cause    cause.Cause
	Site     string  // The one that the cause is about, if any.
	Events   []Event // Earliest first.

	siteName string // Of the connection that the cause is about.
}

// Event is a line of a timeline: something done on the case, or one of its [master.CaseEvent]s.
type Event struct {
	rescue.Entry

	Recorded time.Time // Later than At for what came before the case.

	observed master.CaseEvent // Zero for what was done on the case.
	siteName string           // Of the connection that it is about, as the timeline then had it.
}

// Case returns a case's timeline as it was written, less what the reader may not see.
func Case(ctx context.Context, q master.Querier, reader rescue.Agent, c master.Case) (t Timeline, err error) {
	t.Case = c
	if t.Property, err = master.GetProperty(ctx, q, c.Property); err != nil {
		return t, err
	}
	if t.Read, err = master.Now(ctx, q); err != nil {
		return t, err
	}
	if t.Cause, t.Site, err = master.CaseCause(ctx, q, c.ID); err != nil {
		return t, err
	}
	observed, err := master.CaseEvents(ctx, q, c.ID)
	if err != nil {
		return t, err
	}
	trail, err := rescue.Trail(ctx, q, c.ID)
	if err != nil {
		return t, err
	}
	for _, v := range observed {
		t.Events = append(t.Events, eventOf(v))
		if v.Kind == master.CaseOpened {
			t.Room = v.Detail.String()
		}
	}
	for _, e := range reader.Visible(trail) {
		t.Events = append(t.Events, Event{Entry: e, Recorded: e.At})
	}
	slices.SortFunc(t.Events, func(a, b Event) int { return cmp.Or(a.At.Compare(b.At), a.ID.Compare(b.ID)) })
	t.nameConnections()
	return t, nil
}

// nameConnections gives the lines about a stay, and the cause, the connection's name from the lines before them.
func (t *Timeline) nameConnections() {
	ofStay, opened := map[master.StayID]string{}, false
	for i, e := range t.Events {
		v := e.observed
		if v.ID.IsZero() {
			t.Events[i].siteName = ofStay[e.About.Stay]
			continue
		}
		t.Events[i].siteName, opened = v.SiteName, opened || v.Kind == master.CaseOpened
		if v.Stay.IsZero() {
			continue
		}
		ofStay[v.Stay] = v.SiteName
		if !opened && v.Site == t.Site { // The cause is about the last to arrive.
			t.siteName = v.SiteName
		}
	}
}

// eventOf gives an observed event the form of an entry, whose actor is the site unless a person did it.
func eventOf(v master.CaseEvent) Event {
	e := rescue.Entry{
		ID: master.ID[rescue.Entry](v.ID), At: v.At, Actor: cmp.Or(v.Actor, master.SourceOf(v.Site), master.Daemon), Action: rescue.Action(v.Kind),
		Detail: cmp.Or(v.Nights.String(), v.Detail.String()), Guest: v.Guest, About: rescue.About{Stay: v.Stay, Nights: v.Nights, Site: v.Site},
	}
	if !v.Stay.IsZero() {
		e.Detail = "stay " + v.Stay.String() + ", " + e.Detail
	}
	if v.Kind == master.CaseClosed {
		e.Detail, e.About.Outcome = "", master.Outcome(v.Detail.String())
	}
	return Event{Entry: e, Recorded: v.Recorded, observed: v}
}

// failure returns why a site could not be read or sent to, if that is what the event says.
func (e Event) failure() refusal.Message {
	if e.observed.Kind != master.SiteUnreachable && e.observed.Kind != master.PushFailed {
		return refusal.Message{}
	}
	return e.observed.Detail
}
