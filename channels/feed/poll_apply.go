package feed

import (
	"bytes"
	"context"
	"time"

	"github.com/jackc/pgx/v5"

	"nightbook/channels"
	"nightbook/master"
	"nightbook/master/night"
	"nightbook/master/refusal"
	"nightbook/reconcile"
)

// applyPoll applies a good poll. A feed is settled once a poll has been found to change
// nothing. Until its meaning, the time or the calendar moves on, its polls write only
// the connection's health, and take no lock on the property.
func (s *Service) applyPoll(ctx context.Context, p polled) error {
	settled, err := p.lease.SucceedUnchanged(ctx, s.Pool, s.PollEvery, `
		SELECT f.settled_until FROM feeds f JOIN properties p ON p.id = f.property_id
		WHERE f.connection_id = $1 AND f.meaning = $7 AND f.warnings = $8 AND f.settled_until > nightbook_now()
			AND f.settled_version >= CASE WHEN f.settled_alone THEN p.rearranged_in ELSE p.version END`, p.meaning, p.warnings())
	if err != nil {
		return err
	}
	if settled {
		return s.renewValidators(ctx, p)
	}
	// Polls of one property wait here, and not on its lock with a database connection each.
	return s.deciders.Do(ctx, p.lease.Connection.Property, func() error {
		return pgx.BeginFunc(ctx, s.Pool, func(tx pgx.Tx) error { return s.decidePoll(ctx, tx, p) })
	})
}

// decidePoll applies a poll under the property's lock.
func (s *Service) decidePoll(ctx context.Context, tx pgx.Tx, p polled) error {
	c := p.lease.Connection
	// master.Lock raises the property's version, which makes its other feeds stale. A poll
	// that changes nothing undoes that at a savepoint, so the locks are taken before it.
	if _, err := tx.Exec(ctx, `SELECT FROM properties WHERE id = $1 FOR NO KEY UPDATE`, c.Property); err != nil {
		return err
	}
	afterFailure, err := p.lease.Succeed(ctx, tx, s.PollEvery)
	if err != nil {
		return err
	}
	st, err := lockState(ctx, tx, c.ID)
	if err != nil {
		return err
	}
	if err := saveDownload(ctx, tx, p); err != nil {
		return err
	}
	savepoint, err := tx.Begin(ctx)
	if err != nil {
		return err
	}
	e, err := master.Lock(ctx, savepoint, c.Property, c.Site)
	if err != nil {
		return err
	}
	plan, changed, err := s.decideAndApply(ctx, tx, e, c, st,
		reconcile.Poll{Feed: p.feed, Ticket: reconcile.Ticket(p.lease.Ticket), AfterFailure: afterFailure, Previous: p.previous})
	if err != nil {
		return err
	}
	newMeaning := !bytes.Equal(st.meaning, p.meaning)
	if !changed && !newMeaning && !plan.Provisional {
		if err := savepoint.Rollback(ctx); err != nil {
			return err
		}
		return markSettled(ctx, tx, c.ID, plan, night.NextMidnightOrNoon(e.Now(), e.Property().Zone))
	}
	// A poll that counts towards a release is evidence too, so that a replay releases.
	if newMeaning || changed && !st.memory.Status(e.Property().Tonight(e.Now())).Waiting.Empty() {
		if err := keepEvidence(ctx, tx, p); err != nil {
			return err
		}
	}
	_, err = tx.Exec(ctx, `UPDATE feeds SET meaning = $2, settled_version = NULL WHERE connection_id = $1`, c.ID, p.meaning)
	return err
}

// decideAndApply does all that a good poll does to the calendar, and reports whether anything changed.
func (s *Service) decideAndApply(ctx context.Context, tx pgx.Tx, e *master.Editor, c channels.Connection, st state, p reconcile.Poll) (decision, bool, error) {
	e.MarkReportedBySite()
	plan, err := s.decide(ctx, tx, e, c, st, func(m reconcile.Memory, l reconcile.Listing, cal reconcile.Calendar) (reconcile.Plan, error) {
		l.Site, _ = s.Sites.Get(p.Feed.Site)
		return m.Poll(l, cal, p), nil
	})
	if err != nil {
		return plan, false, err
	}
	apply := s.apply
	if c.Health.LastSuccess == nil {
		apply = s.applyFirstPoll
	}
	changed, err := apply(ctx, tx, e, c, st, plan.Plan)
	return plan, changed, err
}

// markSettled records that a feed of the same meaning will change nothing before
// until, or before the poll that the plan asks for.
func markSettled(ctx context.Context, tx pgx.Tx, id master.ConnectionID, plan decision, until time.Time) error {
	if !plan.PollAt.IsZero() && plan.PollAt.Before(until) {
		until = plan.PollAt
	}
	_, err := tx.Exec(ctx, `
		UPDATE feeds f SET settled_version = p.version, settled_until = $2, settled_alone = $3
		FROM properties p WHERE p.id = f.property_id AND f.connection_id = $1`, id, until, plan.independent)
	if err != nil {
		return err
	}
	return channels.PollBy(ctx, tx, id, until)
}

// renewValidators keeps a settled feed's new validators, so that the site can answer 304 to them.
func (s *Service) renewValidators(ctx context.Context, p polled) error {
	if !p.renewed {
		return nil
	}
	_, err := s.Pool.Exec(ctx, `
		UPDATE feeds SET etag = $2, last_modified = $3, body = $4, body_at = nightbook_now()
		WHERE connection_id = $1 AND meaning = $5 AND settled_version IS NOT NULL`,
		p.lease.Connection.ID, p.etag, p.lastModified, p.bodyToKeep(), p.meaning)
	return err
}

// saveDownload stores the validators, with the body that they stand for, and
// the warnings. It writes nothing if they are as before.
func saveDownload(ctx context.Context, tx pgx.Tx, p polled) error {
	_, err := tx.Exec(ctx, `
		UPDATE feeds SET etag = $2, last_modified = $3, body = $4, body_at = nightbook_now(), warnings = $5
		WHERE connection_id = $1 AND (etag, last_modified, warnings) <> ($2, $3, $5::text[])`,
		p.lease.Connection.ID, p.etag, p.lastModified, p.bodyToKeep(), p.warnings())
	return err
}

func (p polled) bodyToKeep() []byte {
	if p.validators == (validators{}) {
		return nil
	}
	return p.storedBody()
}

func (p polled) warnings() []refusal.Message {
	warnings := make([]refusal.Message, len(p.feed.Warnings))
	for i, w := range p.feed.Warnings {
		warnings[i] = w.Message()
	}
	return warnings
}

// stopAwaitingRelease opens the cases that were waiting for a site to be read again, now that it cannot be.
func (s *Service) stopAwaitingRelease(ctx context.Context, c channels.Connection) error {
	st, err := scanState(s.Pool.QueryRow(ctx, selectState, c.ID))
	if err != nil || !st.memory.HasLeaving() {
		return err
	}
	return pgx.BeginFunc(ctx, s.Pool, func(tx pgx.Tx) error {
		e, err := master.Lock(ctx, tx, c.Property, c.Site)
		if err != nil {
			return err
		}
		return s.redecide(ctx, tx, e, c, func(m reconcile.Memory, l reconcile.Listing, cal reconcile.Calendar) (reconcile.Plan, error) {
			return m.PollFailed(l, cal), nil
		})
	})
}
