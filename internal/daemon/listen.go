package daemon

import (
	"context"
	"fmt"
	"net"
	"strconv"
)

// Listener is the port that a daemon serves on.
type Listener struct {
	net.Listener

	// URL is its address in a form that this machine can reach.
	URL string
}

// Listen takes the port. Call it before Open, so that a taken port is reported
// before anything is made.
func Listen(ctx context.Context, address string) (Listener, error) {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", address)
	if err != nil {
		return Listener{}, fmt.Errorf("%w; set NIGHTBOOK_LISTEN to another address", err)
	}
	host, _, _ := net.SplitHostPort(address)
	if host == "" || net.ParseIP(host).IsUnspecified() {
		host = "127.0.0.1"
	}
	return Listener{listener, "http://" + net.JoinHostPort(host, strconv.Itoa(listener.Addr().(*net.TCPAddr).Port))}, nil
}
