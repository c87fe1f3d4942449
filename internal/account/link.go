package account

import (
	"context"
	"errors"
	"time"

	"github.com/jackc/pgx/v5"

	"nightbook/internal/infra/secret"
	"nightbook/master"
	"nightbook/master/refusal"
)

// ErrDeadLink says that a link was never made, has expired or has been used.
var ErrDeadLink = refusal.New(refusal.NotFound, "sign_in.dead_link")

const operatorJoined = `EXISTS (SELECT FROM people WHERE role = 'operator' AND password IS NOT NULL)`

// IsSetUp reports whether an operator can sign in.
func IsSetUp(ctx context.Context, q master.Querier) (done bool, err error) {
	err = q.QueryRow(ctx, `SELECT `+operatorJoined).Scan(&done)
	return done, err
}

// insertLink makes a link's token for a person; or for setting up, if person is zero.
func insertLink(ctx context.Context, tx pgx.Tx, person PersonID, life time.Duration) (token string, expires time.Time, err error) {
	token = secret.NewToken()
	err = tx.QueryRow(ctx, `INSERT INTO links (hash, person_id, expires_at) VALUES ($1, $2, nightbook_now() + $3::interval) RETURNING expires_at`,
		secret.HashToken(token), person, life).Scan(&expires)
	return token, expires, err
}

// ReadLink returns whose link it is, which for a setup link is nobody's. It does
// not use the link up, since mail and chat programs open links to preview them.
func ReadLink(ctx context.Context, q master.Querier, token string) (Person, error) {
	var id PersonID
	err := q.QueryRow(ctx, `
		SELECT person_id FROM links WHERE hash = $1 AND expires_at > nightbook_now() AND (person_id IS NOT NULL OR NOT `+operatorJoined+`)`,
		secret.HashToken(token)).Scan(&id)
	if errors.Is(err, pgx.ErrNoRows) {
		return Person{}, ErrDeadLink
	} else if err != nil || id.IsZero() {
		return Person{}, err
	}
	return GetPerson(ctx, q, id)
}

// lockLink returns [ErrDeadLink] unless the person's link still works, and keeps
// anybody else from using theirs until tx ends.
func lockLink(ctx context.Context, tx pgx.Tx, token string, person PersonID) (err error) {
	if person.IsZero() {
		_, err = tx.Exec(ctx, `LOCK TABLE people IN SHARE ROW EXCLUSIVE MODE`)
	} else {
		_, err = tx.Exec(ctx, `SELECT FROM people WHERE id = $1 FOR UPDATE`, person)
	}
	if err != nil {
		return err
	}
	_, err = ReadLink(ctx, tx, token)
	return err
}

// EndLinks makes all of a person's links useless.
func EndLinks(ctx context.Context, tx pgx.Tx, person PersonID) error {
	_, err := tx.Exec(ctx, `DELETE FROM links WHERE person_id = $1`, person)
	return err
}

// noteMaker records who has made a person's link.
func noteMaker(ctx context.Context, tx pgx.Tx, person PersonID, maker Maker) error {
	_, err := tx.Exec(ctx, `UPDATE people SET let_in_by = nullif($2, id), inviter_unknown = $3 WHERE id = $1`, person, maker.Person, maker.Unknown())
	return err
}

// EndLinksMadeBy ends the unused invitations and resets that somebody has made.
func EndLinksMadeBy(ctx context.Context, tx pgx.Tx, maker PersonID) error {
	_, err := tx.Exec(ctx, `DELETE FROM links WHERE person_id IN (SELECT id FROM people WHERE let_in_by = $1)`, maker)
	return err
}

// WithdrawInvitation removes a person unless they have joined, and reports whether it did.
func WithdrawInvitation(ctx context.Context, tx pgx.Tx, id PersonID) (bool, error) {
	tag, err := tx.Exec(ctx, `DELETE FROM people WHERE id = $1 AND password IS NULL`, id)
	return tag.RowsAffected() > 0, err
}

// Prune deletes the sessions, links, mail and throttles that have run out.
func Prune(ctx context.Context, tx pgx.Tx) error {
	_, err := tx.Exec(ctx, `
		WITH lapsed AS (DELETE FROM sessions s WHERE NOT (`+sessionsAlive+`)),
			expired AS (DELETE FROM links WHERE expires_at <= nightbook_now()),
			stale AS (DELETE FROM link_mail WHERE created_at <= nightbook_now() - $3::interval)
		DELETE FROM throttles WHERE key IN (SELECT key FROM throttles WHERE full_at <= nightbook_now() FOR UPDATE SKIP LOCKED)`,
		SessionLife, sessionIdle, mailGiveUp)
	return err
}
