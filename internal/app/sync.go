package app

import (
	"context"
	"errors"

	"nightbook/channels"
	"nightbook/channels/channex"
	"nightbook/channels/feed"
	"nightbook/channels/manual"
	"nightbook/internal/account"
	"nightbook/master"
	"nightbook/master/refusal"
)

// Synced is the result of reading a site on request.
type Synced struct {
	Failure  string // Why the site could not be read; empty if it was.
	Warnings []string
}

// Sync reads the connection's site now, and returns once that is applied.
func (a *App) Sync(ctx context.Context, who account.Token, id master.ConnectionID) (Synced, error) {
	c, err := a.connection(ctx, who, mayWork, id, feed.Kind, manual.Kind, channex.Kind)
	if err != nil {
		return Synced{}, err
	}
	if c.Kind == manual.Kind && c.Health.NextPoll == nil {
		return Synced{}, refusal.New(refusal.Conflict, "connection.nothing_to_read")
	}
	sync := a.feeds.Sync
	if c.Kind == channex.Kind {
		sync = a.channex.Sync
	}
	err = sync(ctx, c)
	if _, failed := errors.AsType[*channels.Failure](err); failed || errors.Is(err, channels.ErrOverBudget) || errors.Is(err, channels.ErrLeaseExpired) {
		return Synced{Failure: err.Error()}, nil
	} else if err != nil {
		return Synced{}, err
	}
	if err := a.chaseHandovers(ctx, c.Property); err != nil { // This may be the poll that one was waiting for.
		return Synced{}, err
	}
	feeds, err := a.feeds.Describe(ctx, a.db(ctx), []master.ConnectionID{id})
	return Synced{Warnings: feeds[id].Warnings}, err
}
