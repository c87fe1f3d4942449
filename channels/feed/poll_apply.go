package feed

import (
	"bytes"
	"context"
	"errors"
	"time"

	"github.com/jackc/pgx/v5"

	"nightbook/channels"
	"nightbook/master"
	"nightbook/master/night"
	"nightbook/reconcile"
)

// applyPoll takes the property's lock only if the feed, the time or the part of the
// calendar that it rested on has moved on since the same feed was last found to change nothing.
func (s *Service) applyPoll(ctx context.Context, p polled) error {
	done, err := p.turn.SucceedUnchanged(ctx, s.Pool, s.PollEvery, `
		SELECT f.settled_until FROM feeds f JOIN properties p ON p.id = f.property_id
		WHERE f.connection_id = $1 AND f.meaning = $7 AND f.warnings = $8 AND f.settled_until > nightbook_now()
			AND f.settled_version >= CASE WHEN f.settled_alone THEN p.rearranged_in ELSE p.version END`, p.meaning, p.warnings())
	if err != nil {
		return err
	} else if done {
		return s.renewValidators(ctx, p)
	}
	// Polls of one property wait here, and not on its lock with a database connection each.
	leave, err := s.deciders.Enter(ctx, p.turn.Connection.Property)
	if err != nil {
		return err
	}
	defer leave()
	var idle settlement
	err = pgx.BeginFunc(ctx, s.Pool, func(tx pgx.Tx) error { return s.decidePoll(ctx, tx, p, &idle) })
	if !errors.Is(err, errNoChange) {
		return err
	}
	// That transaction was rolled back, so that the property's version stands.
	if err = s.settle(ctx, p, idle); !errors.Is(err, errUnsettled) {
		return err
	}
	return pgx.BeginFunc(ctx, s.Pool, func(tx pgx.Tx) error { return s.decidePoll(ctx, tx, p, nil) })
}

var (
	errUnsettled = errors.New("the poll needs deciding")
	errNoChange  = errors.New("the poll changes nothing")
)

// settlement says for how long a feed of the same meaning will change nothing.
type settlement struct {
	revision, version int64
	until             time.Time
	alone             bool
}

// settle records a good poll that has just been found to change nothing.
func (s *Service) settle(ctx context.Context, p polled, idle settlement) error {
	id := p.turn.Connection.ID
	return pgx.BeginFunc(ctx, s.Pool, func(tx pgx.Tx) error {
		if _, err := p.turn.Succeed(ctx, tx, s.PollEvery); err != nil {
			return err
		}
		tag, err := tx.Exec(ctx, `UPDATE feeds SET settled_version = $3, settled_until = $4, settled_alone = $5 WHERE connection_id = $1 AND revision = $2`,
			id, idle.revision, idle.version, idle.until, idle.alone)
		if err != nil {
			return err
		} else if tag.RowsAffected() == 0 {
			return errUnsettled
		}
		if idle.until.Before(p.turn.Began.Add(s.PollEvery)) {
			if err := channels.PollBy(ctx, tx, id, idle.until); err != nil {
				return err
			}
		}
		return saveDownload(ctx, tx, p)
	})
}

// decidePoll applies a poll under the property's lock. If it changes nothing and
// idle is not nil, it fills that in and returns errNoChange.
func (s *Service) decidePoll(ctx context.Context, tx pgx.Tx, p polled, idle *settlement) error {
	c := p.turn.Connection
	e, err := master.Lock(ctx, tx, c.Property, c.Site)
	if err != nil {
		return err
	}
	e.MarkReportedBySite()
	afterFailure, err := p.turn.Succeed(ctx, tx, s.PollEvery)
	if err != nil {
		return err
	}
	st, err := lockState(ctx, tx, c.ID)
	if err != nil {
		return err
	}
	plan, err := s.decide(ctx, tx, e, c, st, func(m reconcile.Memory, l reconcile.Listing, w reconcile.Calendar) (reconcile.Plan, error) {
		l.Site, _ = s.Sites.Get(p.feed.Site)
		return m.Poll(l, w, reconcile.Poll{Feed: p.feed, Ticket: reconcile.Ticket(p.turn.Ticket), AfterFailure: afterFailure, Previous: p.previous}), nil
	})
	if err != nil {
		return err
	}
	var changed bool
	carryOut := func() (err error) {
		changed, err = s.apply(ctx, tx, e, c, st, plan.Plan)
		return err
	}
	if c.Health.LastSuccess == nil && s.FirstPoll != nil {
		err = s.FirstPoll(ctx, tx, e, c, carryOut)
	} else {
		err = carryOut()
	}
	if err != nil {
		return err
	}
	newMeaning := !bytes.Equal(st.meaning, p.meaning)
	if idle != nil && !changed && !newMeaning && !plan.Provisional {
		*idle = settlement{revision: st.revision, version: e.Property().Version - 1, alone: plan.alone, until: night.NextMidnightOrNoon(e.Now(), e.Property().Zone)}
		if !plan.PollAt.IsZero() && plan.PollAt.Before(idle.until) {
			idle.until = plan.PollAt
		}
		return errNoChange
	}
	if _, err := tx.Exec(ctx, `UPDATE feeds SET meaning = $2, settled_version = NULL WHERE connection_id = $1`, c.ID, p.meaning); err != nil {
		return err
	}
	// A poll that counts towards a release is evidence too, so that a replay releases.
	if newMeaning || changed && !st.memory.Status(e.Property().Tonight(e.Now())).Waiting.Empty() {
		if err := keepEvidence(ctx, tx, p); err != nil {
			return err
		}
	}
	return saveDownload(ctx, tx, p)
}

// renewValidators keeps a settled feed's new validators, so that the site can answer 304 to them.
func (s *Service) renewValidators(ctx context.Context, p polled) error {
	if !p.renewed {
		return nil
	}
	_, err := s.Pool.Exec(ctx, `
		UPDATE feeds SET etag = $2, last_modified = $3, body = $4 WHERE connection_id = $1 AND meaning = $5 AND settled_version IS NOT NULL`,
		p.turn.Connection.ID, p.etag, p.lastModified, p.bodyToKeep(), p.meaning)
	return err
}

// saveDownload stores the validators, with the body that they stand for, and
// the warnings. It writes nothing if they are as before.
func saveDownload(ctx context.Context, tx pgx.Tx, p polled) error {
	_, err := tx.Exec(ctx, `
		UPDATE feeds SET etag = $2, last_modified = $3, body = $4, warnings = $5
		WHERE connection_id = $1 AND (etag, last_modified, warnings) <> ($2, $3, $5::text[])`,
		p.turn.Connection.ID, p.etag, p.lastModified, p.bodyToKeep(), p.warnings())
	return err
}

func (p polled) bodyToKeep() []byte {
	if p.validators == (validators{}) {
		return nil
	}
	return p.body
}

func (p polled) warnings() []string {
	warnings := make([]string, len(p.feed.Warnings))
	for i, w := range p.feed.Warnings {
		warnings[i] = w.String()
	}
	return warnings
}
