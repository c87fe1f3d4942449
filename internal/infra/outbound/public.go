package outbound

import (
	"net/netip"
	"net/url"
	"slices"
	"strings"
)

// localDomains are never delegated on the internet, by standard or by long habit.
var localDomains = []string{"localhost", "local", "localdomain", "internal", "intranet", "lan", "home", "corp", "private", "arpa", "test", "invalid", "example"}

// LooksPublic reports whether a URL could be reached from the internet, going by
// its text alone.
func LooksPublic(address string) bool {
	u, err := url.Parse(address)
	if err != nil {
		return false
	}
	host := strings.TrimSuffix(strings.ToLower(u.Hostname()), ".")
	if addr, err := netip.ParseAddr(host); err == nil {
		return guard{}.permits(addr)
	}
	dot := strings.LastIndex(host, ".")
	return dot > 0 && !slices.Contains(localDomains, host[dot+1:])
}
