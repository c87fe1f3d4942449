package feed

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"

	"nightbook/channels"
	"nightbook/master"
	"nightbook/master/night"
)

const (
	// slowestFetch is assumed of a site whose profile does not say how often it reads us.
	slowestFetch = 3 * time.Hour
	// stuckAfterUnread is how long a site's feed may be unreadable before a handover is stuck on it.
	stuckAfterUnread = 30 * time.Minute
)

// PrepareHandover implements [channels.HandoverPreparer]. A fetch that read the calendar before
// the closure must not be recorded after the handover has judged by the fetch before it. A new
// revision makes it start again.
func (*Service) PrepareHandover(ctx context.Context, tx pgx.Tx, property master.PropertyID) error {
	_, err := tx.Exec(ctx, `UPDATE feeds SET revision = revision + 1 WHERE connection_id IN (SELECT id FROM connections WHERE property_id = $1)`, property)
	if err != nil {
		return fmt.Errorf("restart the fetches of property %s: %w", property, err)
	}
	return nil
}

// Holdups implements [channels.HandoverChecker]. A site has stopped selling a night once
// every fetch for the length of the echo grace has had it closed, and a poll that
// began after that has read its whole feed. With no link to poll, the grace is all.
// A personal calendar sells nothing, and holds nothing up.
func (s *Service) Holdups(ctx context.Context, q master.Querier, c channels.Connection, a master.AllotmentState, now time.Time) ([]channels.Holdup, error) {
	profile, _ := s.Sites.Get(c.Site)
	if profile.Personal {
		return nil, nil
	}
	var last Fetch
	var fetched, read time.Time
	var replaced bool
	err := q.QueryRow(ctx, `
		SELECT f.given, coalesce(f.given_at, c.created_at), coalesce(f.fetched_at, c.created_at),
			CASE WHEN f.import_url IS NULL THEN $2 ELSE coalesce(c.read_at, c.created_at) END, `+channels.LinkReplacedSQL+`
		FROM feeds f JOIN connections c ON c.id = f.connection_id WHERE c.id = $1`, c.ID, now).Scan(&last.Nights, &last.At, &fetched, &read, &replaced)
	if err != nil {
		return nil, orMissing(err)
	}
	every := cmp.Or(profile.ReadsEvery, slowestFetch)
	unfetched := channels.Holdup{
		Connection: c, Step: channels.AwaitFetch, Nights: a.Pending.Minus(last.Nights), Due: fetched.Add(every),
		Stuck: replaced || now.Sub(fetched) > max(2*every, slowestFetch),
	}
	unread := channels.Holdup{Connection: c, Step: channels.AwaitRead, Nights: a.Pending.Intersect(last.Nights)}
	cutoff := read.Add(-s.Settings.EchoGrace)
	if unread.Nights.Empty() || !last.At.After(cutoff) {
		return []channels.Holdup{unfetched}, nil
	}
	rows, _ := q.Query(ctx, `
		SELECT id, at, nights, blind FROM fetches WHERE connection_id = $1
			AND at >= coalesce((SELECT max(at) FROM fetches WHERE connection_id = $1 AND at <= $2), $2)
		ORDER BY at DESC, id DESC`, c.ID, cutoff)
	earlier, err := pgx.CollectRows(rows, pgx.RowToStructByPos[Fetch])
	if err != nil {
		return nil, err
	}
	closed, since := closedSince(unread.Nights, append([]Fetch{last}, earlier...), cutoff)
	unread.Nights, unread.Due = unread.Nights.Minus(closed), since.Add(s.Settings.EchoGrace)
	unread.Stuck = now.Sub(unread.Due) > stuckAfterUnread
	return []channels.Holdup{unfetched, unread}, nil
}

// closedSince returns those of the nights that every fetch has had closed since
// cutoff, and since when the longest closed of the rest has been. Fetches are newest first.
func closedSince(nights night.Set, fetches []Fetch, cutoff time.Time) (closed night.Set, since time.Time) {
	unbroken := make([]night.Set, len(fetches))
	for i, f := range fetches {
		nights = nights.Intersect(f.Nights)
		unbroken[i] = nights
		if !f.At.After(cutoff) {
			closed = nights
			break
		}
	}
	for i, f := range fetches {
		if !unbroken[i].Minus(closed).Empty() {
			since = f.At
		}
	}
	return closed, since
}
