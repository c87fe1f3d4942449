package feed

import (
	"context"
	"slices"
	"time"

	"nightbook/channels"
	"nightbook/master"
	"nightbook/master/night"
)

// gapsToLearn is how many intervals must be seen before they outweigh a site's profile.
const gapsToLearn = 3

// FetchSchedule is how a site fetches our feed.
type FetchSchedule struct {
	Last    *time.Time    // Nil if it has never fetched the present link.
	Every   time.Duration // Zero if that is not known.
	Learned bool          // Every is from this connection's fetches, and not the site's profile.
	// Replaced says that the site was fetching a link that has since been replaced.
	Replaced bool
}

// Next returns when the site is likely to have fetched again, or nil if there is no telling.
func (r FetchSchedule) Next() *time.Time {
	if r.Last == nil || r.Every == 0 {
		return nil
	}
	return new(r.Last.Add(r.Every))
}

// Overdue reports whether the site is later than its usual scatter accounts for.
func (r FetchSchedule) Overdue(now time.Time) bool {
	return r.Next() != nil && now.After(r.Next().Add(r.Every/4))
}

// learnSchedule takes the gap that two in three do not exceed. The mean would be
// stretched by an outage, and the median shrunk by a host who presses Refresh.
func learnSchedule(fetches []time.Time, profile time.Duration) FetchSchedule {
	r := FetchSchedule{Every: profile}
	var gaps []time.Duration
	for i, at := range fetches {
		r.Last = &at
		if i > 0 {
			gaps = append(gaps, at.Sub(fetches[i-1]))
		}
	}
	if len(gaps) >= gapsToLearn {
		slices.Sort(gaps)
		r.Every, r.Learned = gaps[2*len(gaps)/3].Round(time.Minute), true
	}
	return r
}

// FetchSchedule returns how a connection's site fetches our feed.
func (s *Service) FetchSchedule(ctx context.Context, q master.Querier, c channels.Connection) (FetchSchedule, error) {
	var fetches []time.Time
	var replaced bool
	err := q.QueryRow(ctx, `SELECT fetch_times, `+channels.LinkReplacedSQL+` FROM feeds f WHERE connection_id = $1`, c.ID).Scan(&fetches, &replaced)
	if err != nil {
		return FetchSchedule{}, orMissing(err)
	}
	profile, _ := s.Sites.Get(c.Site)
	r := learnSchedule(fetches, profile.ReadsEvery)
	r.Replaced = replaced
	return r, nil
}

// GivenSince returns since when every feed that a site has been given has listed
// those nights. It is nil if the last did not, or is too old to have been kept.
func GivenSince(ctx context.Context, q master.Querier, id master.ConnectionID, nights night.Set) (*time.Time, error) {
	var at *time.Time
	err := q.QueryRow(ctx, `
		SELECT min(at) FROM fetches WHERE connection_id = $1 AND id > ALL (
			SELECT id FROM fetches WHERE connection_id = $1 AND NOT nights @> $2::datemultirange ORDER BY id DESC LIMIT 1)`, id, nights).Scan(&at)
	return at, err
}
