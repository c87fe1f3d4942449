package account

import (
	"net/http"
	"net/netip"
	"slices"
	"strings"
)

// Visitor is what can be told of somebody who has not yet proved who they are.
type Visitor struct {
	// Network is their IPv4 address or their IPv6 /64, since one customer has all of that.
	Network     netip.Prefix
	Device      string // Such as "Chrome, Android".
	DeviceToken string // What their device kept from its last sign-in, if anything.
}

// VisitorOf reads a request. X-Forwarded-For is believed only as far back as
// it was written by the proxies.
func VisitorOf(r *http.Request, proxies []netip.Prefix) Visitor {
	addr := parseHop(r.RemoteAddr)
	for _, hop := range slices.Backward(strings.Split(strings.Join(r.Header.Values("X-Forwarded-For"), ","), ",")) {
		earlier := parseHop(hop)
		if !earlier.IsValid() || !slices.ContainsFunc(proxies, func(p netip.Prefix) bool { return p.Contains(addr) }) {
			break
		}
		addr = earlier
	}
	network, _ := addr.Prefix(min(addr.BitLen(), 64))
	return Visitor{Network: network, Device: deviceOf(r.UserAgent())}
}

// parseHop reads an address with or without a port.
func parseHop(text string) netip.Addr {
	text = strings.TrimSpace(text)
	addr, _ := netip.ParseAddr(text)
	if withPort, err := netip.ParseAddrPort(text); err == nil {
		addr = withPort.Addr()
	}
	return addr.Unmap().WithZone("")
}

// Browsers claim to be their forebears too, so the first match counts.
var (
	browsers = [][2]string{
		{"Edg", "Edge"}, {"OPR/", "Opera"}, {"SamsungBrowser/", "Samsung Internet"}, {"Firefox/", "Firefox"}, {"FxiOS/", "Firefox"},
		{"Chrome/", "Chrome"}, {"CriOS/", "Chrome"}, {"Safari/", "Safari"},
	}
	systems = [][2]string{
		{"Android", "Android"}, {"iPhone", "iPhone"}, {"iPad", "iPad"}, {"Windows", "Windows"}, {"Macintosh", "Mac"},
		{"CrOS", "Chromebook"}, {"Linux", "Linux"},
	}
)

func deviceOf(userAgent string) string {
	var names []string
	for _, known := range [][][2]string{browsers, systems} {
		if i := slices.IndexFunc(known, func(k [2]string) bool { return strings.Contains(userAgent, k[0]) }); i >= 0 {
			names = append(names, known[i][1])
		}
	}
	return strings.Join(names, ", ")
}
