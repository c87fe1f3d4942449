package pretend

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"time"

	"nightbook/channels/feed"
	"nightbook/ical"
	"nightbook/internal/infra/outbound"
	"nightbook/master"
	"nightbook/master/night"
	"nightbook/master/refusal"
)

var errNotOurFeed = refusal.BadField("link", "demo.foreign_link")

// Import is a site's "import calendar": it fetches the link once and, if that
// works, goes on fetching it.
func (s *Sites) Import(ctx context.Context, number int, link string) error {
	all := s.Listings()
	if number < 1 || number > len(all) || all[number-1].Site.Pushed() {
		return refusal.Missing("listing")
	}
	l := all[number-1]
	l.ImportURL, l.etag = strings.TrimSpace(link), ""
	if !strings.HasPrefix(l.ImportURL, s.nightbook+feed.PathPrefix) {
		return errNotOurFeed
	}
	now, err := s.now(ctx)
	if err != nil {
		return err
	}
	if s.download(ctx, &l, now) != nil {
		return errNotOurFeed
	}
	return s.update(number, func(kept *Listing) {
		kept.ImportURL = l.ImportURL
		kept.recordFetch(l, now)
	})
}

// Fetch has every listing fetch the feed that it imports. One that fails keeps
// what it had, as on a real site.
func (s *Sites) Fetch(ctx context.Context) error {
	now, err := s.now(ctx)
	for _, l := range s.Listings() {
		if err != nil || l.ImportURL == "" {
			continue
		}
		failed := s.download(ctx, &l, now) != nil
		err = s.update(l.Number, func(kept *Listing) {
			switch {
			case kept.ImportURL != l.ImportURL: // It was replaced meanwhile.
			case failed:
				kept.ImportFails = true
			default:
				kept.recordFetch(l, now)
			}
		})
	}
	return err
}

func (l *Listing) recordFetch(fetched Listing, now time.Time) {
	l.Told, l.etag, l.Heard, l.ImportFails = fetched.Told, fetched.etag, now, false
}

// download brings a copy of a listing up to date. The lock must not be held:
// nightbook may read the listing's export before it answers.
func (s *Sites) download(ctx context.Context, l *Listing, now time.Time) error {
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, l.ImportURL, http.NoBody)
	if err != nil {
		return err
	}
	if l.etag != "" {
		req.Header.Set("If-None-Match", l.etag)
	}
	resp, err := s.client.Do(req)
	if err != nil {
		return refusal.NewMessage(outbound.Explain(err))
	}
	defer resp.Body.Close()
	if resp.StatusCode == http.StatusNotModified {
		return nil
	}
	if resp.StatusCode != http.StatusOK {
		return fmt.Errorf("the feed answered %s", resp.Status)
	}
	body, err := outbound.ReadBody(resp, ical.MaxBytes)
	if err != nil {
		return err
	}
	read, err := ical.Read(body, ical.Options{Zone: l.Room.Zone, Window: night.Span(night.At(now, l.Room.Zone), master.HorizonDays)})
	if err != nil {
		return err
	}
	l.Told, l.etag = night.Set{}, resp.Header.Get("ETag")
	for _, e := range read.Entries {
		l.Told = l.Told.Union(night.SetOf(e.Nights))
	}
	return nil
}
