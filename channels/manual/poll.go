package manual

import (
	"context"
	"time"

	"nightbook/channels"
	"nightbook/master"
	"nightbook/master/refusal"
)

// Poll implements [channels.Poller]. A site that exports a calendar is read as any feed is.
func (s *Service) Poll(ctx context.Context, id master.ConnectionID) error {
	return s.Feeds.Poll(ctx, id)
}

// Sync implements [channels.Poller].
func (s *Service) Sync(ctx context.Context, c channels.Connection) error {
	if c.Health.NextPoll == nil {
		return refusal.New(refusal.Conflict, "connection.nothing_to_read")
	}
	return s.Feeds.Sync(ctx, c)
}

// PollWithin implements [channels.Poller].
func (s *Service) PollWithin(ctx context.Context, c channels.Connection, patience time.Duration) bool {
	return s.Feeds.PollWithin(ctx, c, patience)
}
