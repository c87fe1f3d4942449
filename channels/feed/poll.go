package feed

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"

	"nightbook/channels"
	"nightbook/ical"
	"nightbook/internal/infra/outbound"
	"nightbook/master"
	"nightbook/master/refusal"
)

// syncTimeout is how long a person's request waits for the site's budget.
const syncTimeout = 10 * time.Second

var errNoLink = refusal.New(refusal.Conflict, "feed_link.missing").At("import_url")

// polled is a feed that has been fetched and read, and is ready to apply.
type polled struct {
	download

	lease    channels.PollLease
	feed     ical.Feed
	meaning  []byte // See [meaningOf].
	renewed  bool   // Its validators are not those that were stored.
	slot     largeFeedSlot
	previous time.Time // When the feed was last read whole.
}

// source is what a poll must know before it fetches.
type source struct {
	validators

	link           []byte // Sealed.
	bodySize       int    // Of what the validators stand for.
	endIsLastNight bool
	timezone       string
	meaning        []byte // Of the last poll.
	hasInnerRooms  bool
}

// Poll implements [channels.Poller].
func (s *Service) Poll(ctx context.Context, id master.ConnectionID) error {
	_, err := s.poll(ctx, id, false)
	_, failed := errors.AsType[*channels.Failure](err)
	if err == nil || failed || errors.Is(err, channels.ErrLeaseExpired) {
		return err // Hosts are shown these as they are.
	}
	return fmt.Errorf("poll connection %s: %w", id, err)
}

// Sync polls now, however recent the last poll, and returns once the result is
// applied. A [*channels.Failure] says why the site could not be read.
func (s *Service) Sync(ctx context.Context, c channels.Connection) error {
	if c.Health.NextPoll == nil {
		return &channels.Failure{Reason: errNoLink.Message}
	}
	p, err := master.GetProperty(ctx, s.Pool, c.Property)
	if err != nil {
		return err
	}
	if err := s.waitForBudget(ctx, p.Account, c.RemoteHost); err != nil {
		return err
	}
	return s.Poll(ctx, c.ID)
}

// waitForBudget waits for a remote host's budget on a person's behalf. Each account
// queues for one slot at a time, so that however much it asks, the others are served.
func (s *Service) waitForBudget(ctx context.Context, account master.AccountID, host string) error {
	timed, cancel := context.WithTimeout(ctx, syncTimeout)
	defer cancel()
	err := s.budgetWaiters.Do(timed, account, func() error { return s.Budget.Wait(timed, host, channels.Urgent, syncTimeout) })
	if err != nil && ctx.Err() == nil && timed.Err() != nil {
		return channels.ErrOverBudget
	}
	return err
}

// PollWithin polls for somebody who cannot wait long, and reports whether the whole
// feed was read in time. It leaves alone a site that has asked us to wait.
func (s *Service) PollWithin(ctx context.Context, c channels.Connection, timeout time.Duration) bool {
	return s.pollWithin(ctx, c, timeout, false)
}

func (s *Service) pollWithin(ctx context.Context, c channels.Connection, timeout time.Duration, beforeServing bool) bool {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	if c.Health.RateLimited || s.Budget.Wait(ctx, c.RemoteHost, channels.Urgent, timeout/2) != nil {
		return false
	}
	whole, _ := s.poll(ctx, c.ID, beforeServing) // The connection's health has the reason.
	return whole
}

// poll reads the site and applies what it says. It reports whether the feed was
// whole. Being overtaken is a success, since a later poll has been applied.
func (s *Service) poll(ctx context.Context, id master.ConnectionID, beforeServing bool) (whole bool, err error) {
	var p polled
	var from source
	reads := &pgx.Batch{}
	reads.Queue(`
		SELECT f.import_url, f.etag, f.last_modified, coalesce(octet_length(f.body), 0), f.end_is_last_night, f.meaning, p.timezone, p.account_id,
			coalesce(c.read_at, '0001-01-01Z'), r.parts <> ARRAY[r.id]
		FROM feeds f JOIN properties p ON p.id = f.property_id JOIN connections c ON c.id = f.connection_id JOIN rooms r ON r.id = c.room_id
		WHERE f.connection_id = $1`, id).QueryRow(func(row pgx.Row) error {
		return orMissing(row.Scan(&from.link, &from.etag, &from.lastModified, &from.bodySize, &from.endIsLastNight, &from.meaning, &from.timezone,
			&p.slot.account, &p.previous, &from.hasInnerRooms))
	})
	if p.lease, err = channels.BeginPollWith(ctx, s.Pool, id, reads); err != nil {
		return false, err
	}
	defer p.slot.release()
	err = s.read(ctx, &p, from, beforeServing)
	if failure, ok := errors.AsType[*channels.Failure](err); ok {
		if ctx.Err() != nil {
			return false, ctx.Err() // The caller left, which is no fault of the site's.
		}
		return false, s.fail(ctx, p, failure)
	}
	if errors.Is(err, channels.ErrOvertaken) {
		return true, nil
	}
	if err != nil {
		return false, err
	}
	if from.hasInnerRooms && !bytes.Equal(from.meaning, p.meaning) {
		if err := s.pollInnerRooms(ctx, id); err != nil {
			return false, err
		}
	}
	if err := s.applyPoll(ctx, p); err != nil && !errors.Is(err, channels.ErrOvertaken) {
		return false, err
	}
	return !p.feed.Partial, nil
}

// read fetches and parses the connection's feed, outside any transaction.
func (s *Service) read(ctx context.Context, p *polled, from source, beforeServing bool) (err error) {
	opts := ical.Options{Sites: s.Sites, Site: p.lease.Connection.Site, EndIsLastNight: from.endIsLastNight}
	if from.link == nil {
		return errNoLink
	}
	if opts.Zone, err = master.LoadZone(from.timezone); err != nil {
		return err
	}
	opts.Window = Window(p.lease.Began, opts.Zone)
	text, err := s.Vault.Open(from.link)
	if err != nil {
		return &channels.Failure{Reason: refusal.NewMessage("poll.link_undecryptable", "Detail", err.Error())}
	}
	link, err := ParseLink(string(text))
	if err != nil {
		return err
	}
	answer, failure := fetch(ctx, s.Client, link, from.validators, beforeServing, &p.slot)
	if failure != nil {
		return failure
	}
	p.download = answer
	if p.notModified { // It counts as a good poll, and today may read it differently.
		if err := s.readStoredBody(ctx, p, from.bodySize); err != nil {
			return err
		}
	}
	if p.feed, err = ical.Read(p.body, opts); err != nil {
		return &channels.Failure{Reason: refusal.MessageOf(err)}
	}
	p.meaning = meaningOf(p.feed)
	p.lease.Partial = p.feed.Partial
	p.renewed = p.validators != from.validators
	return nil
}

// readStoredBody reads the body that the poll's validators stand for. It is gone only if
// another poll has been applied meanwhile, or the link has changed.
func (s *Service) readStoredBody(ctx context.Context, p *polled, size int) error {
	if size >= outbound.Large {
		if err := p.slot.claim(ctx); err != nil {
			return err
		}
	}
	err := s.Pool.QueryRow(ctx, `SELECT body FROM feeds WHERE connection_id = $1 AND (etag, last_modified) = ($2, $3)`,
		p.lease.Connection.ID, p.etag, p.lastModified).Scan(&p.body)
	if errors.Is(err, pgx.ErrNoRows) {
		return channels.ErrOvertaken
	}
	return err
}

// meaningOf digests what a feed says, leaving out what changes with every
// fetch: time stamps, order, and UIDs that carry no version.
func meaningOf(feed ical.Feed) []byte {
	h := sha256.New()
	fmt.Fprintln(h, feed.Site, feed.Partial, feed.Events == 0, len(feed.Entries))
	for _, e := range feed.Entries {
		fmt.Fprintf(h, "%d %d %s %q %q\n", e.Nights.From, e.Nights.To, e.Kind, e.Code, e.Summary)
		if e.Guest != (ical.Guest{}) {
			fmt.Fprintf(h, "%#v\n", e.Guest)
		}
		if e.Sequence > 0 {
			fmt.Fprintf(h, "%q %d\n", e.UID, e.Sequence)
		}
	}
	for _, e := range feed.Cancelled {
		fmt.Fprintf(h, "%d %d %q %d\n", e.Nights.From, e.Nights.To, e.UID, e.Sequence)
	}
	return h.Sum(nil)
}

// fail records a failure, and returns it unless the record itself fails.
func (s *Service) fail(ctx context.Context, p polled, failure *channels.Failure) error {
	err := pgx.BeginFunc(ctx, s.Pool, func(tx pgx.Tx) error {
		if err := p.lease.Fail(ctx, tx, failure, s.PollEvery); err != nil {
			return err
		}
		if p.body != nil && p.lease.Connection.Health.Failures == 0 {
			return keepEvidence(ctx, tx, p)
		}
		return nil
	})
	if err != nil && !errors.Is(err, channels.ErrOvertaken) {
		return err
	}
	if err := s.stopAwaitingRelease(ctx, p.lease.Connection); err != nil {
		return err
	}
	return failure
}
