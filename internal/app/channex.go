package app

import (
	"context"
	"slices"

	"github.com/jackc/pgx/v5"

	"nightbook/channels"
	"nightbook/channels/channex"
	"nightbook/internal/account"
	"nightbook/master"
	"nightbook/master/refusal"
)

// ConnectChannex checks a key with Channex, and joins a property to one there.
func (a *App) ConnectChannex(ctx context.Context, who account.Token, property master.PropertyID, remote string, s ConnectionSettings) (Connection, error) {
	_, err := a.property(ctx, who, mayManage, property)
	if err == nil {
		err = s.check(channex.Kind)
	}
	if err != nil {
		return Connection{}, err
	}
	account, err := a.channex.Reach(ctx, orEmpty(s.APIKey), remote)
	if err != nil {
		return Connection{}, err
	}
	return a.connectPusher(ctx, who, property, s.Rules, func(tx pgx.Tx, e *master.Editor) (channels.Connection, error) {
		return a.channex.Connect(ctx, tx, e, orEmpty(s.Name), account)
	})
}

// reachAgain checks that a new key reaches the connection's property.
func (a *App) reachAgain(ctx context.Context, c channels.Connection, key string) (channex.Account, error) {
	details, err := a.channex.Describe(ctx, a.db(ctx), c)
	if err != nil {
		return channex.Account{}, err
	}
	return a.channex.Reach(ctx, key, details.Property)
}

// ChannexRooms lists what there is to map at Channex.
func (a *App) ChannexRooms(ctx context.Context, who account.Token, id master.ConnectionID) (channex.Catalogue, error) {
	c, err := a.connection(ctx, who, mayManage, id, channex.Kind)
	if err != nil {
		return channex.Catalogue{}, err
	}
	return a.channex.Catalogue(ctx, c)
}

// MapChannex maps rooms, and retires their feeds from the sites that Channex
// carries, after a last look. Their stays are kept, for Channex's bookings to adopt.
func (a *App) MapChannex(ctx context.Context, who account.Token, id master.ConnectionID, m channex.Mapping) (Connection, error) {
	catalogue, err := a.ChannexRooms(ctx, who, id)
	if err != nil {
		return Connection{}, err
	}
	hub, err := channels.Get(ctx, a.db(ctx), id)
	if err != nil {
		return Connection{}, err
	}
	retiring, err := replacedBy(ctx, a.db(ctx), hub, m)
	if err != nil {
		return Connection{}, err
	}
	missed, err := a.lookLast(ctx, retiring...)
	if err != nil {
		return Connection{}, err
	}
	mapped, err := a.editConnection(ctx, who, mayManage, id, func(tx pgx.Tx, e *master.Editor, hub channels.Connection) error {
		retiring, err := replacedBy(ctx, tx, hub, m) // Again, now that none can be added.
		if err != nil {
			return err
		}
		for _, c := range retiring {
			if err := channels.Delete(ctx, tx, e, c, master.KeepStays); err != nil {
				return err
			}
		}
		if err := missed.raise(ctx, tx); err != nil {
			return err
		}
		if err := a.channex.Map(ctx, tx, e, hub, catalogue, m); err != nil {
			return err
		}
		return a.recallFor(ctx, tx, e, hub.ID)
	})
	mapped.Unread = missed.sites()
	return mapped, err
}

// replacedBy returns the rooms' own connections to the sites that a hub's mapping carries.
func replacedBy(ctx context.Context, q master.Querier, hub channels.Connection, m channex.Mapping) ([]channels.Connection, error) {
	all, err := connectionsOf(ctx, q, hub.Property)
	return slices.DeleteFunc(all, func(c channels.Connection) bool { return c.Room.IsZero() || !m.Carries(c.Site, c.Room) }), err
}

// refuseSecondRoute keeps a site from reaching a room both by feed and by hub,
// which would count each of its guests twice.
func (a *App) refuseSecondRoute(ctx context.Context, tx pgx.Tx, property master.PropertyID, room master.RoomID, site string) error {
	all, err := connectionsOf(ctx, tx, property)
	if err != nil {
		return err
	}
	for _, c := range all {
		if c.Kind != channex.Kind {
			continue
		}
		details, err := a.channex.Describe(ctx, tx, c)
		if err != nil {
			return err
		}
		if details.Carries(site, room) {
			return refusal.BadField("site", "channex.already_reaches_room")
		}
	}
	return nil
}

func connectionsOf(ctx context.Context, q master.Querier, property master.PropertyID) ([]channels.Connection, error) {
	return channels.List(ctx, q, channels.Filter{Scope: master.Scope{Property: property}}, master.Page[master.Connection]{})
}
