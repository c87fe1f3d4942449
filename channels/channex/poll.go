package channex

import (
	"context"
	"errors"
	"time"

	"github.com/jackc/pgx/v5"

	"nightbook/channels"
	"nightbook/master"
	"nightbook/master/night"
	"nightbook/master/refusal"
)

const pollEvery = time.Minute

// Poll implements [channels.Poller]. It takes bookings in, unless another
// connection with the same key has just done so.
func (s *Service) Poll(ctx context.Context, id master.ConnectionID) error {
	lease, err := channels.BeginPoll(ctx, s.Pool, id)
	if err != nil {
		return err
	}
	l, err := s.load(ctx, s.Pool, lease.Connection)
	if err != nil {
		return err
	}
	err = asFailure(s.read(ctx, l))
	failure, failed := errors.AsType[*channels.Failure](err)
	if err != nil && (!failed || ctx.Err() != nil) {
		return err
	}
	err = pgx.BeginFunc(ctx, s.Pool, func(tx pgx.Tx) error {
		if failed {
			return recordFailure(ctx, tx, lease, failure)
		}
		if _, err := lease.Succeed(ctx, tx, pollEvery); err != nil {
			return err
		}
		return s.afterPoll(ctx, tx, l)
	})
	if err != nil && !errors.Is(err, channels.ErrOvertaken) {
		return err
	} else if failed {
		return failure
	}
	return nil
}

// Sync implements [channels.Poller].
func (s *Service) Sync(ctx context.Context, c channels.Connection) error {
	if c.Health.NextPoll == nil {
		return &channels.Failure{Reason: refusal.NewMessage("channex.not_mapped")}
	}
	if _, err := s.Pool.Exec(ctx, `UPDATE channex_connections SET prompted = true WHERE connection_id = $1`, c.ID); err != nil {
		return err
	}
	return s.Poll(ctx, c.ID)
}

// PollWithin implements [channels.Poller].
func (s *Service) PollWithin(ctx context.Context, c channels.Connection, patience time.Duration) bool {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	return !c.Health.RateLimited && s.Sync(ctx, c) == nil // The connection's health has the reason.
}

func (s *Service) read(ctx context.Context, l link) error {
	if !l.paused.IsZero() {
		return &channels.Failure{Reason: l.paused}
	}
	if l.prompted {
		// Cleared first, so that a prompt that comes meanwhile is not lost.
		if _, err := s.Pool.Exec(ctx, `UPDATE channex_connections SET prompted = false WHERE connection_id = $1`, l.ID); err != nil {
			return err
		}
	}
	ctx, cancel := context.WithTimeout(ctx, channels.FetchTimeout)
	defer cancel()
	if l.prompted || l.drained == nil || l.now.Sub(*l.drained) >= pollEvery/2 {
		if err := s.takeIn(ctx, l); err != nil {
			return err
		}
	}
	return s.registerHook(ctx, l)
}

func recordFailure(ctx context.Context, tx pgx.Tx, lease channels.PollLease, f *channels.Failure) error {
	if err := lease.Fail(ctx, tx, f, pollEvery); err != nil {
		return err
	}
	if f.Pause {
		return channels.Pause(ctx, tx, lease.Connection, f.Reason)
	}
	return channels.DelayPushes(ctx, tx, lease.Connection.ID, f.RetryAfter)
}

// afterPoll honours a prompt that came during the poll, and queues the nights
// that the passing days have brought into Channex's calendar.
func (s *Service) afterPoll(ctx context.Context, tx pgx.Tx, l link) error {
	l, err := s.load(ctx, tx, l.Connection)
	if err != nil {
		return err
	}
	if l.prompted {
		if err := channels.PollBy(ctx, tx, l.ID, l.now); err != nil {
			return err
		}
	}
	p, err := master.GetProperty(ctx, tx, l.Connection.Property)
	if err != nil || l.sentUntil == nil {
		return err
	}
	added := night.Range{From: *l.sentUntil, To: min(l.window(p.Today(l.now), l.now).To, p.Open.To)}
	if added.Empty() {
		return nil
	}
	for _, m := range l.Rooms {
		for _, stream := range []channels.Stream{channels.Counts, channels.Rates} {
			if err := channels.ResendNights(ctx, tx, l.Connection, stream, m.Room, night.SetOf(added)); err != nil {
				return err
			}
		}
	}
	_, err = tx.Exec(ctx, `UPDATE channex_connections SET sent_until = $2 WHERE connection_id = $1`, l.ID, added.To)
	return err
}
