package notify

import (
	"context"
	"fmt"

	"github.com/jackc/pgx/v5"

	"nightbook/master"
)

// openProblems is what is wrong now, once for each audience. The installation
// hears of every case, and of the kinds in $1, which can strike a whole site.
const openProblems = `
	WITH found AS (
		SELECT id, kind, source AS site, property_id, kind = ANY($1) AS shared FROM alerts WHERE closed_at IS NULL
		UNION ALL
		SELECT id, 'question_due', source, property_id, false FROM alerts
		WHERE closed_at IS NULL AND wakes_at > opened_at AND wakes_at <= nightbook_now()
		UNION ALL
		SELECT id, k.kind, '', property_id, true FROM cases, (VALUES ('case'), ('case_overdue')) k (kind)
		WHERE closed_at IS NULL AND review_id IS NULL AND (k.kind = 'case' OR due_at <= nightbook_now())
	), problems AS (
		SELECT f.id, f.kind, f.site, p.account_id FROM found f JOIN properties p ON p.id = f.property_id AND p.deleted_at IS NULL
		UNION ALL
		SELECT id, kind, site, NULL FROM found WHERE shared OR property_id IS NULL)`

// incident is problems of one kind and site that one audience hears of together.
type incident struct {
	ID      master.ID[incident]
	Account master.AccountID // Zero is the installation.
	Kind    master.AlertKind
	Site    string
}

// announceProblems brings the incidents up to date, and queues what has changed.
func (s *Service) announceProblems(ctx context.Context) error {
	return pgx.BeginFunc(ctx, s.Pool, func(tx pgx.Tx) error {
		if err := advisoryLock(ctx, tx, "incidents"); err != nil {
			return err
		}
		for _, step := range []func(context.Context, pgx.Tx) error{markEnded, s.announceEnded, gather, s.announceGathered} {
			if err := step(ctx, tx); err != nil {
				return err
			}
		}
		return nil
	})
}

// Dismiss closes an alert without announcing a recovery, since there was none.
func Dismiss(ctx context.Context, tx pgx.Tx, a master.Alert) error {
	if err := advisoryLock(ctx, tx, "incidents"); err != nil {
		return err
	}
	if _, err := tx.Exec(ctx, `DELETE FROM incident_problems WHERE problem_id = $1`, a.ID); err != nil {
		return err
	}
	return master.ClearAlert(ctx, tx, a)
}

// markEnded notes the problems that are over. It forgets those that nobody heard
// of, and those that went without being put right: an alert of a deleted
// connection, or a case that joined another or went to a review.
func markEnded(ctx context.Context, tx pgx.Tx) error {
	_, err := tx.Exec(ctx, `
		WITH over AS (
			SELECT m.incident_id, m.problem_id, i.announced_at IS NOT NULL AND CASE
				WHEN a.id IS NOT NULL THEN a.seller_id IS NULL OR EXISTS (SELECT FROM connections WHERE id = a.seller_id)
				ELSE c.closed_at IS NOT NULL AND c.outcome <> $1 END AS recovered
			FROM incident_problems m JOIN incidents i ON i.id = m.incident_id
			LEFT JOIN alerts a ON a.id = m.problem_id LEFT JOIN cases c ON c.id = m.problem_id
			WHERE NOT m.ended AND (a.closed_at IS NOT NULL OR c.closed_at IS NOT NULL OR c.review_id IS NOT NULL OR a.id IS NULL AND c.id IS NULL)
		), forgotten AS (
			DELETE FROM incident_problems m USING over o WHERE (m.incident_id, m.problem_id) = (o.incident_id, o.problem_id) AND NOT o.recovered)
		UPDATE incident_problems m SET ended = true FROM over o
		WHERE (m.incident_id, m.problem_id) = (o.incident_id, o.problem_id) AND o.recovered`, master.CaseJoined)
	return err
}

// announceEnded reports an outage's end when all of it is over, and any other
// problem's as it comes.
func (s *Service) announceEnded(ctx context.Context, tx pgx.Tx) error {
	incidents, err := query[incident](ctx, tx, `
		SELECT i.id, i.account_id, i.kind, i.site FROM incidents i JOIN incident_problems m ON m.incident_id = i.id
		GROUP BY i.id HAVING bool_and(m.ended) OR bool_or(m.ended) AND i.kind <> ALL($1) ORDER BY i.id`, outageKinds())
	if err != nil {
		return err
	}
	for _, in := range incidents {
		if policies[in.Kind].ends {
			if err := s.announce(ctx, tx, in, true); err != nil {
				return err
			}
		}
		if _, err := tx.Exec(ctx, `DELETE FROM incident_problems WHERE incident_id = $1 AND ended`, in.ID); err != nil {
			return err
		}
	}
	_, err = tx.Exec(ctx, `DELETE FROM incidents i WHERE NOT EXISTS (SELECT FROM incident_problems WHERE incident_id = i.id)`)
	return err
}

// gather puts each new problem into an incident: one that has yet to be announced,
// an outage that has just been, or else a new one. An audience with no destination
// is passed over, so its first destination hears of what is already wrong.
func gather(ctx context.Context, tx pgx.Tx) error {
	type group struct {
		Account  master.AccountID
		Kind     master.AlertKind
		Site     string
		Problems []string
	}
	groups, err := query[group](ctx, tx, openProblems+`
		SELECT account_id, kind, site, array_agg(id::text) FROM problems p
		WHERE EXISTS (
				SELECT FROM destinations d WHERE stopped_at IS NULL AND coalesce(d.account_id::text, '') = coalesce(p.account_id::text, '')
					AND (agent = '' OR p.kind = 'case' AND `+wantsNewCases+`))
			AND NOT EXISTS (
				SELECT FROM incident_problems m JOIN incidents i ON i.id = m.incident_id
				WHERE m.problem_id = p.id AND i.kind = p.kind AND i.account_id IS NOT DISTINCT FROM p.account_id)
		GROUP BY account_id, kind, site ORDER BY kind`, outageKinds())
	if err != nil {
		return err
	}
	batch := &pgx.Batch{}
	for _, g := range groups {
		batch.Queue(`
			WITH old AS (
				SELECT id FROM incidents WHERE (account_id = $2 OR account_id IS NULL AND $2 IS NULL) AND kind = $3 AND site = $4
					AND (announced_at IS NULL OR announced_at > nightbook_now() - $5::interval) ORDER BY id DESC LIMIT 1
			), fresh AS (
				INSERT INTO incidents (id, account_id, kind, site) SELECT $1, $2, $3, $4 WHERE NOT EXISTS (SELECT FROM old) RETURNING id)
			INSERT INTO incident_problems (incident_id, problem_id) SELECT id, unnest($6::text[])::uuid FROM (TABLE old UNION ALL TABLE fresh) i`,
			master.NewID[incident](), g.Account, g.Kind, g.Site, policies[g.Kind].stragglers, g.Problems)
	}
	return tx.SendBatch(ctx, batch).Close()
}

// announceGathered reports the incidents whose wait is over. The installation is
// spared an outage of one host's one connection.
func (s *Service) announceGathered(ctx context.Context, tx pgx.Tx) error {
	incidents, err := query[incident](ctx, tx, `
		WITH due AS (
			UPDATE incidents i SET announced_at = nightbook_now()
			WHERE announced_at IS NULL AND (kind <> ALL($1) OR opened_at <= nightbook_now() - $2::interval AND (account_id IS NOT NULL OR (
				SELECT count(*) > 1 OR bool_or(a.property_id IS NULL)
				FROM incident_problems m JOIN alerts a ON a.id = m.problem_id WHERE m.incident_id = i.id)))
			RETURNING id, account_id, kind, site)
		SELECT * FROM due ORDER BY id`, outageKinds(), gatherFor)
	if err != nil {
		return err
	}
	for _, in := range incidents {
		if err := s.announce(ctx, tx, in, false); err != nil {
			return fmt.Errorf("announce incident %v: %w", in.ID, err)
		}
	}
	return nil
}
