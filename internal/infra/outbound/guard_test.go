package outbound

import (
	"net/netip"
	"strings"
	"testing"
)

// The guard is called as a function here: nothing is dialled.
func TestGuard(t *testing.T) {
	tests := []struct {
		name, allow, addresses string
		permitted              bool
	}{
		{"public", "", "93.184.216.34 172.32.0.1 100.128.0.1 2606:2800::1", true},
		{"public inside IPv6", "", "::ffff:93.184.216.34 64:ff9b::5db8:d822 2002:5db8:d822::1", true},
		{"loopback", "", "127.0.0.1 127.255.0.9 ::1", false},
		{"unspecified", "", "0.0.0.0 0.1.2.3 ::", false},
		{"private", "", "10.0.0.1 172.16.0.1 172.31.255.255 192.168.1.1 100.64.0.1 fd00::1 fec0::1", false},
		{"link-local", "", "169.254.1.1 fe80::1 fe80::1%eth0", false},
		{"multicast", "", "224.0.0.1 239.1.1.1 ff02::1 255.255.255.255", false},
		{"reserved", "", "240.0.0.1 192.0.0.8 192.0.2.1 198.18.0.1 2001:db8::1 2001:db8::1%eth0 2001::1 100::1", false},
		{"private inside IPv6", "", "::ffff:10.0.0.1 ::10.0.0.1 64:ff9b::7f00:1 64:ff9b:1::1 2002:c0a8:101::1", false},
		{"allowed", "10.1.0.0/16", "10.1.2.3 ::ffff:10.1.2.3 64:ff9b::a01:203 93.184.216.34", true},
		{"allowed with a zone", "fe80::/10", "fe80::1%eth0", true},
		{"beside the allowed", "10.1.0.0/16", "10.2.0.1 127.0.0.1 ::1", false},
	}
	for _, test := range tests {
		var g guard
		if test.allow != "" {
			g.allow = []netip.Prefix{netip.MustParsePrefix(test.allow)}
		}
		for address := range strings.FieldsSeq(test.addresses) {
			err := g.control("tcp", netip.AddrPortFrom(netip.MustParseAddr(address), 443).String(), nil)
			if (err == nil) != test.permitted {
				t.Errorf("%s: %s gave %v", test.name, address, err)
			}
		}
	}
	if (guard{}).control("tcp", "unresolved:443", nil) == nil {
		t.Error("an address that cannot be read was permitted")
	}
}

func TestNoProxyIsUsed(t *testing.T) {
	if New(Options{}).Transport.(*transport).base.Proxy != nil {
		t.Error("a proxy would hide the real address from the guard")
	}
}
