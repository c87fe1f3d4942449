package app

import (
	"context"
	"errors"
	"io"

	"github.com/jackc/pgx/v5"

	"nightbook/channels"
	"nightbook/channels/feed"
	"nightbook/internal/auth"
	"nightbook/master"
	"nightbook/master/night"
)

// Connection is a connection with the details of its kind.
type Connection struct {
	channels.Connection

	Feed feed.Details
}

func (a *App) describe(ctx context.Context, q master.Querier, who auth.Token, connections []channels.Connection) ([]Connection, error) {
	ids := make([]master.SellerID, len(connections))
	for i, c := range connections {
		ids[i] = c.ID
	}
	details, err := a.feeds.Describe(ctx, q, ids)
	if err != nil {
		return nil, err
	}
	described := make([]Connection, len(connections))
	for i, c := range connections {
		described[i] = Connection{c, details[c.ID]}
		if mayManage.check(who) != nil {
			described[i].Feed.FeedURL = ""
		}
	}
	return described, nil
}

// current reads a connection again, with its details.
func (a *App) current(ctx context.Context, q master.Querier, who auth.Token, id master.SellerID) (Connection, error) {
	c, err := channels.Get(ctx, q, id)
	if err != nil {
		return Connection{}, err
	}
	described, err := a.describe(ctx, q, who, []channels.Connection{c})
	if err != nil {
		return Connection{}, err
	}
	return described[0], nil
}

// Connection returns one connection.
func (a *App) Connection(ctx context.Context, who auth.Token, id master.SellerID) (Connection, error) {
	if _, err := a.connection(ctx, who, mayWork, id); err != nil {
		return Connection{}, err
	}
	return a.current(ctx, a.db(ctx), who, id)
}

// Connections lists the connections that the caller can see.
func (a *App) Connections(ctx context.Context, who auth.Token, f channels.Filter, page master.Page[master.Seller]) ([]Connection, error) {
	var err error
	if f.Scope, err = a.scope(ctx, who, mayWork, f.Property); err != nil {
		return nil, err
	}
	connections, err := channels.List(ctx, a.db(ctx), f, page)
	if err != nil {
		return nil, err
	}
	return a.describe(ctx, a.db(ctx), who, connections)
}

// ConnectFeed connects a room to a site by iCalendar.
func (a *App) ConnectFeed(ctx context.Context, who auth.Token, room master.RoomID, site, name string, opts feed.Options) (Connection, error) {
	return editRoom(ctx, a, who, mayManage, room, func(tx pgx.Tx, e *master.Editor) (Connection, error) {
		c, err := a.feeds.Connect(ctx, tx, e, room, site, name, opts)
		if err != nil {
			return Connection{}, err
		}
		return a.current(ctx, tx, who, c.ID)
	})
}

// PreviewFeed says what a link would do, and changes nothing.
func (a *App) PreviewFeed(ctx context.Context, who auth.Token, t feed.Trial) (feed.Preview, error) {
	if !t.Replaces.IsZero() {
		c, err := a.connection(ctx, who, mayManage, t.Replaces)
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

// editConnection runs f with the property locked, and returns the connection as f leaves it.
func (a *App) editConnection(ctx context.Context, who auth.Token, need right, id master.SellerID,
	f func(pgx.Tx, *master.Editor, channels.Connection) error,
) (Connection, error) {
	c, err := a.connection(ctx, who, need, id)
	if err != nil {
		return Connection{}, err
	}
	return edit(ctx, a, who.Actor(), c.Property, func(tx pgx.Tx, e *master.Editor) (Connection, error) {
		if err := f(tx, e, c); err != nil {
			return Connection{}, err
		}
		return a.current(ctx, tx, who, id)
	})
}

// UpdateConnection changes a connection's settings, and its name unless that is nil.
func (a *App) UpdateConnection(ctx context.Context, who auth.Token, id master.SellerID, name *string, opts feed.Options) (Connection, error) {
	return a.editConnection(ctx, who, mayManage, id, func(tx pgx.Tx, e *master.Editor, c channels.Connection) error {
		if name != nil {
			if err := channels.Rename(ctx, tx, id, *name); err != nil {
				return err
			}
		}
		return a.feeds.Configure(ctx, tx, e, c, opts)
	})
}

// RotateFeed replaces a connection's feed link.
func (a *App) RotateFeed(ctx context.Context, who auth.Token, id master.SellerID) (Connection, error) {
	return a.editConnection(ctx, who, mayManage, id, func(tx pgx.Tx, e *master.Editor, c channels.Connection) error {
		return a.feeds.Rotate(ctx, tx, e, c)
	})
}

// ReleaseNow reopens the connection's nights that are waiting to.
func (a *App) ReleaseNow(ctx context.Context, who auth.Token, id master.SellerID, within night.Range) (Connection, error) {
	return a.editConnection(ctx, who, mayWork, id, func(tx pgx.Tx, e *master.Editor, c channels.Connection) error {
		return a.feeds.ReleaseNow(ctx, tx, e, c, within)
	})
}

// DeleteConnection removes a connection, and returns it as it was.
func (a *App) DeleteConnection(ctx context.Context, who auth.Token, id master.SellerID, parting master.Parting) (Connection, error) {
	c, err := a.connection(ctx, who, mayManage, id)
	if err != nil {
		return Connection{}, err
	}
	return edit(ctx, a, who.Actor(), c.Property, func(tx pgx.Tx, e *master.Editor) (Connection, error) {
		was, err := a.current(ctx, tx, who, id)
		if err != nil {
			return was, err
		}
		return was, channels.Delete(ctx, tx, e, c, parting)
	})
}

// Synced is the result of reading a site on request.
type Synced struct {
	Failure  string // Why the site could not be read; empty if it was.
	Warnings []string
}

// Sync reads the connection's site now, and returns once that is applied.
func (a *App) Sync(ctx context.Context, who auth.Token, id master.SellerID) (Synced, error) {
	c, err := a.connection(ctx, who, mayWork, id)
	if err != nil {
		return Synced{}, err
	}
	err = a.feeds.Sync(ctx, c)
	if failure, ok := errors.AsType[*channels.Failure](err); ok {
		return Synced{Failure: failure.Reason}, nil
	} else if err != nil {
		return Synced{}, err
	}
	now, err := a.current(ctx, a.db(ctx), who, id)
	return Synced{Warnings: now.Feed.Warnings}, err
}

// Fetches lists what a connection's site was given, and when.
func (a *App) Fetches(ctx context.Context, who auth.Token, id master.SellerID, page master.Page[feed.Fetch]) ([]feed.Fetch, error) {
	if _, err := a.connection(ctx, who, mayWork, id); err != nil {
		return nil, err
	}
	return feed.Fetches(ctx, a.db(ctx), id, page)
}

// Evidence returns a function that writes the connection's saved polls as a zip archive.
func (a *App) Evidence(ctx context.Context, who auth.Token, id master.SellerID) (func(io.Writer) error, error) {
	if _, err := a.connection(ctx, who, mayWork, id); err != nil {
		return nil, err
	}
	return func(w io.Writer) error { return feed.WriteEvidence(ctx, a.pool, id, w) }, nil
}
