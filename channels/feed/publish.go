package feed

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"

	"nightbook/channels"
	"nightbook/internal/infra/postgres"
	"nightbook/internal/infra/secret"
	"nightbook/master"
	"nightbook/master/night"
	"nightbook/master/refusal"
)

const (
	// beforeServingTimeout is how long a site waits while we read its feed.
	beforeServingTimeout = 3 * time.Second
	// maxComposeAttempts bounds the retries of a fetch that races polls or other fetches.
	maxComposeAttempts = 8
	// maxComposing is how many fetches of one account's changed feeds a daemon has in hand.
	maxComposing = 256
)

var (
	errFetchRaced     = errors.New("the feed kept changing while it was being served")
	errTooManyFetches = errors.New("too many fetches of the account's feeds are waiting")
)

// reader is who is asking for a feed.
type reader int

const (
	otherReader reader = iota // Not the site, so nothing is recorded.
	siteReader                // The site's own fetch.
	peerReader                // Another installation, which is waiting and must not be polled back.
)

// publish returns the feed with that token as of the last commit or hold expiry.
func (s *Service) publish(ctx context.Context, token string, who reader) (publication, error) {
	last, err := s.lookups.Ask(ctx, secret.HashToken(token), s.lookUp)
	if err != nil {
		return publication{}, fmt.Errorf("look up a feed: %w", err)
	}
	if last.connection.IsZero() {
		return publication{}, refusal.Missing("connection")
	}
	if last.current {
		return last.publication, s.recordRepeatFetch(ctx, last, who)
	}
	p, err := s.queueAndCompose(ctx, last, who)
	if err != nil {
		return last.publication, fmt.Errorf("compose the feed of connection %s: %w", last.connection, err)
	}
	return p, nil
}

// recordRepeatFetch records the time of a site's fetch of an unchanged feed.
func (s *Service) recordRepeatFetch(ctx context.Context, last lookup, who reader) error {
	if who == otherReader || !last.fetchIsStale {
		return nil
	}
	// The time may lag anyway, so this alone does not wait for the disk.
	_, err := s.Pool.Exec(ctx, `UPDATE feeds SET fetched_at = $2 WHERE token_hash = $1 RETURNING set_config('synchronous_commit', 'off', true)`,
		last.tokenHash, last.now)
	return err
}

// queueAndCompose composes within the account's share, since that is costly and may wait for a site.
func (s *Service) queueAndCompose(ctx context.Context, last lookup, who reader) (publication, error) {
	leave, ok := s.composing.Enter(last.account, maxComposing)
	if !ok {
		return publication{}, errTooManyFetches
	}
	defer leave()
	if who == siteReader {
		// Fetches that arrive together go one at a time, so that they neither race nor each read the site.
		leave, err := s.composers.Enter(ctx, last.connection)
		if err != nil {
			return publication{}, err
		}
		defer leave()
	}
	return s.compose(postgres.For(ctx, last.account.String(), postgres.Quarter), last, who)
}

// draft is a feed worked out afresh, with what it was worked out from.
type draft struct {
	publication

	state state
	view  *master.View
}

// newNights are those that the site has not been given before.
func (d draft) newNights() night.Set { return d.nights.Minus(d.state.given) }

// compose works out the feed afresh, and remembers what the site is given.
// Before it gives newly closed nights it reads the site, so that what the site
// sold before it knew is seen as its own and not as an echo.
func (s *Service) compose(ctx context.Context, last lookup, who reader) (publication, error) {
	zone, err := master.LoadZone(last.timezone)
	if err != nil {
		return publication{}, err
	}
	c, err := channels.Get(ctx, s.Pool, last.connection)
	if err != nil {
		return publication{}, err
	}
	nights := Window(last.now, zone)
	nights.To++ // In case midnight passes meanwhile.
	mayPoll, withoutPoll := c.Health.NextPoll != nil, false
	for range maxComposeAttempts {
		d, err := readDraft(ctx, s.Pool, c, nights)
		if err != nil || who == otherReader {
			return d.publication, err
		}
		if mayPoll && !d.newNights().Empty() {
			mayPoll = false
			withoutPoll = who == peerReader || !s.pollWithin(ctx, c, beforeServingTimeout, true)
			continue
		}
		err = pgx.BeginFunc(ctx, s.Pool, func(tx pgx.Tx) error { return recordFetch(ctx, tx, c, d, last.tokenHash, withoutPoll) })
		if !errors.Is(err, errFetchRaced) {
			return d.publication, err
		}
	}
	return publication{}, errFetchRaced
}

func readDraft(ctx context.Context, q master.Querier, c channels.Connection, nights night.Range) (draft, error) {
	st, err := scanState(q.QueryRow(ctx, selectState, c.ID))
	if err != nil {
		return draft{}, err
	}
	view, err := master.ReadView(ctx, q, c.Property, c.Room, night.SetOf(nights))
	if err != nil {
		return draft{}, err
	}
	closed, err := closedFor(ctx, q, view, c.ID, st.memory)
	if err != nil {
		return draft{}, err
	}
	p := publication{connection: c.ID, nights: closed, stamp: view.Now}
	// Another fetch may have given them since the lookup, and a handover counts from that.
	if st.givenAt != nil && closed.Equal(st.given) {
		p.stamp = *st.givenAt
	}
	return draft{p, st, view}, nil
}
