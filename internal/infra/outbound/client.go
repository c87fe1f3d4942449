// Package outbound is the one HTTP client for talking to other sites. Hosts
// choose the addresses, so it trusts neither where they lead nor what comes back.
package outbound

import (
	"net"
	"net/http"
	"net/netip"
	"slices"
	"time"
)

const (
	requestTimeout = 30 * time.Second // Redirects, retries and the body included.
	connectTimeout = 10 * time.Second
	maxHeaderBytes = 256 << 10
)

// Options configures the client.
type Options struct {
	// Allow lists the private networks that requests may reach.
	Allow []netip.Prefix
	// LoopbackOnly is for the demo: requests reach this machine and nothing else,
	// whatever Allow says, and no other name is even looked up.
	LoopbackOnly bool
	// UserAgent is sent unless a request names its own.
	UserAgent string
}

// New returns a client to share among all callers.
//
// It refuses to connect to an address that is not public, whatever name or
// redirect led there, unless Allow names it. A request has 30 seconds in all.
// A GET follows up to five redirects and is tried once more if its connection
// breaks. Any other method is sent once and follows none. Every status comes
// back as a response.
//
// Its errors quote the URL, which may be a credential: log, store and show only
// what Explain makes of them.
func New(opts Options) *http.Client {
	dialer := &net.Dialer{Timeout: connectTimeout, Control: guard{slices.Clone(opts.Allow)}.control}
	dial := dialer.DialContext
	if opts.LoopbackOnly {
		dial = dialLoopback
	}
	base := &http.Transport{
		Proxy:                  nil, // The guard would see only the proxy's address.
		DialContext:            dial,
		ForceAttemptHTTP2:      true,
		HTTP2:                  &http.HTTP2Config{SendPingTimeout: 15 * time.Second, PingTimeout: 10 * time.Second},
		TLSHandshakeTimeout:    connectTimeout,
		MaxResponseHeaderBytes: maxHeaderBytes,
		// Most feeds come from a few hosts.
		MaxIdleConns:        512,
		MaxIdleConnsPerHost: 64,
		IdleConnTimeout:     90 * time.Second,
	}
	return &http.Client{
		Transport:     &transport{base: base, retrying: withRetry(base), userAgent: opts.UserAgent},
		CheckRedirect: checkRedirect,
		Timeout:       requestTimeout,
	}
}

// transport sends one hop of a request.
type transport struct {
	base      *http.Transport
	retrying  http.RoundTripper
	userAgent string
}

func (t *transport) RoundTrip(req *http.Request) (*http.Response, error) {
	req = req.Clone(req.Context())
	if t.userAgent != "" && req.Header.Get("User-Agent") == "" {
		req.Header.Set("User-Agent", t.userAgent)
	}
	if isGet(req) {
		return t.retrying.RoundTrip(req)
	}
	// net/http resends a write that has such a key if it can rewind the body.
	// A stale write could then land after a newer one.
	if req.Header["Idempotency-Key"] != nil || req.Header["X-Idempotency-Key"] != nil {
		req.GetBody = nil
	}
	return t.base.RoundTrip(req)
}

func (t *transport) CloseIdleConnections() { t.base.CloseIdleConnections() }

func isGet(req *http.Request) bool { return req.Method == http.MethodGet || req.Method == "" }
