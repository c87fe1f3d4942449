package outbound_test

import (
	"log/slog"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"strings"
	"sync/atomic"
	"testing"

	"nightbook/configs/messages"
	"nightbook/internal/infra/outbound"
)

const secretLink = "/hushpath.ics?s=hushquery"

// site is a server on loopback that counts what reaches it.
type site struct {
	*httptest.Server
	requests, connections atomic.Int32
}

func unstartedSite(t *testing.T, handle http.HandlerFunc) *site {
	s := &site{}
	s.Server = httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.requests.Add(1)
		handle(w, r)
	}))
	s.Config.ErrorLog = slog.NewLogLogger(slog.DiscardHandler, slog.LevelError)
	s.Config.ConnState = func(_ net.Conn, state http.ConnState) {
		if state == http.StateNew {
			s.connections.Add(1)
		}
	}
	t.Cleanup(s.Close)
	return s
}

func newSite(t *testing.T, handle http.HandlerFunc) *site {
	s := unstartedSite(t, handle)
	s.Start()
	return s
}

func answer(http.ResponseWriter, *http.Request) {}

func hangUp(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }

func redirectTo(target string, status int) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) { http.Redirect(w, r, target, status) }
}

func newClient() *http.Client {
	return outbound.New(outbound.Options{
		Allow:     []netip.Prefix{netip.MustParsePrefix("127.0.0.1/32")},
		UserAgent: "nightbook/test",
	})
}

func fetch(client *http.Client, url string, limit int64) ([]byte, error) {
	resp, err := client.Get(url)
	if err != nil {
		return nil, err
	}
	return outbound.ReadBody(resp, limit)
}

func wantExplained(t *testing.T, err error, want string) {
	t.Helper()
	if got, _ := messages.Text("en", outbound.Explain(err), nil); !strings.Contains(got, want) || strings.Contains(got, "hush") {
		t.Errorf("%v is explained as %q, want %q", err, got, want)
	}
}

func wantCount(t *testing.T, what string, got *atomic.Int32, want int32) {
	t.Helper()
	if got.Load() != want {
		t.Errorf("%d %s, want %d", got.Load(), what, want)
	}
}
