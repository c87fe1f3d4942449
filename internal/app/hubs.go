package app

import (
	"context"
	"slices"

	"github.com/jackc/pgx/v5"

	"nightbook/channels"
	"nightbook/internal/account"
	"nightbook/master"
	"nightbook/master/refusal"
)

// Hub is what a hub's connection adds to a connection.
type Hub struct {
	channels.HubDetails

	Driver channels.Hub
}

// Hubs returns the hubs that a property can be connected to.
func (a *App) Hubs() []channels.Hub { return channels.DriversAs[channels.Hub](a.drivers) }

func (a *App) hub(kind channels.Kind) (channels.Hub, error) {
	hub, ok := channels.DriverAs[channels.Hub](a.drivers, kind)
	if !ok {
		return nil, refusal.New(refusal.Conflict, "connection.unsupported", "Kind", kind)
	}
	return hub, nil
}

// ConnectHub checks a credential with a hub, and joins a property to the one there whose id is remote.
func (a *App) ConnectHub(ctx context.Context, who account.Token, property master.PropertyID, kind channels.Kind, remote string,
	s ConnectionSettings,
) (Connection, error) {
	if _, err := a.property(ctx, who, mayManage, property); err != nil {
		return Connection{}, err
	}
	hub, err := a.hub(kind)
	if err != nil {
		return Connection{}, err
	}
	if err := s.check(a.drivers, kind); err != nil {
		return Connection{}, err
	}
	login, err := hub.Login(ctx, s.Credentials[hub.CredentialField()], remote)
	if err != nil {
		return Connection{}, err
	}
	return a.connectPusher(ctx, who, property, s.Rules, func(ctx context.Context, tx pgx.Tx, e *master.Editor) (channels.Connection, error) {
		return channels.ConnectHub(ctx, tx, e, kind, orEmpty(s.Name), login)
	})
}

// loginAgain checks that a new credential reaches the connection's property.
func (a *App) loginAgain(ctx context.Context, c channels.Connection, credentials map[string]string) (channels.HubLogin, error) {
	hub, err := a.hub(c.Kind)
	if err != nil {
		return nil, err
	}
	details, err := hub.Describe(ctx, a.db(ctx), c)
	if err != nil {
		return nil, err
	}
	return hub.Login(ctx, credentials[hub.CredentialField()], details.Property)
}

// hubConnection finds a connection that the caller may manage, and its hub.
func (a *App) hubConnection(ctx context.Context, who account.Token, id master.ConnectionID) (channels.Connection, channels.Hub, error) {
	c, err := a.connection(ctx, who, mayManage, id)
	if err != nil {
		return c, nil, err
	}
	hub, err := a.hub(c.Kind)
	return c, hub, err
}

// HubRoomTypes lists what there is to map at a connection's hub.
func (a *App) HubRoomTypes(ctx context.Context, who account.Token, id master.ConnectionID) ([]channels.RoomType, error) {
	c, hub, err := a.hubConnection(ctx, who, id)
	if err != nil {
		return nil, err
	}
	catalogue, err := hub.Catalogue(ctx, c)
	if err != nil {
		return nil, err
	}
	return catalogue.RoomTypes(), nil
}

// MapHub maps rooms, and deletes their feeds from the sites that the hub carries,
// after a final poll. Their stays are kept, for the hub's bookings to adopt.
func (a *App) MapHub(ctx context.Context, who account.Token, id master.ConnectionID, m channels.Mapping) (Connection, error) {
	c, hub, err := a.hubConnection(ctx, who, id)
	if err != nil {
		return Connection{}, err
	}
	catalogue, err := hub.Catalogue(ctx, c)
	if err != nil {
		return Connection{}, err
	}
	replaced, err := replacedBy(ctx, a.db(ctx), c, m)
	if err != nil {
		return Connection{}, err
	}
	missed, err := a.pollFinally(ctx, replaced...)
	if err != nil {
		return Connection{}, err
	}
	mapped, err := a.editConnection(ctx, who, mayManage, id, func(ctx context.Context, tx pgx.Tx, e *master.Editor, c channels.Connection) error {
		replaced, err := replacedBy(ctx, tx, c, m) // Again, now that none can be added.
		if err != nil {
			return err
		}
		for _, old := range replaced {
			if err := channels.Delete(ctx, tx, e, old, master.KeepStays); err != nil {
				return err
			}
		}
		if err := missed.raise(ctx, tx); err != nil {
			return err
		}
		if err := a.drivers.MapHub(ctx, tx, e, hub, c, catalogue, m); err != nil {
			return err
		}
		return a.restartHandoversFor(ctx, tx, e, id)
	})
	mapped.Unread = missed.sites()
	return mapped, err
}

// replacedBy returns the rooms' own connections to the sites that a hub's mapping carries.
func replacedBy(ctx context.Context, q master.Querier, hub channels.Connection, m channels.Mapping) ([]channels.Connection, error) {
	all, err := connectionsOf(ctx, q, hub.Property)
	return slices.DeleteFunc(all, func(c channels.Connection) bool { return c.Room.IsZero() || !m.Carries(c.Site, c.Room) }), err
}

func connectionsOf(ctx context.Context, q master.Querier, property master.PropertyID) ([]channels.Connection, error) {
	return channels.List(ctx, q, channels.Filter{Scope: master.Scope{Property: property}}, master.Page[master.Connection]{})
}
