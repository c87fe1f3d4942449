package ical

import (
	"cmp"
	"regexp"
	"strings"
)

const (
	maxLinkBytes = 500
	maxCodeRunes = 64
)

// describe sets an event's kind, reservation code and link from its labels.
func (s *Site) describe(e *event, note string) {
	e.Kind = Unknown
	if s.match == nil {
		return
	}
	e.isMarker = matches(s.match.marker, e.Summary)
	e.Code, e.Link = s.match.reservation(note)
	for _, rule := range s.match.labels {
		if (rule.summary == nil || rule.summary.MatchString(e.Summary)) && (rule.uid == nil || rule.uid.MatchString(e.UID)) {
			e.Kind = rule.kind
			if e.Code == "" {
				e.Code = codeIn(rule.summary, e.Summary)
			}
			return
		}
	}
	// The site links to a reservation, so it has a guest, however it words that.
	if cmp.Or(e.Code, e.Link) != "" {
		e.Kind = Booking
	}
}

// reservation finds the site's link to a reservation in an event's description.
// A guest may have written some of that, and the host will click on the link.
func (m *matchers) reservation(note string) (code, link string) {
	const scheme = "https://"
	if m.linkPath == nil {
		return "", ""
	}
	note = clipBytes(note)
	for {
		i := strings.Index(note, scheme)
		if i < 0 {
			return "", ""
		}
		note = note[i:]
		n := linkLength(note)
		link, note = note[:n], note[n:]
		host, path := splitLink(link[len(scheme):])
		owned, certain := m.owns(host)
		if !owned || len(link) > maxLinkBytes {
			continue
		}
		if found := m.linkPath.FindStringSubmatch(path); found != nil {
			if !certain {
				link = ""
			}
			return codeOf(m.linkPath, found), strings.Clone(link)
		}
	}
}

// linkLength stops at what cannot be in a link, or is likelier to be punctuation.
func linkLength(text string) int {
	for i := range len(text) {
		if c := text[i]; c <= ' ' || c > '~' || strings.IndexByte(`\"<>,;`, c) >= 0 {
			return i
		}
	}
	return len(text)
}

// splitLink returns the host and path of a link less its scheme. The host is
// empty unless it is a bare domain, with no user, port or escape in it.
func splitLink(link string) (host, path string) {
	link, _, _ = strings.Cut(link, "#")
	link, _, _ = strings.Cut(link, "?")
	host, _, _ = strings.Cut(link, "/")
	for part := range strings.SplitSeq(host, ".") {
		if nameLength(part) < len(part) {
			return "", ""
		}
	}
	return strings.ToLower(host), link[len(host):]
}

// codeIn returns what the group named "code" matches in text, if there is one.
func codeIn(pattern *regexp.Regexp, text string) string {
	if pattern == nil || pattern.SubexpIndex("code") < 0 {
		return ""
	}
	return codeOf(pattern, pattern.FindStringSubmatch(text))
}

func codeOf(pattern *regexp.Regexp, found []string) string {
	i := pattern.SubexpIndex("code")
	if i < 0 {
		return ""
	}
	return strings.Clone(clip(oneLine(found[i]), maxCodeRunes))
}
