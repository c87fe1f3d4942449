package app

import (
	"context"
	"slices"

	"github.com/jackc/pgx/v5"

	"nightbook/channels"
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

	Status channels.Status
	Feed   *feed.Details
	Push   *Pushing
	Hub    *Hub

	// A partner's credentials, set only when they have just been made.
	Token, Secret string
	// Unread is the sites that the change has just stopped reading, and whose final poll failed.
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
	statuses, err := a.health().Statuses(ctx, q, ids)
	if err != nil {
		return nil, err
	}
	described := make([]Connection, len(connections))
	for i, c := range connections {
		described[i] = Connection{Connection: c, Status: statuses[c.ID]}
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

func (a *App) describePusher(ctx context.Context, q master.Querier, c *Connection) error {
	status, err := channels.GetPushStatus(ctx, q, c.ID)
	if err != nil {
		return err
	}
	rules, err := channels.GetRules(ctx, q, c.Connection)
	if err != nil {
		return err
	}
	c.Push = &Pushing{status, rules}
	hub, ok := channels.DriverAs[channels.Hub](a.drivers, c.Kind)
	if !ok {
		return nil
	}
	details, err := hub.Describe(ctx, q, c.Connection)
	c.Hub = &Hub{details, hub}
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
	f func(context.Context, pgx.Tx, *master.Editor, channels.Connection) error, kinds ...channels.Kind,
) (Connection, error) {
	c, err := a.connection(ctx, who, need, id, kinds...)
	if err != nil {
		return Connection{}, err
	}
	return edit(ctx, a, who.Actor(), c.Property, func(ctx context.Context, tx pgx.Tx, e *master.Editor) (Connection, error) {
		if err := f(ctx, tx, e, c); err != nil {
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
	// Credentials is a hub's credential, under its [channels.Hub.CredentialField].
	Credentials map[string]string
}

func (s ConnectionSettings) check(drivers channels.Registry, kind channels.Kind) error {
	foreign := func(field string) error { return refusal.BadField(field, "connection.foreign_setting", "Kind", kind) }
	ofRoom := slices.Contains(roomKinds, kind)
	switch {
	case s.Feed != feed.Options{} && !ofRoom:
		return foreign("import_url")
	case s.Rules != nil && ofRoom:
		return foreign("rules")
	case s.Rules != nil && s.Rules.ShareGuests && kind != partner.Kind:
		return foreign("rules.share_guests")
	case s.Callback != nil && kind != partner.Kind:
		return foreign("callback_url")
	}
	hub, isHub := channels.DriverAs[channels.Hub](drivers, kind)
	for field := range s.Credentials {
		if !isHub || field != hub.CredentialField() {
			return foreign(field)
		}
	}
	return nil
}

// UpdateConnection changes a connection's settings, all or nothing.
func (a *App) UpdateConnection(ctx context.Context, who account.Token, id master.ConnectionID, s ConnectionSettings) (Connection, error) {
	c, err := a.connection(ctx, who, mayManage, id)
	if err != nil {
		return Connection{}, err
	}
	if err := s.check(a.drivers, c.Kind); err != nil {
		return Connection{}, err
	}
	var login channels.HubLogin
	if len(s.Credentials) > 0 {
		if login, err = a.loginAgain(ctx, c, s.Credentials); err != nil {
			return Connection{}, err
		}
	}
	var missed failedFinalPolls
	if link := s.Feed.ImportURL; link != nil && *link == "" {
		if missed, err = a.pollFinally(ctx, c); err != nil {
			return Connection{}, err
		}
	}
	updated, err := a.editConnection(ctx, who, mayManage, id, func(ctx context.Context, tx pgx.Tx, e *master.Editor, c channels.Connection) error {
		if err := missed.raise(ctx, tx); err != nil {
			return err
		}
		if login != nil {
			if err := channels.ReplaceLogin(ctx, tx, e, c, login); err != nil {
				return err
			}
		}
		return a.applySettings(ctx, tx, e, c, s)
	})
	updated.Unread = missed.sites()
	return updated, err
}

// applySettings saves all the settings but a credential.
func (a *App) applySettings(ctx context.Context, tx pgx.Tx, e *master.Editor, c channels.Connection, s ConnectionSettings) error {
	if c.Kind == manual.Kind && orEmpty(s.Feed.ImportURL) != "" {
		if err := manual.Disown(ctx, tx, e, c); err != nil {
			return err
		}
	}
	if err := a.feeds.Configure(ctx, tx, e, c, s.Feed); err != nil {
		return err
	}
	if s.Name != nil {
		if err := channels.Rename(ctx, tx, c.ID, *s.Name); err != nil {
			return err
		}
	}
	if s.Callback != nil {
		if err := a.partners.SetCallback(ctx, tx, c, *s.Callback); err != nil {
			return err
		}
	}
	if s.Rules == nil {
		return nil
	}
	return channels.SetRules(ctx, tx, e, c, *s.Rules)
}

// Rotate replaces a feed's link, or a partner's token and secret.
func (a *App) Rotate(ctx context.Context, who account.Token, id master.ConnectionID) (Connection, error) {
	var token, secret string
	c, err := a.editConnection(ctx, who, mayManage, id, func(ctx context.Context, tx pgx.Tx, e *master.Editor, c channels.Connection) (err error) {
		if c.Kind == feed.Kind {
			return a.rotateFeed(ctx, tx, e, c)
		}
		if secret, err = a.partners.RotateSecret(ctx, tx, id); err != nil {
			return err
		}
		token, err = issuePartnerToken(ctx, tx, who, c)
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
