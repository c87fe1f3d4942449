package feed

import (
	"context"
	"fmt"
	"time"
)

// StoreFetchIntervals stores how often each site's profile says that it fetches our feed.
// The calendar, which knows no profiles, judges a new case's cause by them.
func (s *Service) StoreFetchIntervals(ctx context.Context) error {
	var sites []string
	var intervals []time.Duration
	for _, site := range s.Sites.All() {
		sites, intervals = append(sites, site.ID), append(intervals, site.ReadsEvery)
	}
	_, err := s.Pool.Exec(ctx, `
		INSERT INTO fetch_intervals AS i SELECT * FROM unnest($1::text[], $2::interval[]) ORDER BY 1
		ON CONFLICT (site) DO UPDATE SET every = excluded.every WHERE i.every <> excluded.every`, sites, intervals)
	if err != nil {
		return fmt.Errorf("store how often the sites fetch: %w", err)
	}
	return nil
}
