// Package explain answers "why?" from the calendar and the connections together: why a
// night is closed, and how a double booking came about. It writes nothing.
package explain

import (
	"context"
	"slices"

	"nightbook/channels"
	"nightbook/channels/feed"
	"nightbook/master"
	"nightbook/master/ground"
	"nightbook/master/night"
)

// maxLinesExplained is how much history comes with a night's reasons.
const maxLinesExplained = 50

// Explanation says why a night is as it is.
type Explanation struct {
	State   master.NightState
	Reasons []master.ClosureReason
	Shown   []Shown
	NoCase  ground.Rule          // See [master.View.WhyNoCase].
	History []master.HistoryLine // The latest changes to it, in this room or one linked to it.
}

// Shown is a site that shows a night closed, and the rule by which that closes nothing else.
type Shown struct {
	channels.Connection

	Rule ground.Rule
}

// Night says why a night is closed, how much of it is taken, or why it is open.
func Night(ctx context.Context, q master.Querier, feeds *feed.Service, room master.Room, n night.Night) (Explanation, error) {
	view, err := master.ReadView(ctx, q, room.Property, room.ID, night.Collect(n))
	if err != nil {
		return Explanation{}, err
	}
	e := Explanation{State: view.Nights()[0], Reasons: view.WhyClosed(n), NoCase: view.WhyNoCase(n)}
	if e.Shown, err = shownClosed(ctx, q, feeds, view, n); err != nil {
		return e, err
	}
	e.Shown = slices.DeleteFunc(e.Shown, func(s Shown) bool { // Such an echo does close it.
		return slices.ContainsFunc(e.Reasons, func(r master.ClosureReason) bool { return r.Cause == master.CauseEcho && r.Seller.ID == s.ID })
	})
	e.History, err = master.History(ctx, q, master.HistoryFilter{Property: room.Property, Rooms: view.Linked(), Nights: night.Span(n, 1)},
		master.Page[master.HistoryLine]{Limit: maxLinesExplained})
	return e, err
}

func shownClosed(ctx context.Context, q master.Querier, feeds *feed.Service, view *master.View, n night.Night) ([]Shown, error) {
	connections, err := connectionsOf(ctx, q, view.Property.ID)
	if err != nil {
		return nil, err
	}
	linked := view.Linked()
	var ids []master.ConnectionID
	for _, c := range connections {
		if slices.Contains(linked, c.Room) {
			ids = append(ids, c.ID)
		}
	}
	details, err := feeds.Describe(ctx, q, ids)
	if err != nil {
		return nil, err
	}
	var shown []Shown
	for _, c := range connections {
		if rule := details[c.ID].Why.On(n); rule != "" {
			shown = append(shown, Shown{c, rule})
		}
	}
	return shown, nil
}

func connectionsOf(ctx context.Context, q master.Querier, property master.PropertyID) ([]channels.Connection, error) {
	return channels.List(ctx, q, channels.Filter{Scope: master.Scope{Property: property}}, master.Page[master.Connection]{})
}
