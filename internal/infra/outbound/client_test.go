package outbound_test

import (
	"fmt"
	"net"
	"net/http"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"nightbook/internal/infra/outbound"
)

func TestLoopbackIsRefusedByAddressAndByName(t *testing.T) {
	s := newSite(t, answer)
	for _, base := range []string{s.URL, strings.Replace(s.URL, "127.0.0.1", "localhost", 1)} {
		_, err := outbound.New(outbound.Options{}).Get(base + secretLink)
		wantExplained(t, err, "NIGHTBOOK_ALLOW_NETWORKS")
	}
	wantCount(t, "connections", &s.connections, 0)
}

func TestRedirectCannotPassTheGuard(t *testing.T) {
	listener, err := net.Listen("tcp", "127.0.0.2:0")
	if err != nil { // macOS has only one IPv4 loopback address.
		if listener, err = net.Listen("tcp", "[::1]:0"); err != nil {
			t.Fatal(err)
		}
	}
	inner := unstartedSite(t, answer)
	inner.Listener.Close()
	inner.Listener = listener
	inner.Start()

	_, err = newClient().Get(newSite(t, redirectTo(inner.URL+secretLink, http.StatusFound)).URL)
	wantExplained(t, err, "private network")
	wantCount(t, "connections", &inner.connections, 0)
}

func TestEveryStatusComesBackWholeAndUnretried(t *testing.T) {
	for _, status := range []int{404, 429, 500, 503} {
		s := newSite(t, func(w http.ResponseWriter, r *http.Request) {
			w.Header().Set("Retry-After", "86400")
			w.WriteHeader(status)
			fmt.Fprint(w, r.UserAgent())
		})
		resp, err := newClient().Get(s.URL)
		if err != nil {
			t.Fatal(err)
		}
		body, err := outbound.ReadBody(resp, 100)
		if err != nil || resp.StatusCode != status || string(body) != "nightbook/test" || resp.Header.Get("Retry-After") == "" {
			t.Errorf("%d came back as %v, %q, %v", status, resp, body, err)
		}
		wantCount(t, "requests", &s.requests, 1)
	}
}

func TestBrokenGetIsRetriedOnce(t *testing.T) {
	var recovered atomic.Bool
	flaky := newSite(t, func(w http.ResponseWriter, r *http.Request) {
		if !recovered.Swap(true) {
			hangUp(w, r)
		}
	})
	if _, err := fetch(newClient(), flaky.URL, 100); err != nil {
		t.Error(err)
	}

	broken := newSite(t, hangUp)
	_, err := newClient().Get(broken.URL + secretLink)
	wantExplained(t, err, "broke off")
	wantCount(t, "requests", &broken.requests, 2)
}

func TestWriteIsNeverRepeated(t *testing.T) {
	for _, header := range []http.Header{{}, {"Idempotency-Key": {"1"}}} {
		s := newSite(t, func(w http.ResponseWriter, r *http.Request) {
			if r.Method == http.MethodPost {
				hangUp(w, r)
			}
		})
		client := newClient()
		if _, err := fetch(client, s.URL, 100); err != nil { // net/http resends only on a reused connection.
			t.Fatal(err)
		}
		req, _ := http.NewRequest(http.MethodPost, s.URL, strings.NewReader("{}"))
		req.Header = header
		if _, err := client.Do(req); err == nil {
			t.Error("the write succeeded")
		}
		wantCount(t, "requests", &s.requests, 2)
	}
}

func TestWriteFollowsNoRedirect(t *testing.T) {
	target := newSite(t, answer)
	for _, status := range []int{302, 307} {
		resp, err := newClient().Post(newSite(t, redirectTo(target.URL, status)).URL, "text/plain", strings.NewReader("x"))
		if err != nil || resp.StatusCode != status {
			t.Fatalf("got %v, %v; want the %d", resp, err, status)
		}
		resp.Body.Close()
	}
	wantCount(t, "requests", &target.requests, 0)
}

func TestRedirectToAnotherSiteCarriesNoSecret(t *testing.T) {
	seen := make(chan http.Header, 1)
	target := newSite(t, func(_ http.ResponseWriter, r *http.Request) { seen <- r.Header })
	req, _ := http.NewRequest(http.MethodGet, newSite(t, redirectTo(target.URL, http.StatusFound)).URL+secretLink, nil)
	req.Header = http.Header{"User-Api-Key": {"hush"}, "If-None-Match": {`"7"`}, "Nightbook-Mark": {"1"}}
	resp, err := newClient().Do(req)
	if err != nil {
		t.Fatal(err)
	}
	resp.Body.Close()
	got := <-seen
	if strings.Contains(fmt.Sprint(got), "hush") || got.Get("If-None-Match") == "" || got.Get("Nightbook-Mark") == "" {
		t.Errorf("the other site saw %v", got)
	}
}

func TestRedirectsAreLimited(t *testing.T) {
	loop := newSite(t, redirectTo(secretLink, http.StatusFound))
	_, err := newClient().Get(loop.URL)
	wantExplained(t, err, "too many times")
	wantCount(t, "requests", &loop.requests, 6)

	_, err = newClient().Get(newSite(t, redirectTo("ftp://127.0.0.1"+secretLink, http.StatusFound)).URL)
	wantExplained(t, err, "not a web address")

	_, err = newClient().Get(newSite(t, func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Location", "/hush%zz")
		w.WriteHeader(http.StatusFound)
	}).URL)
	wantExplained(t, err, "no reply that could be read")
}

func TestOneSitesFailureKeepsAnothersConnection(t *testing.T) {
	good, bad, client := newSite(t, answer), newSite(t, hangUp), newClient()
	for range 2 {
		if _, err := fetch(client, good.URL, 100); err != nil {
			t.Fatal(err)
		}
		_, _ = client.Get(bad.URL)
	}
	wantCount(t, "connections", &good.connections, 1)
}

func TestFailuresAreExplained(t *testing.T) {
	t.Run("certificate", func(t *testing.T) {
		s := unstartedSite(t, answer)
		s.StartTLS()
		_, err := newClient().Get(s.URL + secretLink)
		wantExplained(t, err, "certificate is not trusted")
		wantCount(t, "connections", &s.connections, 1)
	})
	t.Run("no TLS", func(t *testing.T) {
		_, err := newClient().Get(strings.Replace(newSite(t, answer).URL, "http:", "https:", 1) + secretLink)
		wantExplained(t, err, "secure connection")
	})
	t.Run("refused", func(t *testing.T) {
		s := newSite(t, answer)
		s.Close()
		_, err := newClient().Get(s.URL + secretLink)
		wantExplained(t, err, "refused the connection")
	})
	t.Run("unknown host", func(t *testing.T) {
		lookup := &net.OpError{Op: "dial", Err: &net.DNSError{Name: "site.invalid", IsNotFound: true}}
		wantExplained(t, &url.Error{Op: "Get", URL: secretLink, Err: lookup}, "name was not found")
	})
	for name, sendsHeader := range map[string]bool{"silent": false, "stalls in the body": true} {
		t.Run(name, func(t *testing.T) {
			s := newSite(t, func(w http.ResponseWriter, r *http.Request) {
				if sendsHeader {
					w.(http.Flusher).Flush()
				}
				<-r.Context().Done()
			})
			client := newClient()
			client.Timeout = 50 * time.Millisecond
			_, err := fetch(client, s.URL+secretLink, 100)
			wantExplained(t, err, "too long")
		})
	}
}

func TestRetryAfter(t *testing.T) {
	now := time.Date(2027, 3, 10, 8, 0, 0, 0, time.UTC)
	for value, want := range map[string]time.Duration{
		"": 0, "0": 0, "-5": 0, "soon": 0, "NaN": 0, "1.2.3": 0,
		" 120 ":                         2 * time.Minute,
		"1.5":                           1500 * time.Millisecond,
		"9223372037":                    24 * time.Hour,
		strings.Repeat("9", 400):        24 * time.Hour,
		"Wed, 10 Mar 2027 08:05:00 GMT": 5 * time.Minute,
		"Wed, 10 Mar 2027 07:00:00 GMT": 0,
		"Fri, 31 Dec 9999 23:59:59 GMT": 24 * time.Hour,
	} {
		if got := outbound.RetryAfter(http.Header{"Retry-After": {value}}, now); got != want {
			t.Errorf("%q gives %v, want %v", value, got, want)
		}
	}
}
