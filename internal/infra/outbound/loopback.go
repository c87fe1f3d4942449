package outbound

import (
	"context"
	"errors"
	"net"
	"net/netip"
	"strings"
	"syscall"
)

var errNotLoopback = errors.New("the address is not on this machine")

// IsLoopback reports whether a host, with no port, is "localhost" or a loopback
// address. It looks nothing up.
func IsLoopback(host string) bool {
	addr, err := netip.ParseAddr(host)
	return err == nil && addr.IsLoopback() || strings.EqualFold(host, "localhost")
}

func checkLoopback(address string) error {
	if host, _, err := net.SplitHostPort(address); err != nil || !IsLoopback(host) {
		return errNotLoopback
	}
	return nil
}

// dialLoopback checks the name, and then the address that it resolves to.
func dialLoopback(ctx context.Context, network, address string) (net.Conn, error) {
	if err := checkLoopback(address); err != nil {
		return nil, err
	}
	dialer := net.Dialer{Timeout: connectTimeout, Control: func(_, resolved string, _ syscall.RawConn) error { return checkLoopback(resolved) }}
	return dialer.DialContext(ctx, network, address)
}
