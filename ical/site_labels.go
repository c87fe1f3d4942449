package ical

import (
	"cmp"
	"strings"
)

const (
	maxLinkBytes = 500
	maxCodeRunes = 64
)

// describe sets an event's kind, reservation code, link and guest from its labels.
func (s *Site) describe(e *event, note string) {
	e.Kind = Unknown
	if s.match == nil {
		return
	}
	e.isMarker = matches(s.match.marker, e.Summary)
	found := groups{}
	e.Link = s.match.reservation(note, found)
	kind, labelled := s.match.label(e, found)
	if kind != Block {
		found.collectLines(s.match.details, note)
		e.Guest = found.guest()
	}
	e.Code = clip(found["code"], maxCodeRunes)
	switch {
	case labelled:
		e.Kind = kind
	case cmp.Or(e.Code, e.Link) != "": // The site names a reservation, so it has a guest, however it words that.
		e.Kind = Booking
	}
}

// label returns the kind of the first label that fits an event, and collects its groups.
func (m *matchers) label(e *event, found groups) (Kind, bool) {
	for _, rule := range m.labels {
		if (rule.uid == nil || rule.uid.MatchString(e.UID)) && (rule.summary == nil || found.collect(rule.summary, e.Summary)) {
			return rule.kind, true
		}
	}
	return Unknown, false
}

// reservation finds the site's link to a reservation in an event's description, and collects its groups.
// A guest may have written some of that, and the host will click on the link.
func (m *matchers) reservation(note string, found groups) (link string) {
	const scheme = "https://"
	if m.linkPath == nil {
		return ""
	}
	note = clipBytes(note)
	for {
		i := strings.Index(note, scheme)
		if i < 0 {
			return ""
		}
		note = note[i:]
		n := linkLength(note)
		link, note = note[:n], note[n:]
		host, path, query := splitLink(link[len(scheme):])
		owned, certain := m.owns(host)
		if !owned || len(link) > maxLinkBytes || !found.collect(m.linkPath, path) && !found.collect(m.linkPath, path+"?"+query) {
			continue
		}
		if !certain {
			return ""
		}
		return strings.Clone(link)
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

// splitLink returns the parts of a link less its scheme. The host is
// empty unless it is a bare domain, with no user, port or escape in it.
func splitLink(link string) (host, path, query string) {
	link, _, _ = strings.Cut(link, "#")
	link, query, _ = strings.Cut(link, "?")
	host, _, _ = strings.Cut(link, "/")
	for part := range strings.SplitSeq(host, ".") {
		if nameLength(part) < len(part) {
			return "", "", ""
		}
	}
	return strings.ToLower(host), link[len(host):], query
}
