package feed

import (
	"bytes"
	"context"
	"errors"
	"time"

	"github.com/jackc/pgx/v5"

	"nightbook/channels"
	"nightbook/master"
	"nightbook/reconcile"
)

// applyPoll takes the property's lock only if the feed, the calendar or the
// time has moved on since the same feed was last found to change nothing.
func (s *Service) applyPoll(ctx context.Context, p polled) error {
	err := s.applySettled(ctx, p, nil)
	if !errors.Is(err, errUnsettled) {
		return err
	}
	var idle settlement
	err = pgx.BeginFunc(ctx, s.Pool, func(tx pgx.Tx) error { return s.decidePoll(ctx, tx, p, &idle) })
	if !errors.Is(err, errNoChange) {
		return err
	}
	// That transaction was rolled back, so that the property's version stands.
	if err = s.applySettled(ctx, p, &idle); !errors.Is(err, errUnsettled) {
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
}

// applySettled records a good poll that changes nothing, either because that is
// stored already or because idle has just found it so.
func (s *Service) applySettled(ctx context.Context, p polled, idle *settlement) error {
	id := p.turn.Connection.ID
	return pgx.BeginFunc(ctx, s.Pool, func(tx pgx.Tx) error {
		afterFailure, err := p.turn.Succeed(ctx, tx, s.PollEvery)
		if err != nil {
			return err
		}
		var until time.Time
		if idle == nil {
			err = tx.QueryRow(ctx, `
				SELECT f.settled_until FROM feeds f JOIN properties p ON p.id = f.property_id
				WHERE f.connection_id = $1 AND f.meaning = $2 AND f.settled_version = p.version
					AND f.settled_until > nightbook_now() AND NOT $3`, id, p.meaning, afterFailure).Scan(&until)
		} else {
			err = tx.QueryRow(ctx, `
				UPDATE feeds SET settled_version = $3, settled_until = $4 WHERE connection_id = $1 AND revision = $2
				RETURNING settled_until`, id, idle.revision, idle.version, idle.until).Scan(&until)
		}
		if errors.Is(err, pgx.ErrNoRows) {
			return errUnsettled
		} else if err != nil {
			return err
		}
		if until.Before(p.turn.Began.Add(s.PollEvery)) {
			if err := channels.PollBy(ctx, tx, id, until); err != nil {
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
	e.OnSitesWord()
	afterFailure, err := p.turn.Succeed(ctx, tx, s.PollEvery)
	if err != nil {
		return err
	}
	st, err := lockState(ctx, tx, c.ID)
	if err != nil {
		return err
	}
	listing, world, err := s.survey(ctx, tx, e, c, st)
	if err != nil {
		return err
	}
	listing.Site, _ = s.Sites.Get(p.feed.Site)
	plan := st.memory.Poll(listing, world, reconcile.Poll{Feed: p.feed, Ticket: reconcile.Ticket(p.turn.Ticket), AfterFailure: afterFailure})
	changed, err := apply(ctx, tx, e, c, st, plan)
	if err != nil {
		return err
	}
	newMeaning := !bytes.Equal(st.meaning, p.meaning)
	if idle != nil && !changed && !newMeaning && !plan.Provisional {
		*idle = settlement{revision: st.revision, version: world.Version - 1, until: world.Today.Add(1).Start(e.Property().Zone)}
		if !plan.Wake.IsZero() && plan.Wake.Before(idle.until) {
			idle.until = plan.Wake
		}
		return errNoChange
	}
	if _, err := tx.Exec(ctx, `UPDATE feeds SET meaning = $2, settled_version = NULL WHERE connection_id = $1`, c.ID, p.meaning); err != nil {
		return err
	}
	// A poll that counts towards a release is evidence too, so that a replay releases.
	if newMeaning || changed && !st.memory.Status(world.Today).Waiting.Empty() {
		if err := keepEvidence(ctx, tx, p); err != nil {
			return err
		}
	}
	return saveDownload(ctx, tx, p)
}

// saveDownload stores the validators, with the body that they stand for, and
// the warnings. It writes nothing if they are as before.
func saveDownload(ctx context.Context, tx pgx.Tx, p polled) error {
	warnings := make([]string, len(p.feed.Warnings))
	for i, w := range p.feed.Warnings {
		warnings[i] = w.String()
	}
	var body []byte
	if p.validators != (validators{}) {
		body = p.body
	}
	_, err := tx.Exec(ctx, `
		UPDATE feeds SET etag = $2, last_modified = $3, body = $4, warnings = $5
		WHERE connection_id = $1 AND (etag, last_modified, warnings) <> ($2, $3, $5::text[])`,
		p.turn.Connection.ID, p.etag, p.lastModified, body, warnings)
	return err
}
