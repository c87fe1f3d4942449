// The system's roots are replaced, so that the tests can make a certificate that is trusted.
//go:debug x509usefallbackroots=1

package notify_test

import (
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"testing"
	"time"

	"nightbook/internal/testkit/apitest"
	"nightbook/internal/testkit/pgtest"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

type body = apitest.Body

// after lets time pass, and runs the jobs.
func after(d *apitest.Daemon, wait time.Duration) {
	d.Wait(wait)
	d.RunJobs()
}

// gathered runs the jobs until an outage that is there now has been announced.
func gathered(d *apitest.Daemon) {
	after(d, 30*time.Second)
	after(d, time.Minute)
}

// clash double-books a new room, and returns the direct booking.
func clash(host apitest.Client, roomName string) string {
	room := host.Room(host.Property(), body{"name": roomName})
	booking := host.Book(room, 0, 2)
	host.Connect(room, "airbnb", apitest.Reserved(1, 3, "HMAAAA1111"))
	return booking
}

type request struct {
	header http.Header
	body   []byte
}

// receiver is a webhook or an ntfy server on loopback.
type receiver struct {
	t      *testing.T
	url    string
	mu     sync.Mutex
	status int
	got    []request
}

func newReceiver(t *testing.T) *receiver {
	r := &receiver{t: t, status: http.StatusOK}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
		data, _ := io.ReadAll(req.Body)
		r.mu.Lock()
		defer r.mu.Unlock()
		r.got = append(r.got, request{req.Header, data})
		w.WriteHeader(r.status)
	}))
	t.Cleanup(server.Close)
	r.url = server.URL + "/s3cret-topic"
	return r
}

// listen adds a webhook for the client's account.
func listen(t *testing.T, c apitest.Client) *receiver {
	r := newReceiver(t)
	c.Create("/v1/destinations", body{"kind": "webhook", "url": r.url})
	return r
}

func (r *receiver) answer(status int) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.status = status
}

// take returns the requests made since it was last called.
func (r *receiver) take() []request {
	r.mu.Lock()
	defer r.mu.Unlock()
	got := r.got
	r.got = nil
	return got
}

// want checks the subjects of the webhooks that have come since the last look.
func (r *receiver) want(subjects ...string) {
	r.t.Helper()
	var got []string
	for _, req := range r.take() {
		var m struct{ Data struct{ Subject string } }
		if err := json.Unmarshal(req.body, &m); err != nil {
			r.t.Fatal(err)
		}
		got = append(got, m.Data.Subject)
	}
	if !slices.Equal(got, subjects) {
		r.t.Fatalf("got %q, want %q", got, subjects)
	}
}
