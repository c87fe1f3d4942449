package app

import (
	"context"
	"io"
	"slices"

	"github.com/jackc/pgx/v5"

	"nightbook/channels"
	"nightbook/channels/feed"
	"nightbook/channels/manual"
	"nightbook/internal/account"
	"nightbook/internal/exposure"
	"nightbook/internal/notify"
	"nightbook/master"
	"nightbook/master/night"
)

// ConnectFeed connects a room to a site by iCalendar.
func (a *App) ConnectFeed(ctx context.Context, who account.Token, room master.RoomID, site string, s ConnectionSettings) (Connection, error) {
	return a.connectRoom(ctx, who, channels.Connection{Room: room, Kind: feed.Kind, Site: site}, s, a.feeds.Connect)
}

// roomKinds are the kinds of connection that serve one room, and may read a feed.
var roomKinds = []channels.Kind{feed.Kind, manual.Kind}

func (a *App) connectRoom(ctx context.Context, who account.Token, c channels.Connection, s ConnectionSettings,
	connect func(context.Context, pgx.Tx, *master.Editor, channels.Connection, feed.Options) (channels.Connection, error),
) (Connection, error) {
	if err := s.check(a.drivers, c.Kind); err != nil {
		return Connection{}, err
	}
	c.Name = orEmpty(s.Name)
	return editRoom(ctx, a, who, mayManage, c.Room, func(ctx context.Context, tx pgx.Tx, e *master.Editor) (Connection, error) {
		if err := a.drivers.RefuseSecondRoute(ctx, tx, e.Property().ID, c.Room, c.Site); err != nil {
			return Connection{}, err
		}
		c, err := connect(ctx, tx, e, c, s.Feed)
		if err != nil {
			return Connection{}, err
		}
		if err := a.restartHandoversFor(ctx, tx, e, c.ID); err != nil {
			return Connection{}, err
		}
		return a.current(ctx, tx, who, c.ID)
	})
}

// PreviewFeed says what a link would do, and changes nothing.
func (a *App) PreviewFeed(ctx context.Context, who account.Token, t feed.PreviewRequest) (feed.Preview, error) {
	if !t.Replaces.IsZero() {
		c, err := a.connection(ctx, who, mayManage, t.Replaces, roomKinds...)
		if err != nil {
			return feed.Preview{}, err
		}
		t.Room, t.Site = c.Room, c.Site
		if c.Kind == manual.Kind {
			t.BeforeReplacing = manual.Disown
		}
	}
	if _, err := a.room(ctx, who, mayManage, t.Room); err != nil {
		return feed.Preview{}, err
	}
	return a.feeds.Preview(ctx, t)
}

// ReleaseNow reopens the connection's nights that are waiting to.
func (a *App) ReleaseNow(ctx context.Context, who account.Token, id master.ConnectionID, within night.Range) (Connection, error) {
	return a.editConnection(ctx, who, mayWork, id, func(ctx context.Context, tx pgx.Tx, e *master.Editor, c channels.Connection) error {
		return a.feeds.ReleaseNow(ctx, tx, e, c, within)
	}, roomKinds...)
}

// rotateFeed replaces a feed's link, so alerts that asked for the old one to be fetched now ask for the new.
func (a *App) rotateFeed(ctx context.Context, tx pgx.Tx, e *master.Editor, c channels.Connection) error {
	if err := a.feeds.Rotate(ctx, tx, e, c); err != nil {
		return err
	}
	return master.SetAlertDetail(ctx, tx, c.ID, channels.LinkReplaced, exposure.AlertUnfetched, notify.FetchStopped)
}

// Fetches lists what a connection's site was given, and when.
func (a *App) Fetches(ctx context.Context, who account.Token, id master.ConnectionID, page master.Page[feed.Fetch]) ([]feed.Fetch, error) {
	if _, err := a.connection(ctx, who, mayWork, id, roomKinds...); err != nil {
		return nil, err
	}
	return feed.Fetches(ctx, a.db(ctx), id, page)
}

// Evidence returns a function that writes the connection's saved polls as a zip archive.
func (a *App) Evidence(ctx context.Context, who account.Token, id master.ConnectionID) (func(io.Writer) error, error) {
	if _, err := a.connection(ctx, who, mayWork, id, roomKinds...); err != nil {
		return nil, err
	}
	return func(w io.Writer) error { return feed.WriteEvidence(ctx, a.pool, id, w) }, nil
}

// Copies lists a room's closures that only repeat its other stays, on the sites
// that have fetched those nights from our feed and so no longer need them.
func (a *App) Copies(ctx context.Context, who account.Token, id master.RoomID) ([]feed.Copy, error) {
	room, err := a.room(ctx, who, mayWork, id)
	if err != nil || room.Units > 1 { // There, stays overlap as a matter of course.
		return nil, err
	}
	property, err := master.GetProperty(ctx, a.db(ctx), room.Property)
	if err != nil {
		return nil, err
	}
	now, err := a.Now(ctx)
	if err != nil {
		return nil, err
	}
	scope, today := master.Scope{Property: room.Property}, property.Today(now)
	stays, err := master.Stays(ctx, a.db(ctx), master.StayFilter{
		Scope: scope, Room: id, States: []master.State{master.Confirmed}, Dates: night.Range{From: today, To: property.Open.To}, Merged: true,
	}, master.Page[master.Stay]{})
	if err != nil {
		return nil, err
	}
	connections, err := a.Connections(ctx, who, channels.Filter{Scope: scope, Room: id}, master.Page[master.Connection]{})
	return slices.DeleteFunc(feed.Copies(stays, today), func(found feed.Copy) bool {
		return !slices.ContainsFunc(connections, func(c Connection) bool {
			return c.ID == found.Connection && c.Kind == feed.Kind && !c.Feed.LinkReplaced && found.Nights.From(today).Minus(c.Feed.Given).Empty()
		})
	}), err
}
