package app

import (
	"context"

	"nightbook/channels"
	"nightbook/internal/account"
	"nightbook/master"
	"nightbook/master/refusal"
)

// Synced is the result of reading a site on request.
type Synced struct {
	Failure  refusal.Message // Why the site could not be read; empty if it was.
	Warnings []refusal.Message
}

// Sync reads the connection's site now, and returns once that is applied.
func (a *App) Sync(ctx context.Context, who account.Token, id master.ConnectionID) (Synced, error) {
	c, err := a.connection(ctx, who, mayWork, id, channels.KindsOf[channels.Poller](a.drivers)...)
	if err != nil {
		return Synced{}, err
	}
	err = a.poller(c).Sync(ctx, c)
	if channels.IsPollFailure(err) {
		return Synced{Failure: refusal.MessageOf(err)}, nil
	}
	if err != nil {
		return Synced{}, err
	}
	if err := a.advanceHandoversOf(ctx, c.Property); err != nil { // This may be the poll that one was waiting for.
		return Synced{}, err
	}
	feeds, err := a.feeds.Describe(ctx, a.db(ctx), []master.ConnectionID{id})
	return Synced{Warnings: feeds[id].Warnings}, err
}

// poller returns the driver of a connection that is polled.
func (a *App) poller(c channels.Connection) channels.Poller {
	poller, _ := channels.DriverAs[channels.Poller](a.drivers, c.Kind)
	return poller
}
