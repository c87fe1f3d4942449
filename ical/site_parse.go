package ical

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/pelletier/go-toml/v2"
)

// siteTable is one [sites.<id>] table.
type siteTable struct {
	Name         string   `toml:"name"`
	AlsoCalled   []string `toml:"also_called"`
	ReadsEvery   string   `toml:"reads_every"`
	Refresh      string   `toml:"refresh_button"`
	HorizonDays  int      `toml:"horizon_days"`
	GuestHorizon int      `toml:"guest_horizon_days"`
	ClosedTail   bool     `toml:"closed_tail"`
	Personal     bool     `toml:"personal"`
	Hosts        []string `toml:"hosts"`
	FeedURL      string   `toml:"feed_url"`
	PageURL      string   `toml:"page_url"`
	ProdID       string   `toml:"prodid"`
	CalendarName string   `toml:"calendar_name"`
	UID          string   `toml:"uid"`
	Summary      string   `toml:"summary"`
	OwnCode      string   `toml:"own_code"`
	Details      []string `toml:"details"`
	Marker       string   `toml:"marker"`
	LinkPath     string   `toml:"link_path"`
	Labels       []struct {
		Summary string `toml:"summary"`
		UID     string `toml:"uid"`
		Kind    string `toml:"kind"`
	} `toml:"labels"`
}

// ParseSites reads profiles from TOML documents. A later document adds sites,
// and wholly replaces those with the same id. An error names the site and key.
func ParseSites(documents ...[]byte) (*Sites, error) {
	var sites []Site
	for _, document := range documents {
		var file struct {
			Sites map[string]siteTable `toml:"sites"`
		}
		decoder := toml.NewDecoder(bytes.NewReader(bytes.TrimPrefix(document, []byte(bom))))
		if err := decoder.DisallowUnknownFields().Decode(&file); err != nil {
			return nil, explainTOML(err)
		}
		for _, id := range slices.Sorted(maps.Keys(file.Sites)) {
			site, err := file.Sites[id].compile(id)
			if err != nil {
				return nil, fmt.Errorf("site %q: %w", id, err)
			}
			sites = append(slices.DeleteFunc(sites, func(s Site) bool { return s.ID == id }), site)
		}
	}
	return &Sites{sites}, nil
}

func explainTOML(err error) error {
	if strict, ok := errors.AsType[*toml.StrictMissingError](err); ok {
		line, _ := strict.Errors[0].Position()
		return fmt.Errorf("site profiles, line %d: unknown key %s", line, strings.Join(strict.Errors[0].Key(), "."))
	}
	if decode, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, _ := decode.Position()
		if key := decode.Key(); len(key) > 0 {
			return fmt.Errorf("site profiles, line %d: %s: %w", line, strings.Join(key, "."), err)
		}
		return fmt.Errorf("site profiles, line %d: %w", line, err)
	}
	return fmt.Errorf("site profiles: %w", err)
}

var (
	siteID     = regexp.MustCompile(`^[a-z0-9][a-z0-9_-]{0,39}$`)
	domainName = regexp.MustCompile(`^([a-z0-9-]+\.)+([a-z0-9-]+|\*)$`)
)

func (t siteTable) compile(id string) (Site, error) {
	var errs []error
	check := func(ok bool, format string, args ...any) {
		if !ok {
			errs = append(errs, fmt.Errorf(format, args...))
		}
	}
	pattern := func(key, frame, text string) *regexp.Regexp {
		if text == "" {
			return nil
		}
		// Compiled alone first, so that the error shows only what was written.
		if _, err := regexp.Compile(text); err != nil {
			check(false, "%s: %w", key, err)
			return nil
		}
		compiled, err := regexp.Compile(fmt.Sprintf(frame, text))
		if err != nil {
			check(false, "%s: %w", key, err)
			return nil
		}
		for _, name := range compiled.SubexpNames() {
			check(name == "" || slices.Contains(groupNames, name), "%s: the group %q is not one of %s", key, name, strings.Join(groupNames, ", "))
		}
		return compiled
	}
	// A label must match whole, so that a word in a guest's name is not one.
	const anywhere, whole = `(?i:%s)`, `^(?i:%s)$`

	site := Site{
		ID: id, Name: t.Name, HorizonDays: cmp.Or(t.HorizonDays, defaultHorizonDays), ClosedTail: t.ClosedTail, Personal: t.Personal,
		RefreshButton: t.Refresh, GuestHorizonDays: t.GuestHorizon, AlsoCalled: t.AlsoCalled,
	}
	check(siteID.MatchString(id), "the id must be up to 40 lower-case letters, digits, - and _")
	check(t.Name != "", "name is missing")
	check(t.HorizonDays >= 0, "horizon_days must be positive")
	check(t.GuestHorizon >= 0, "guest_horizon_days must be positive")
	if t.ReadsEvery != "" {
		var err error
		site.ReadsEvery, err = time.ParseDuration(t.ReadsEvery)
		check(err == nil && site.ReadsEvery > 0, `reads_every: %q is not a length of time such as "30m" or "3h"`, t.ReadsEvery)
	}
	for _, host := range t.Hosts {
		check(domainName.MatchString(host), `hosts: %q is not a lower-case domain such as "example.com" or "example.*"`, host)
	}
	site.match = &matchers{
		hosts:    t.Hosts,
		feedURL:  pattern("feed_url", anywhere, t.FeedURL),
		pageURL:  pattern("page_url", anywhere, t.PageURL),
		product:  pattern("prodid", anywhere, t.ProdID),
		calendar: pattern("calendar_name", anywhere, t.CalendarName),
		uid:      pattern("uid", anywhere, t.UID),
		summary:  pattern("summary", anywhere, t.Summary),
		ownCode:  pattern("own_code", whole, t.OwnCode),
		marker:   pattern("marker", whole, t.Marker),
		linkPath: pattern("link_path", whole, t.LinkPath),
	}
	for i, line := range t.Details {
		key := fmt.Sprintf("details[%d]", i+1)
		check(line != "", "%s is empty", key)
		site.match.details = append(site.match.details, pattern(key, whole, line))
	}
	for i, l := range t.Labels {
		key, kind := fmt.Sprintf("labels[%d]", i+1), Kind(l.Kind)
		check(kind == Booking || kind == Block || kind == Unknown, "%s.kind: %q is not booking, block or unknown", key, l.Kind)
		check(l.Summary != "" || l.UID != "", "%s needs a summary or a uid", key)
		site.match.labels = append(site.match.labels,
			labelRule{pattern(key+".summary", whole, l.Summary), pattern(key+".uid", anywhere, l.UID), kind})
	}
	return site, errors.Join(errs...)
}
