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

const (
	// SessionLife is the longest that a session lasts, however much it is used.
	SessionLife = 180 * 24 * time.Hour
	// sessionIdle is how long a session lasts unused.
	sessionIdle = 30 * 24 * time.Hour
	// seenEvery spares most requests a write.
	seenEvery = 10 * time.Minute
)

// SessionID identifies a session without revealing its secret.
type SessionID = master.ID[Session]

// Session is a person signed in on one device.
type Session struct {
	ID      SessionID
	Person  Person
	Device  string // Such as "Chrome, Android". It may be empty.
	Created time.Time
	Seen    time.Time
}

const (
	sessionsAlive = `s.created_at > nightbook_now() - $1::interval AND s.seen_at > nightbook_now() - $2::interval`
	sessionSelect = `SELECT s.id, s.device, s.created_at, s.seen_at, ` + personColumns + `
		FROM sessions s JOIN people p ON p.id = s.person_id WHERE ` + sessionsAlive
)

func scanSession(row pgx.CollectableRow) (s Session, err error) {
	err = row.Scan(append([]any{&s.ID, &s.Device, &s.Created, &s.Seen}, s.Person.fields()...)...)
	return s, err
}

// StartSession signs a person in. The secret that it returns cannot be had again.
func StartSession(ctx context.Context, tx pgx.Tx, person PersonID, device string) (string, error) {
	key := secret.NewToken()
	tag, err := tx.Exec(ctx, `INSERT INTO sessions (id, hash, person_id, device) SELECT $1, $2, id, $4 FROM people WHERE id = $3`,
		master.NewID[Session](), secret.HashToken(key), person, device)
	if err != nil {
		return "", err
	}
	if tag.RowsAffected() == 0 {
		return "", refusal.Missing("person")
	}
	return key, nil
}

// UseSession returns the session that a secret stands for, or [ErrUnknown], and keeps it alive.
func UseSession(ctx context.Context, q master.Querier, key string) (Session, error) {
	rows, _ := q.Query(ctx, `
		WITH seen AS (
			UPDATE sessions s SET seen_at = nightbook_now()
			WHERE hash = $3 AND seen_at < nightbook_now() - $4::interval AND `+sessionsAlive+`)
		`+sessionSelect+` AND s.hash = $3`, SessionLife, sessionIdle, secret.HashToken(key), seenEvery)
	s, err := pgx.CollectExactlyOneRow(rows, scanSession)
	if errors.Is(err, pgx.ErrNoRows) {
		err = ErrUnknown
	}
	return s, err
}

// Sessions lists a person's sessions, the last used first.
func Sessions(ctx context.Context, q master.Querier, person PersonID) ([]Session, error) {
	rows, _ := q.Query(ctx, sessionSelect+` AND p.id = $3 ORDER BY s.seen_at DESC, s.id DESC`, SessionLife, sessionIdle, person)
	return pgx.CollectRows(rows, scanSession)
}

// EndSessions ends those of the sessions that are the person's.
func EndSessions(ctx context.Context, tx pgx.Tx, person PersonID, ids ...SessionID) error {
	_, err := tx.Exec(ctx, `DELETE FROM sessions WHERE person_id = $1 AND id = ANY($2)`, person, ids)
	return err
}
