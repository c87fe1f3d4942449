package feed

import (
	"context"
	"net/url"
	"regexp"
	"strings"
	"unicode"

	"nightbook/ical"
	"nightbook/internal/infra/secret"
	"nightbook/master"
	"nightbook/master/refusal"
)

const (
	// PathPrefix is where feeds are served, each as PathPrefix + token + ".ics".
	PathPrefix    = "/feeds/"
	maxLinkLength = 2000
	linkField     = "import_url"
)

// Link is the address of a site's feed. It is a credential.
type Link struct {
	text string
	url  *url.URL
}

var webcal = regexp.MustCompile(`(?i)^webcals?://`)

// ParseLink reads a link as hosts paste it: with spaces or quotes around it,
// as webcal://, or with the &amp; of a web page. Nothing is re-encoded.
func ParseLink(pasted string) (Link, error) {
	text := strings.TrimFunc(pasted, func(r rune) bool {
		return unicode.IsSpace(r) || unicode.Is(unicode.Cf, r) || strings.ContainsRune(`"'<>“”`, r)
	})
	text = strings.ReplaceAll(webcal.ReplaceAllString(text, "https://"), "&amp;", "&")
	text, _, _ = strings.Cut(text, "#")
	u, err := url.Parse(text)
	switch {
	case len(text) > maxLinkLength:
		return Link{}, refusal.BadField(linkField, "feed_link.too_long", "Most", maxLinkLength)
	case strings.ContainsFunc(text, unicode.IsSpace):
		return Link{}, refusal.BadField(linkField, "feed_link.has_space")
	case err != nil, u.Scheme != "http" && u.Scheme != "https", u.Hostname() == "":
		return Link{}, refusal.BadField(linkField, "feed_link.not_whole")
	}
	return Link{text, u}, nil
}

// host names the budget that the link spends.
func (l Link) host() string { return strings.ToLower(l.url.Host) }

// Identity is the same for all spellings of one link, and empty for none.
func (l Link) Identity() string {
	if l.url == nil {
		return ""
	}
	return strings.TrimSuffix(strings.TrimSuffix(l.host(), ":443"), ":80") + l.url.RequestURI()
}

// Reveal returns the link itself.
func (l Link) Reveal() string { return l.text }

// Site returns the site that the link belongs to, or else the "other" profile and false.
func (l Link) Site(sites *ical.Sites) (ical.Site, bool) {
	site, _, known := sites.ForURL(l.url)
	return site, known
}

// checkLink refuses the usual wrong pastes. Except is the connection, if any,
// that may already have the link.
func (s *Service) checkLink(ctx context.Context, q master.Querier, link Link, room master.Room, except master.ConnectionID) error {
	if site, isFeed, ok := s.Sites.ForURL(link.url); ok && !isFeed {
		return refusal.BadField(linkField, "feed_link.is_web_page", "Site", site.Name)
	}
	_, file, _ := strings.Cut(link.url.Path, PathPrefix)
	var ours bool
	var usedBy master.RoomID
	err := q.QueryRow(ctx, `
		SELECT EXISTS (SELECT FROM feeds WHERE token_hash = $1),
			(SELECT c.room_id FROM feeds f JOIN connections c ON c.id = f.connection_id
			WHERE f.import_fingerprint = $2 AND c.id IS DISTINCT FROM $3)`,
		secret.HashToken(strings.TrimSuffix(file, ".ics")), s.Vault.Fingerprint([]byte(link.Identity())), except).Scan(&ours, &usedBy)
	switch {
	case err != nil:
		return err
	case ours, strings.HasPrefix(link.text, s.PublicURL+PathPrefix):
		return refusal.BadField(linkField, "feed_link.is_ours")
	case usedBy.IsZero():
		return nil
	}
	other, err := master.GetRoom(ctx, q, usedBy)
	if err != nil {
		return err
	}
	if other.Property == room.Property {
		return refusal.BadField(linkField, "feed_link.used_by_room", "Room", other.Name)
	}
	return errLinkInUse
}

var errLinkInUse = refusal.BadField(linkField, "feed_link.used_elsewhere")
