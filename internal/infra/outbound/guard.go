package outbound

import (
	"errors"
	"net/netip"
	"slices"
	"syscall"
)

var errPrivateAddress = errors.New("the address is not public")

var (
	globalIPv6 = netip.MustParsePrefix("2000::/3") // The rest is local, multicast or reserved.
	nat64      = netip.MustParsePrefix("64:ff9b::/96")
	sixToFour  = netip.MustParsePrefix("2002::/16")

	notPublic = []netip.Prefix{
		netip.MustParsePrefix("0.0.0.0/8"),        // This network.
		netip.MustParsePrefix("10.0.0.0/8"),       // Private.
		netip.MustParsePrefix("100.64.0.0/10"),    // Carrier-grade NAT.
		netip.MustParsePrefix("127.0.0.0/8"),      // Loopback.
		netip.MustParsePrefix("168.63.129.16/32"), // Azure's host agent.
		netip.MustParsePrefix("169.254.0.0/16"),   // Link-local, with clouds' metadata.
		netip.MustParsePrefix("172.16.0.0/12"),    // Private.
		netip.MustParsePrefix("192.0.0.0/24"),     // Protocol assignments.
		netip.MustParsePrefix("192.0.2.0/24"),     // Documentation.
		netip.MustParsePrefix("192.88.99.0/24"),   // 6to4 relays.
		netip.MustParsePrefix("192.168.0.0/16"),   // Private.
		netip.MustParsePrefix("198.18.0.0/15"),    // Benchmarking.
		netip.MustParsePrefix("198.51.100.0/24"),  // Documentation.
		netip.MustParsePrefix("203.0.113.0/24"),   // Documentation.
		netip.MustParsePrefix("224.0.0.0/4"),      // Multicast.
		netip.MustParsePrefix("240.0.0.0/4"),      // Reserved, and broadcast.
		netip.MustParsePrefix("2001::/23"),        // Protocol assignments, with Teredo.
		netip.MustParsePrefix("2001:db8::/32"),    // Documentation.
		netip.MustParsePrefix("3fff::/20"),        // Documentation.
	}
)

// guard keeps a host's link from reaching into the operator's network.
type guard struct{ allow []netip.Prefix }

// control runs just before each connect, so it judges the very address that is
// used: a name cannot resolve one way for the check and another for the request.
func (g guard) control(_, address string, _ syscall.RawConn) error {
	if target, err := netip.ParseAddrPort(address); err != nil || !g.permits(target.Addr()) {
		return errPrivateAddress
	}
	return nil
}

func (g guard) permits(addr netip.Addr) bool {
	addr = addr.WithZone("") // No prefix contains an address with a zone.
	target := carriedIPv4(addr)
	if within(g.allow, addr) || within(g.allow, target) {
		return true
	}
	return (target.Is4() || globalIPv6.Contains(target)) && !within(notPublic, target)
}

// carriedIPv4 returns the IPv4 address that addr leads to, or else addr.
func carriedIPv4(addr netip.Addr) netip.Addr {
	bytes := addr.As16()
	switch {
	case nat64.Contains(addr):
		return netip.AddrFrom4([4]byte(bytes[12:]))
	case sixToFour.Contains(addr):
		return netip.AddrFrom4([4]byte(bytes[2:6]))
	}
	return addr.Unmap()
}

func within(networks []netip.Prefix, addr netip.Addr) bool {
	return slices.ContainsFunc(networks, func(network netip.Prefix) bool { return network.Contains(addr) })
}
