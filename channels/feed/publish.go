package feed

import (
	"context"
	"encoding/json"
	"errors"
	"time"

	"github.com/jackc/pgx/v5"

	"nightbook/channels"
	"nightbook/internal/infra/postgres"
	"nightbook/internal/infra/secret"
	"nightbook/master"
	"nightbook/master/night"
	"nightbook/master/refusal"
	"nightbook/reconcile"
)

const (
	// beforeServingPatience is how long a site waits while we read its feed.
	beforeServingPatience = 3 * time.Second
	// maxGiveAttempts bounds the retries of a fetch that races polls or other fetches.
	maxGiveAttempts = 8
	// maxComposing is how many fetches of one account's changed feeds a daemon has in hand.
	maxComposing = 256
)

var (
	errGiveRaced = errors.New("the feed kept changing while it was being served")
	errCrowded   = errors.New("too many fetches of the account's feeds are waiting")
)

// reader is who is asking for a feed.
type reader int

const (
	onlooker    reader = iota // Not the site, so nothing is recorded.
	site                      // The site's own fetch.
	waitingPeer               // Another installation, which must not be polled back.
)

// edition is a feed as it is served.
type edition struct {
	connection master.ConnectionID
	tokenHash  []byte // Of the link that was asked for. A fetch is recorded only while that is the present one.
	nights     night.Set
	stamp      time.Time // When the nights last changed.
}

// publish returns the feed with that token as of the last commit or hold expiry.
func (s *Service) publish(ctx context.Context, token string, who reader) (edition, error) {
	hash := secret.HashToken(token)
	last, err := s.lookups.Ask(ctx, hash, s.lookUp)
	ed := last.edition
	ed.tokenHash = hash
	switch {
	case err != nil:
		return ed, err
	case ed.connection.IsZero():
		return ed, refusal.Missing("connection")
	case last.current && who != onlooker && last.fetchIsStale:
		// The time may lag anyway, so this alone does not wait for the disk.
		_, err = s.Pool.Exec(ctx, `UPDATE feeds SET fetched_at = $2 WHERE token_hash = $1 RETURNING set_config('synchronous_commit', 'off', true)`,
			hash, last.now)
		return ed, err
	case last.current:
		return ed, nil
	}
	zone, err := master.LoadZone(last.timezone)
	if err != nil {
		return ed, err
	}
	// Composing is costly and may wait for a site, so it comes out of the account's share.
	leave, ok := s.composing.Enter(last.account, maxComposing)
	if !ok {
		return ed, errCrowded
	}
	defer leave()
	ctx = postgres.For(ctx, last.account.String(), postgres.Quarter)
	if who != site {
		return s.compose(ctx, ed, Window(last.now, zone), who)
	}
	// Fetches that arrive together take turns, so that they neither race nor each read the site.
	err = s.composers.Do(ctx, ed.connection, func() error {
		ed, err = s.compose(ctx, ed, Window(last.now, zone), who)
		return err
	})
	return ed, err
}

// compose works out the feed afresh, and remembers what the site is given.
// Before it gives newly closed nights it reads the site, so that what the site
// sold before it knew is seen as its own and not as an echo.
func (s *Service) compose(ctx context.Context, last edition, nights night.Range, who reader) (edition, error) {
	c, err := channels.Get(ctx, s.Pool, last.connection)
	if err != nil {
		return last, err
	}
	looked, blind := false, false
	for range maxGiveAttempts {
		st, err := scanState(s.Pool.QueryRow(ctx, selectState, c.ID))
		if err != nil {
			return last, err
		}
		// One night to spare, in case midnight passes meanwhile.
		view, err := master.ReadView(ctx, s.Pool, c.Property, c.Room, night.SetOf(night.Range{From: nights.From, To: nights.To + 1}))
		if err != nil {
			return last, err
		}
		ed := last
		if ed.nights, err = closedFor(ctx, s.Pool, view, c.ID, st.memory); err != nil {
			return last, err
		}
		// Another fetch may have given them since last was read, and a handover counts from that.
		if ed.stamp = view.Now; st.givenAt != nil && ed.nights.Equal(st.given) {
			ed.stamp = *st.givenAt
		}
		if who == onlooker {
			return ed, nil
		}
		if !looked && c.Health.NextPoll != nil && !ed.nights.Minus(st.given).Empty() {
			looked, blind = true, who == waitingPeer || !s.pollWithin(ctx, c, beforeServingPatience, true)
			continue
		}
		if err := s.give(ctx, c, st, view, ed, blind); !errors.Is(err, errGiveRaced) {
			return ed, err
		}
	}
	return last, errGiveRaced
}

// give records a fetch, unless the feed's state has changed since st was read.
func (s *Service) give(ctx context.Context, c channels.Connection, st state, view *master.View, ed edition, blind bool) error {
	return pgx.BeginFunc(ctx, s.Pool, func(tx pgx.Tx) error {
		if err := readSoon(ctx, tx, c, st, ed, view.Now, blind); err != nil {
			return err
		}
		var stored []byte // Nil unless the nights differ.
		if !ed.nights.Equal(st.given.From(view.Tonight())) {
			ticket, err := channels.LastTicket(ctx, tx, c.ID)
			if err != nil {
				return err
			}
			stored, err = json.Marshal(st.memory.RecordFetch(reconcile.Fetch{
				Now: view.Now, Tonight: view.Tonight(), Nights: ed.nights, Ticket: reconcile.Ticket(ticket), WithoutPoll: blind,
			}))
			if err != nil {
				return err
			}
			if err := keepFetch(ctx, tx, c, Fetch{At: view.Now, Nights: ed.nights, SiteUnread: blind}); err != nil {
				return err
			}
		}
		tag, err := tx.Exec(ctx, `
			UPDATE feeds SET given = $3, given_at = $4, given_version = $5, given_until = $6, fetched_at = $7,
				memory = coalesce($8, memory), revision = revision + ($8 IS NOT NULL)::int,
				settled_version = CASE WHEN $8 IS NULL THEN settled_version END
			WHERE connection_id = $1 AND revision = $2 AND token_hash = $9`,
			c.ID, st.revision, ed.nights, ed.stamp, view.Property.Version, view.StableUntil(), view.Now, stored, ed.tokenHash)
		if err != nil || tag.RowsAffected() > 0 {
			return err
		}
		// The link may have been replaced meanwhile.
		if err := tx.QueryRow(ctx, `SELECT FROM feeds WHERE token_hash = $1`, ed.tokenHash).Scan(); err != nil {
			return orMissing(err)
		}
		return errGiveRaced
	})
}

// readSoon brings the next poll forward after a fetch that gives new nights. The sooner
// a blind one is followed, the fewer echoes are suspected; and an echo's delay tells it from a sale.
// So too after one that withdraws an echo: until that is seen to go, a sale on its nights passes for it.
func readSoon(ctx context.Context, tx pgx.Tx, c channels.Connection, st state, ed edition, now time.Time, blind bool) error {
	switch {
	case blind:
		return channels.PollBy(ctx, tx, c.ID, now)
	case st.memory.MayLag() && !ed.nights.Minus(st.given).Empty(), st.memory.Echoed().Overlaps(st.given.Minus(ed.nights)):
		return channels.PollBy(ctx, tx, c.ID, now.Add(time.Minute))
	}
	return nil
}
