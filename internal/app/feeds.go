package app

import (
	"context"
	"io"

	"github.com/jackc/pgx/v5"

	"nightbook/channels"
	"nightbook/channels/feed"
	"nightbook/internal/auth"
	"nightbook/master"
	"nightbook/master/night"
)

// ConnectFeed connects a room to a site by iCalendar.
func (a *App) ConnectFeed(ctx context.Context, who auth.Token, room master.RoomID, site string, s ConnectionSettings) (Connection, error) {
	if err := s.check(feed.Kind); err != nil {
		return Connection{}, err
	}
	return editRoom(ctx, a, who, mayManage, room, func(tx pgx.Tx, e *master.Editor) (Connection, error) {
		if err := a.refuseSecondRoute(ctx, tx, e.Property().ID, room, site); err != nil {
			return Connection{}, err
		}
		c, err := a.feeds.Connect(ctx, tx, e, room, site, orEmpty(s.Name), s.Feed)
		if err != nil {
			return Connection{}, err
		}
		return a.current(ctx, tx, who, c.ID)
	})
}

// PreviewFeed says what a link would do, and changes nothing.
func (a *App) PreviewFeed(ctx context.Context, who auth.Token, t feed.Trial) (feed.Preview, error) {
	if !t.Replaces.IsZero() {
		c, err := a.connection(ctx, who, mayManage, t.Replaces, feed.Kind)
		if err != nil {
			return feed.Preview{}, err
		}
		t.Room, t.Site = c.Room, c.Site
	}
	if _, err := a.room(ctx, who, mayManage, t.Room); err != nil {
		return feed.Preview{}, err
	}
	return a.feeds.Preview(ctx, t)
}

// ReleaseNow reopens the connection's nights that are waiting to.
func (a *App) ReleaseNow(ctx context.Context, who auth.Token, id master.SellerID, within night.Range) (Connection, error) {
	return a.editConnection(ctx, who, mayWork, id, func(tx pgx.Tx, e *master.Editor, c channels.Connection) error {
		return a.feeds.ReleaseNow(ctx, tx, e, c, within)
	}, feed.Kind)
}

// Fetches lists what a connection's site was given, and when.
func (a *App) Fetches(ctx context.Context, who auth.Token, id master.SellerID, page master.Page[feed.Fetch]) ([]feed.Fetch, error) {
	if _, err := a.connection(ctx, who, mayWork, id, feed.Kind); err != nil {
		return nil, err
	}
	return feed.Fetches(ctx, a.db(ctx), id, page)
}

// Evidence returns a function that writes the connection's saved polls as a zip archive.
func (a *App) Evidence(ctx context.Context, who auth.Token, id master.SellerID) (func(io.Writer) error, error) {
	if _, err := a.connection(ctx, who, mayWork, id, feed.Kind); err != nil {
		return nil, err
	}
	return func(w io.Writer) error { return feed.WriteEvidence(ctx, a.pool, id, w) }, nil
}
