package outbound

import (
	"errors"
	"maps"
	"net/http"
	"slices"
	"strings"
)

const maxRedirects = 5

var (
	errTooManyRedirects = errors.New("too many redirects")
	errRedirectScheme   = errors.New("redirect to neither http nor https")
)

// portableHeaders may follow a redirect to another origin, as may those with
// "nightbook" in their name. Any other could be a partner's key.
var portableHeaders = []string{
	"Accept", "Accept-Encoding", "Accept-Language", "Cache-Control",
	"If-Modified-Since", "If-None-Match", "User-Agent",
}

func checkRedirect(next *http.Request, via []*http.Request) error {
	first := via[0]
	switch {
	case !isGet(first):
		// Followed, a write would turn into a GET and look delivered.
		return http.ErrUseLastResponse
	case len(via) > maxRedirects:
		return errTooManyRedirects
	case next.URL.Scheme != "http" && next.URL.Scheme != "https":
		return errRedirectScheme
	}
	next.Header.Del("Referer") // It would pass on the secret link.
	if next.URL.Scheme != first.URL.Scheme || next.URL.Host != first.URL.Host {
		maps.DeleteFunc(next.Header, func(name string, _ []string) bool {
			return !slices.Contains(portableHeaders, name) && !strings.Contains(name, "Nightbook")
		})
	}
	return nil
}
