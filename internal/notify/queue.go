package notify

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"

	"nightbook/internal/infra/queue"
	"nightbook/internal/locale"
	"nightbook/master"
	"nightbook/master/refusal"
)

const (
	sendTimeout = 15 * time.Second
	leaseFor    = time.Minute
	lookEvery   = 500 * time.Millisecond

	firstRetryWait = 10 * time.Second
	maxRetryWait   = 5 * time.Minute
	maxRetryAfter  = time.Hour
	// maxRefusals stops one unacceptable message from holding up those behind it.
	maxRefusals = 3
	giveUpAfter = 3 * 24 * time.Hour
	keepDoneFor = 24 * time.Hour
)

// width is how many sends of each kind run at once. Kinds do not share, so a
// hung mail server holds up nothing but mail.
var width = map[Kind]int{Email: 8, Ntfy: 64, Webhook: 64}

// delivery is the first message waiting for a destination that we have leased.
type delivery struct {
	Destination        DestinationID
	Lease              int64
	Kind               Kind
	Label              string
	Language           locale.Language
	Delivered          time.Time // When the destination last took a message.
	Failures           int
	Target, Credential []byte // Sealed.
	Position           int64
	ID                 master.ID[delivery]
	Message            message
	Created            time.Time
	Along              []int64 `db:"-"` // The positions of later messages that Message now stands for too.
}

// failure is why a message was not delivered.
type failure struct {
	reason     refusal.Message // In our own words: it is stored, logged and shown.
	refused    bool            // The destination works, but will not take this message.
	gone       bool            // The destination will take no message again.
	outOfQuota bool            // Its server takes no more today.
	retryAfter time.Duration
	detail     string // In the mail library's words. Only operators see it.
	status     int    // Of an HTTP reply, as is the body.
	body       []byte
}

// deliver sends what is due, each destination's messages in order. While a slow
// send lasts it goes on taking up new messages for the others.
func (s *Service) deliver(ctx context.Context) error {
	stopAt := time.Now().Add(leaseFor - sendTimeout)
	deliveries := queue.Queue{Every: lookEvery, Eager: true}
	for kind, most := range width {
		lease := func(ctx context.Context, room int) ([]queue.Task, bool, error) {
			if time.Now().After(stopAt) {
				return nil, false, nil
			}
			leased, err := s.lease(ctx, kind, room)
			tasks := make([]queue.Task, len(leased))
			for i, d := range leased {
				tasks[i] = func() error { return s.attempt(ctx, d) }
			}
			return tasks, false, err
		}
		deliveries.Lanes = append(deliveries.Lanes, queue.Lane{Width: most, Lease: lease})
	}
	return deliveries.Drain(ctx)
}

// lease takes up to limit destinations that have something due, the healthy first.
func (s *Service) lease(ctx context.Context, kind Kind, limit int) ([]delivery, error) {
	rows, _ := s.Pool.Query(ctx, `
		WITH due AS MATERIALIZED (
			SELECT id FROM destinations d
			WHERE kind = $1 AND greatest(leased_until, not_before) <= nightbook_now() AND stopped_at IS NULL
				AND EXISTS (
					SELECT FROM deliveries WHERE destination_id = d.id AND done_at IS NULL
						AND (d.held_until <= nightbook_now() OR (message->>'urgent')::boolean))
			ORDER BY failures, delivered_at NULLS FIRST LIMIT $2 FOR NO KEY UPDATE SKIP LOCKED)
		UPDATE destinations d SET lease = lease + 1, leased_until = nightbook_now() + $3::interval FROM due WHERE d.id = due.id
		RETURNING d.id`, kind, limit, leaseFor)
	ids, err := pgx.CollectRows(rows, pgx.RowTo[DestinationID])
	if err != nil || len(ids) == 0 {
		return nil, err
	}
	// A statement of its own, whose snapshot has all that the last holder delivered.
	rows, _ = s.Pool.Query(ctx, `
		WITH emptied AS (
			UPDATE destinations d SET leased_until = '-infinity'
			WHERE id = ANY($1) AND NOT EXISTS (SELECT FROM deliveries WHERE destination_id = d.id AND done_at IS NULL))
		SELECT d.id, d.lease, d.kind, d.label, d.language, coalesce(d.delivered_at, 'epoch'), d.failures, d.target, d.credential, m.*
		FROM destinations d, LATERAL (
			SELECT position, id, message, created_at FROM deliveries WHERE destination_id = d.id AND done_at IS NULL ORDER BY position LIMIT 1) m
		WHERE d.id = ANY($1)`, ids)
	return pgx.CollectRows(rows, pgx.RowToStructByPos[delivery])
}

func (s *Service) attempt(ctx context.Context, d delivery) error {
	if d.Kind == Ntfy {
		return s.deliverNtfy(ctx, d)
	}
	return s.record(ctx, d, s.send(ctx, d))
}

func (s *Service) send(ctx context.Context, d delivery) *failure {
	target, targetErr := s.Box.Open(d.Target)
	credential, credentialErr := s.Box.Open(d.Credential)
	if targetErr != nil || credentialErr != nil {
		return &failure{reason: refusal.NewMessage("delivery.undecryptable")}
	}
	ctx, cancel := context.WithTimeout(ctx, sendTimeout)
	defer cancel()
	switch d.Kind {
	case Email:
		return s.sendMail(ctx, d, string(target))
	case Ntfy:
		return s.sendNtfy(ctx, d, string(target), string(credential))
	default:
		return s.sendWebhook(ctx, d, string(target), string(credential))
	}
}

// record ends the lease with its outcome, even during shutdown. It changes nothing
// if the lease has passed to another.
func (s *Service) record(ctx context.Context, d delivery, f *failure) (err error) {
	interrupted := ctx.Err() != nil
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 5*time.Second)
	defer cancel()
	switch {
	case f == nil:
		_, err = s.Pool.Exec(ctx, `
			WITH held AS (
				UPDATE destinations SET leased_until = '-infinity', held_until = '-infinity', failures = 0, delivered_at = nightbook_now()
				WHERE id = $1 AND lease = $2 RETURNING id)
			UPDATE deliveries SET done_at = nightbook_now() FROM held WHERE position = $3 OR position = ANY($4)`,
			d.Destination, d.Lease, d.Position, d.Along)
	case interrupted:
		_, err = s.Pool.Exec(ctx, `UPDATE destinations SET leased_until = '-infinity' WHERE id = $1 AND lease = $2`, d.Destination, d.Lease)
	case f.gone:
		s.Log.Warn("a destination has been stopped", "destination", d.Destination, "kind", d.Kind, "reason", f.reason)
		_, err = s.Pool.Exec(ctx, `
			WITH held AS (
				UPDATE destinations SET leased_until = '-infinity', stopped_at = nightbook_now(), failures = failures + 1,
					failed_at = nightbook_now(), last_error = $3 WHERE id = $1 AND lease = $2 RETURNING id)
			DELETE FROM deliveries USING held WHERE destination_id = held.id AND done_at IS NULL`, d.Destination, d.Lease, f.reason)
	default:
		s.Log.Warn("a message was not delivered", "destination", d.Destination, "kind", d.Kind, "reason", f.reason, "detail", f.detail)
		wait := max(queue.Jitter(queue.Backoff(firstRetryWait, maxRetryWait, d.Failures)), min(f.retryAfter, maxRetryAfter))
		_, err = s.Pool.Exec(ctx, `
			WITH held AS (
				UPDATE destinations SET leased_until = '-infinity', not_before = nightbook_now() + $4::interval, failures = failures + 1,
					failed_at = nightbook_now(), last_error = $5, last_detail = $8 WHERE id = $1 AND lease = $2 RETURNING id)
			UPDATE deliveries SET refusals = refusals + 1, done_at = CASE WHEN refusals + 1 >= $7 THEN nightbook_now() END
			FROM held WHERE position = $3 AND $6`,
			d.Destination, d.Lease, d.Position, wait, f.reason, f.refused, maxRefusals, f.detail)
	}
	return err
}

// prune removes messages that are done with, and those too old to be of use.
func (s *Service) prune(ctx context.Context) error {
	_, err := s.Pool.Exec(ctx, `
		DELETE FROM deliveries WHERE done_at <= nightbook_now() - $1::interval OR created_at <= nightbook_now() - $2::interval`,
		keepDoneFor, giveUpAfter)
	return err
}
