package feed

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"

	"nightbook/master"
)

// fetchLag is how stale the recorded time of a site's last fetch may be.
const fetchLag = time.Minute

// lookup is what a feed was last given as. It is zero if no feed has the token.
type lookup struct {
	publication

	tokenHash    []byte
	current      bool // It would be given the same now.
	fetchIsStale bool
	timezone     string
	account      master.AccountID
	now          time.Time
}

// lookUp finds the feeds whose tokens have those hashes, in one query.
func (s *Service) lookUp(ctx context.Context, hashes [][]byte) ([]lookup, error) {
	// The subquery hides how many there are, so that one plan serves every run.
	rows, _ := s.Pool.Query(ctx, `
		SELECT asked.place - 1, found.* FROM unnest((SELECT $1::bytea[])) WITH ORDINALITY asked (hash, place), LATERAL (
			SELECT f.connection_id, f.given, coalesce(f.given_at, nightbook_now()),
				coalesce(f.given_version = p.version AND f.given_until > nightbook_now(), false),
				coalesce(f.fetched_at <= nightbook_now() - $2::interval, true), p.timezone, p.account_id, nightbook_now()
			FROM feeds f JOIN properties p ON p.id = f.property_id WHERE f.token_hash = asked.hash OFFSET 0) found`, hashes, fetchLag)
	found := make([]lookup, len(hashes))
	var place int
	var l lookup
	_, err := pgx.ForEachRow(rows, []any{&place, &l.connection, &l.nights, &l.stamp, &l.current, &l.fetchIsStale, &l.timezone, &l.account, &l.now},
		func() error {
			l.tokenHash = hashes[place]
			found[place] = l
			return nil
		})
	return found, err
}
