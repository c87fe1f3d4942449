package app

import (
	"context"
	"slices"

	"nightbook/channels"
	"nightbook/internal/account"
	"nightbook/master"
	"nightbook/master/ground"
	"nightbook/master/night"
)

// Explanation says why a night is as it is.
type Explanation struct {
	State   master.NightState
	Reasons []master.ClosureReason
	Shown   []Shown
	History []master.HistoryLine // The latest changes to it, in this room or one linked to it.
}

// Shown is a site that shows a night closed, and the rule by which that closes nothing else.
type Shown struct {
	channels.Connection

	Rule ground.Rule
}

// Explain says why a night is closed, how much of it is taken, or why it is open.
func (a *App) Explain(ctx context.Context, who account.Token, id master.RoomID, n night.Night) (Explanation, error) {
	room, err := a.room(ctx, who, mayWork, id)
	if err != nil {
		return Explanation{}, err
	}
	view, err := master.ReadView(ctx, a.db(ctx), room.Property, id, night.Collect(n))
	if err != nil {
		return Explanation{}, err
	}
	e := Explanation{State: view.Nights()[0], Reasons: view.WhyClosed(n)}
	if e.Shown, err = a.shownClosed(ctx, who, view, n); err != nil {
		return e, err
	}
	e.Shown = slices.DeleteFunc(e.Shown, func(s Shown) bool { // Such an echo does close it.
		return slices.ContainsFunc(e.Reasons, func(r master.ClosureReason) bool { return r.Cause == master.CauseEcho && r.Seller.ID == s.ID })
	})
	e.History, err = master.History(ctx, a.db(ctx), master.HistoryFilter{Property: room.Property, Rooms: view.Linked(), Nights: night.Span(n, 1)},
		master.Page[master.HistoryLine]{Limit: maxLinesExplained})
	return e, err
}

func (a *App) shownClosed(ctx context.Context, who account.Token, view *master.View, n night.Night) (shown []Shown, err error) {
	all, err := connectionsOf(ctx, a.db(ctx), view.Property.ID)
	if err != nil {
		return nil, err
	}
	linked := view.Linked()
	described, err := a.describe(ctx, a.db(ctx), who, slices.DeleteFunc(all, func(c channels.Connection) bool { return !slices.Contains(linked, c.Room) }))
	for _, c := range described {
		if rule := c.Feed.Why.On(n); rule != "" {
			shown = append(shown, Shown{c.Connection, rule})
		}
	}
	return shown, err
}
