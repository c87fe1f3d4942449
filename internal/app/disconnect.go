package app

import (
	"context"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"nightbook/channels"
	"nightbook/channels/channex"
	"nightbook/internal/account"
	"nightbook/master"
	"nightbook/master/refusal"
)

// DeleteConnection takes a last look at a connection's site, removes the connection, and
// returns it as it was. It leaves alerts if that look fails, and for the closed nights that
// the site never heard of. A hub's rooms are taken off sale, however many tries that needs.
func (a *App) DeleteConnection(ctx context.Context, who account.Token, id master.ConnectionID, parting master.StaysOnDisconnect) (Connection, error) {
	c, err := a.connection(ctx, who, mayManage, id)
	if err != nil {
		return Connection{}, err
	}
	known, err := staysSoldBy(ctx, a.db(ctx), c)
	if err != nil {
		return Connection{}, err
	}
	missed, err := a.lookLast(ctx, c)
	if err != nil {
		return Connection{}, err
	}
	farewell := func(context.Context) {}
	if c.Kind == channex.Kind {
		farewell = a.channex.Farewell(ctx, c)
	}
	was, err := edit(ctx, a, who.Actor(), c.Property, func(tx pgx.Tx, e *master.Editor) (Connection, error) {
		was, err := a.current(ctx, tx, who, id)
		if err != nil {
			return was, err
		}
		if parting == master.CancelStays {
			if err := refuseIfSoldMore(ctx, tx, c, known); err != nil {
				return was, err
			}
		}
		if err := missed.raise(ctx, tx); err != nil {
			return was, err
		}
		return was, a.disconnect(ctx, tx, e, c, parting)
	})
	if err != nil {
		return Connection{}, err
	}
	if c.Kind == channex.Kind {
		a.channex.CloseNow(ctx, c.ID)
	}
	farewell(ctx)
	was.Unread = missed.sites()
	return was, nil
}

// disconnect deletes a connection, and records what is left to do at its site.
func (a *App) disconnect(ctx context.Context, tx pgx.Tx, e *master.Editor, c channels.Connection, parting master.StaysOnDisconnect) error {
	unheard, err := a.exposure.Unheard(ctx, tx, e.Property(), c)
	if err != nil {
		return err
	}
	for room, nights := range unheard {
		if err := master.RaiseAlert(ctx, tx, c.LeftUnheardAlert(room, nights)); err != nil {
			return err
		}
	}
	if c.Kind == channex.Kind {
		if err := channex.QueueClosure(ctx, tx, c); err != nil {
			return err
		}
	}
	return channels.Delete(ctx, tx, e, c, parting)
}

func staysSoldBy(ctx context.Context, q master.Querier, c channels.Connection) (map[master.StayID]master.Stay, error) {
	stays, err := master.Stays(ctx, q, master.StayFilter{
		Scope: master.Scope{Property: c.Property}, Connection: c.ID, States: []master.State{master.Confirmed}, Merged: true,
	}, master.Page[master.Stay]{})
	byID := make(map[master.StayID]master.Stay, len(stays))
	for _, stay := range stays {
		byID[stay.ID] = stay
	}
	return byID, err
}

// refuseIfSoldMore keeps a host's word to cancel from reaching nights that they have not seen.
func refuseIfSoldMore(ctx context.Context, tx pgx.Tx, c channels.Connection, known map[master.StayID]master.Stay) error {
	stays, err := staysSoldBy(ctx, tx, c)
	if err != nil {
		return err
	}
	refused := refusal.New(refusal.HasStays, "connection.more_nights_closed")
	for id, stay := range stays {
		if gained := stay.Nights.Minus(known[id].Nights); !gained.Empty() {
			refused.Stays, refused.Nights = append(refused.Stays, uuid.UUID(id)), refused.Nights.Union(gained)
		}
	}
	if len(refused.Stays) == 0 {
		return nil
	}
	return refused
}
