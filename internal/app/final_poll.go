package app

import (
	"context"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"
	"golang.org/x/sync/errgroup"

	"nightbook/channels"
	"nightbook/master"
	"nightbook/master/refusal"
)

const (
	// finalPollPatience is how long a host waits for each site that is being disconnected.
	finalPollPatience  = 15 * time.Second
	finalPollsInFlight = 16
)

// failedFinalPolls is an alert for each connection that could not be read one last time.
type failedFinalPolls []master.Alert

func (m failedFinalPolls) raise(ctx context.Context, tx pgx.Tx) error {
	for _, alert := range m {
		if err := master.RaiseAlert(ctx, tx, alert); err != nil {
			return err
		}
	}
	return nil
}

func (m failedFinalPolls) sites() []string {
	var sites []string
	for _, alert := range m {
		sites = append(sites, alert.Seller.Site)
	}
	slices.Sort(sites)
	return slices.Compact(sites)
}

// pollFinally polls connections that are about to stop being read, so that no sale is left
// waiting there. A site that cannot be read is no error, since a dead link is the usual
// reason to disconnect. Call it outside any transaction.
func (a *App) pollFinally(ctx context.Context, connections ...channels.Connection) (failedFinalPolls, error) {
	causes := make([]refusal.Message, len(connections))
	var group errgroup.Group
	group.SetLimit(finalPollsInFlight)
	for i, c := range connections {
		if c.Health.NextPoll == nil {
			continue
		}
		group.Go(func() (err error) {
			causes[i], err = a.readWhole(ctx, c)
			return unlessGone(err)
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	var missed failedFinalPolls
	for i, c := range connections {
		if !causes[i].IsZero() {
			missed = append(missed, c.LeftUnreadAlert(causes[i]))
		}
	}
	return missed, nil
}

// readWhole polls a connection now. It returns why it could not be read whole, if it could not.
func (a *App) readWhole(ctx context.Context, c channels.Connection) (cause refusal.Message, err error) {
	timed, cancel := context.WithTimeout(ctx, finalPollPatience)
	defer cancel()
	err = a.poller(c).Sync(timed, c)
	switch {
	case channels.IsPollFailure(err):
		return refusal.MessageOf(err), nil
	case err != nil && timed.Err() != nil:
		return refusal.NewMessage("network.timeout"), ctx.Err()
	case err != nil:
		return refusal.Message{}, err
	}
	c, err = channels.Get(ctx, a.pool, c.ID)
	if err != nil || !c.Health.Partial {
		return refusal.Message{}, err
	}
	return refusal.NewMessage("poll.partly_read"), nil
}
