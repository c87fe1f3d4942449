package ical

import (
	"net/url"
	"regexp"
	"slices"
	"strings"
	"time"
)

const (
	otherSite          = "other"
	defaultHorizonDays = 360
)

// Site is the profile of one booking site or calendar program.
type Site struct {
	ID, Name string
	// AlsoCalled is what else hosts write for it in their sheets.
	AlsoCalled []string
	// ReadsEvery is how often the site fetches our feed, or 0 if that is unknown.
	ReadsEvery time.Duration
	// RefreshButton is the name of the button that makes it fetch now, if that is known.
	RefreshButton string
	// HorizonDays is how far ahead its export is known to reach at least; 360
	// when that is unknown.
	HorizonDays int
	// GuestHorizonDays is the distance from which its export leaves guests out, or 0
	// if it is not known to leave any out.
	GuestHorizonDays int
	// ClosedTail says that it exports the dates not yet opened as one range,
	// whose start is fixed and whose end grows daily.
	ClosedTail bool
	// Personal says that it is somebody's own calendar, where no guest can book.
	Personal bool

	match *matchers // Nil in the profile that stands in for a missing "other".
}

// matchers are a profile's patterns. Any may be nil, and then matches nothing.
type matchers struct {
	hosts                  []string
	feedURL, pageURL       *regexp.Regexp
	product, calendar, uid *regexp.Regexp
	summary, ownCode       *regexp.Regexp
	marker, linkPath       *regexp.Regexp
	details                []*regexp.Regexp
	labels                 []labelRule
}

type labelRule struct {
	summary, uid *regexp.Regexp // Here nil matches anything.
	kind         Kind
}

func matches(pattern *regexp.Regexp, text string) bool {
	return pattern != nil && pattern.MatchString(text)
}

// Sites is a set of profiles. It is safe for concurrent use, and nil is empty.
type Sites struct {
	sites []Site
}

func (s *Sites) list() []Site {
	if s == nil {
		return nil
	}
	return s.sites
}

// All returns the profiles in order of id.
func (s *Sites) All() []Site {
	return slices.SortedFunc(slices.Values(s.list()), func(a, b Site) int { return strings.Compare(a.ID, b.ID) })
}

// Get returns the profile with that id, or else the "other" profile and false.
func (s *Sites) Get(id string) (Site, bool) {
	other := Site{ID: otherSite, Name: "Another calendar", HorizonDays: defaultHorizonDays}
	for _, site := range s.list() {
		switch site.ID {
		case id:
			return site, true
		case otherSite:
			other = site
		}
	}
	return other, false
}

// ForURL returns the site that a link's host belongs to, or else the "other"
// profile with ok false. isFeed is false only for what is positively one of the
// site's ordinary pages, such as a listing or the extranet.
func (s *Sites) ForURL(u *url.URL) (site Site, isFeed bool, ok bool) {
	host := strings.TrimSuffix(strings.ToLower(u.Hostname()), ".")
	for _, site := range slices.Backward(s.list()) {
		if owned, _ := site.match.owns(host); owned {
			address := host + "/" + strings.TrimPrefix(u.Path, "/")
			return site, matches(site.match.feedURL, address) || !matches(site.match.pageURL, address), true
		}
	}
	site, _ = s.Get(otherSite)
	return site, true, false
}

var countryDomain = regexp.MustCompile(`^(com|(com?\.)?[a-z]{2})$`)

// owns reports whether host is on one of the site's domains. It is certain only
// of a domain listed in full: a stranger may hold the name in some country.
func (m *matchers) owns(host string) (owned, certain bool) {
	host = "." + host
	for _, domain := range m.hosts {
		if name, anyCountry := strings.CutSuffix(domain, "*"); anyCountry {
			i := strings.LastIndex(host, "."+name)
			owned = owned || i >= 0 && countryDomain.MatchString(host[i+1+len(name):])
		} else if rest, ok := strings.CutSuffix(host, domain); ok && strings.HasSuffix(rest, ".") {
			return true, true
		}
	}
	return owned, false
}

// recognise returns the profile of the site that wrote a calendar, or nil. An
// operator's own profiles come last, so they are tried first.
func (s *Sites) recognise(cal *calendar) *Site {
	sites := s.list()
	for i, site := range slices.Backward(sites) {
		byProduct := slices.ContainsFunc(cal.products, func(p string) bool { return matches(site.match.product, p) })
		if byProduct || matches(site.match.calendar, cal.name) {
			return &sites[i]
		}
	}
	uids := cal.values(uid)
	summaries := slices.DeleteFunc(cal.values(summary), func(text string) bool { return text == "" }) // A stored body lacks those of the past.
	for i, site := range slices.Backward(sites) {
		if mostMatch(site.match.uid, uids) || mostMatch(site.match.summary, summaries) {
			return &sites[i]
		}
	}
	return nil
}

// values returns one property of every event.
func (c *calendar) values(name string) []string {
	values := make([]string, len(c.events))
	for i := range c.events {
		values[i] = clip(c.events[i].value(name), maxTextRunes)
	}
	return values
}

// mostMatch reports whether over half of the values match. A few prove nothing: they may have been imported from elsewhere.
func mostMatch(pattern *regexp.Regexp, values []string) bool {
	matching := 0
	for _, value := range values {
		if matches(pattern, value) {
			matching++
		}
	}
	return 2*matching > len(values)
}

// Issuer returns the id of the site that alone gives reservation codes of that form, or "".
func (s *Sites) Issuer(code string) string {
	for _, site := range slices.Backward(s.list()) {
		if matches(site.match.ownCode, code) {
			return site.ID
		}
	}
	return ""
}
