package app

import (
	"context"
	"slices"

	"github.com/jackc/pgx/v5"

	"nightbook/channels"
	"nightbook/channels/channex"
	"nightbook/channels/feed"
	"nightbook/channels/manual"
	"nightbook/channels/partner"
	"nightbook/internal/account"
	"nightbook/master"
	"nightbook/master/refusal"
)

// Connection is a connection with the details of its kind.
type Connection struct {
	channels.Connection

	Feed    *feed.Details
	Push    *Pushing
	Channex *channex.Details

	// A partner's credentials, set only when they have just been made.
	Token, Secret string
	// Unread is the sites that the change has just stopped reading, and whose last look failed.
	Unread []string
}

// Pushing is how a connection is pushed to.
type Pushing struct {
	channels.PushStatus

	Rules channels.Rules
}

func (a *App) describe(ctx context.Context, q master.Querier, who account.Token, connections []channels.Connection) ([]Connection, error) {
	ids := make([]master.ConnectionID, len(connections))
	for i, c := range connections {
		ids[i] = c.ID
	}
	feeds, err := a.feeds.Describe(ctx, q, ids)
	if err != nil {
		return nil, err
	}
	described := make([]Connection, len(connections))
	for i, c := range connections {
		described[i].Connection = c
		if details, ok := feeds[c.ID]; ok {
			if mayManage.check(who) != nil || c.Kind == manual.Kind {
				details.FeedURL = ""
			}
			described[i].Feed = &details
		} else if err := a.describePusher(ctx, q, &described[i]); err != nil {
			return nil, err
		}
	}
	return described, nil
}

func (a *App) describePusher(ctx context.Context, q master.Querier, c *Connection) (err error) {
	c.Push = &Pushing{}
	if c.Push.PushStatus, err = channels.GetPushStatus(ctx, q, c.ID); err != nil {
		return err
	}
	if c.Push.Rules, err = channels.GetRules(ctx, q, c.Connection); err != nil || c.Kind != channex.Kind {
		return err
	}
	details, err := a.channex.Describe(ctx, q, c.Connection)
	c.Channex = &details
	return err
}

// current reads a connection again, with its details.
func (a *App) current(ctx context.Context, q master.Querier, who account.Token, id master.ConnectionID) (Connection, error) {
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

// Connection returns one connection. A partner may look at its own.
func (a *App) Connection(ctx context.Context, who account.Token, id master.ConnectionID) (Connection, error) {
	if _, err := a.connection(ctx, who, append(right{account.Partner}, mayWork...), id); err != nil {
		return Connection{}, err
	}
	return a.current(ctx, a.db(ctx), who, id)
}

// Connections lists the connections that the caller can see.
func (a *App) Connections(ctx context.Context, who account.Token, f channels.Filter, page master.Page[master.Connection]) ([]Connection, error) {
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

// editConnection runs f with the property locked, and returns the connection as f leaves it.
func (a *App) editConnection(ctx context.Context, who account.Token, need right, id master.ConnectionID,
	f func(pgx.Tx, *master.Editor, channels.Connection) error, kinds ...channels.Kind,
) (Connection, error) {
	c, err := a.connection(ctx, who, need, id, kinds...)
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

// ConnectionSettings are what can be set on a connection. A nil field is left as
// it is, and one that belongs to another kind is refused.
type ConnectionSettings struct {
	Name     *string
	Feed     feed.Options
	Rules    *channels.Rules
	Callback *string // A partner's.
	APIKey   *string // Channex's.
}

func (s ConnectionSettings) check(kind channels.Kind) error {
	for _, f := range []struct {
		name           string
		given, belongs bool
	}{
		{"import_url", s.Feed != feed.Options{}, slices.Contains(roomKinds, kind)},
		{"rules", s.Rules != nil, !slices.Contains(roomKinds, kind)},
		{"callback_url", s.Callback != nil, kind == partner.Kind},
		{"api_key", s.APIKey != nil, kind == channex.Kind},
	} {
		if f.given && !f.belongs {
			return refusal.BadField(f.name, "connection.foreign_setting", "Kind", kind)
		}
	}
	return nil
}

// UpdateConnection changes a connection's settings, all or nothing.
func (a *App) UpdateConnection(ctx context.Context, who account.Token, id master.ConnectionID, s ConnectionSettings) (Connection, error) {
	c, err := a.connection(ctx, who, mayManage, id)
	if err == nil {
		err = s.check(c.Kind)
	}
	var account channex.Account
	if err == nil && s.APIKey != nil {
		account, err = a.reachAgain(ctx, c, *s.APIKey)
	}
	if err != nil {
		return Connection{}, err
	}
	var missed missedLooks
	if link := s.Feed.ImportURL; link != nil && *link == "" {
		if missed, err = a.lookLast(ctx, c); err != nil {
			return Connection{}, err
		}
	}
	updated, err := a.editConnection(ctx, who, mayManage, id, func(tx pgx.Tx, e *master.Editor, c channels.Connection) error {
		if err := missed.raise(ctx, tx); err != nil {
			return err
		}
		if c.Kind == manual.Kind && orEmpty(s.Feed.ImportURL) != "" {
			if err := manual.Disown(ctx, tx, e, c); err != nil {
				return err
			}
		}
		err := a.feeds.Configure(ctx, tx, e, c, s.Feed)
		if err == nil && s.Name != nil {
			err = channels.Rename(ctx, tx, id, *s.Name)
		}
		if err == nil && s.APIKey != nil {
			err = a.channex.SetKey(ctx, tx, e, c, account)
		}
		if err == nil && s.Callback != nil {
			err = a.partners.SetCallback(ctx, tx, c, *s.Callback)
		}
		if err == nil && s.Rules != nil {
			err = channels.SetRules(ctx, tx, e, c, *s.Rules)
		}
		return err
	})
	updated.Unread = missed.sites()
	return updated, err
}

// Rotate replaces a feed's link, or a partner's token and secret.
func (a *App) Rotate(ctx context.Context, who account.Token, id master.ConnectionID) (Connection, error) {
	var token, secret string
	c, err := a.editConnection(ctx, who, mayManage, id, func(tx pgx.Tx, e *master.Editor, c channels.Connection) (err error) {
		if c.Kind == feed.Kind {
			return a.rotateFeed(ctx, tx, e, c)
		}
		if secret, err = a.partners.RotateSecret(ctx, tx, id); err == nil {
			token, err = issuePartnerToken(ctx, tx, who, c)
		}
		return err
	}, feed.Kind, partner.Kind)
	c.Token, c.Secret = token, secret
	return c, err
}

func refuseIfConnected(ctx context.Context, tx pgx.Tx, f channels.Filter, what string) error {
	connected, err := channels.List(ctx, tx, f, master.Page[master.Connection]{Limit: 1})
	if len(connected) > 0 {
		return refusal.New(refusal.Conflict, "connection.still_sells", "Site", connected[0].Site, "Thing", what)
	}
	return err
}
