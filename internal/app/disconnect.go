package app

import (
	"context"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"nightbook/channels"
	"nightbook/internal/account"
	"nightbook/master"
	"nightbook/master/refusal"
)

// DeleteConnection polls a connection's site one last time, removes the connection, and
// returns it as it was. It leaves alerts if that poll fails, and for the closed nights that
// the site never heard of. A hub's rooms are taken off sale, however many tries that needs.
func (a *App) DeleteConnection(ctx context.Context, who account.Token, id master.ConnectionID, stays master.StaysOnDisconnect) (Connection, error) {
	c, err := a.connection(ctx, who, mayManage, id)
	if err != nil {
		return Connection{}, err
	}
	known, err := staysSoldBy(ctx, a.db(ctx), c)
	if err != nil {
		return Connection{}, err
	}
	missed, err := a.pollFinally(ctx, c)
	if err != nil {
		return Connection{}, err
	}
	var afterCommit func(context.Context)
	was, err := edit(ctx, a, who.Actor(), c.Property, func(ctx context.Context, tx pgx.Tx, e *master.Editor) (Connection, error) {
		was, err := a.current(ctx, tx, who, id)
		if err != nil {
			return was, err
		}
		if stays == master.CancelStays {
			if err := refuseIfSoldMore(ctx, tx, c, known); err != nil {
				return was, err
			}
		}
		if err := missed.raise(ctx, tx); err != nil {
			return was, err
		}
		if err := a.alertUnsentClosures(ctx, tx, e, c); err != nil {
			return was, err
		}
		if afterCommit, err = a.drivers.Disconnect(ctx, tx, c, true); err != nil {
			return was, err
		}
		return was, channels.Delete(ctx, tx, e, c, stays)
	})
	if err != nil {
		return Connection{}, err
	}
	afterCommit(ctx)
	was.Unread = missed.sites()
	return was, nil
}

// alertUnsentClosures tells the host of the closed nights that the connection's site never heard of.
func (a *App) alertUnsentClosures(ctx context.Context, tx pgx.Tx, e *master.Editor, c channels.Connection) error {
	unheard, err := a.exposure.Unheard(ctx, tx, e.Property(), c)
	if err != nil {
		return err
	}
	for room, nights := range unheard {
		if err := master.RaiseAlert(ctx, tx, c.LeftUnheardAlert(room, nights)); err != nil {
			return err
		}
	}
	return nil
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
