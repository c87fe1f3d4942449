//go:build linux && !race

package faults

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"net/http"
	"sync/atomic"
	"testing"
	"time"

	"nightbook/master/night"
)

// troublemaker connects that many feeds of another account to one site.
func (w *world) troublemaker(feeds int, h http.HandlerFunc) *site {
	house, err := w.daemon(0).AddHouse(w.ctx, zone, 1, feeds)
	w.check(err)
	s := newSite(w.t)
	s.misbehave(h)
	for i := range feeds {
		w.link(house.Rooms[0], fmt.Sprint(s.URL, "/", i))
	}
	return s
}

func hang(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }

func drip(w http.ResponseWriter, r *http.Request) {
	for text := "BEGIN:VCALENDAR\r\n"; r.Context().Err() == nil; text = "X" {
		_, _ = w.Write([]byte(text))
		_ = http.NewResponseController(w).Flush()
		time.Sleep(100 * time.Millisecond)
	}
}

func circle(w http.ResponseWriter, r *http.Request) {
	http.Redirect(w, r, r.URL.Path+"x", http.StatusFound)
}

// It waits out the real 30 seconds that a fetch may take, beside the other tests.
func TestSitesThatHangDripOrRedirectForEver(t *testing.T) {
	w := newWorld(t, 1).open()
	w.await(`SELECT bool_and(succeeded_at IS NOT NULL) FROM connections WHERE poll_at IS NOT NULL`)
	for i, h := range []http.HandlerFunc{hang, drip, circle} {
		w.rooms[i].site.misbehave(h)
	}
	tarpit := w.troublemaker(150, hang) // More than a daemon has workers.

	healthy := w.rooms[3].site
	healthy.sell(night.Span(today.Add(7), 2))
	w.await(`SELECT count(*) = 2 FROM stays WHERE seller_id = $1`, healthy.connection)
	w.want(`SELECT bool_and(failures = 0) FROM connections WHERE property_id <> $1`, w.house.Property) // It did not wait for those to end.
	w.check(w.book(w.rooms[0], night.Span(today.Add(20), 2)))

	for i, cause := range []string{"network.timeout", "network.timeout", "network.too_many_redirects"} {
		r := w.rooms[i]
		w.await(`SELECT failures > 0 AND strpos(last_error, $2) > 0 FROM connections WHERE id = $1`, r.site.connection, cause)
		w.want(`SELECT count(*) = 1 FROM stays WHERE seller_id = $1 AND state = 'confirmed'`, r.site.connection)
		r.site.behave()
	}
	tarpit.behave()
	tarpit.CloseClientConnections()
	w.audit()
}

func TestGzipBombsUnderAMemoryCap(t *testing.T) {
	var member bytes.Buffer
	packer := gzip.NewWriter(&member)
	_, _ = packer.Write(make([]byte, 16<<20))
	_ = packer.Close()
	gigabyte := bytes.Repeat(member.Bytes(), 64)

	w := newWorld(t, 1)
	w.start(0, 256<<20)
	w.open()
	const feeds = 60
	var waiting atomic.Int32
	together := make(chan struct{})
	bomber := w.troublemaker(feeds, func(out http.ResponseWriter, r *http.Request) {
		if waiting.Add(1) == feeds {
			close(together)
		}
		select {
		case <-together:
		case <-r.Context().Done():
		}
		if len(r.URL.Path)%2 == 1 { // The rest are packed without saying so.
			out.Header().Set("Content-Encoding", "gzip")
		}
		_, _ = out.Write(gigabyte)
	})
	w.await(`SELECT count(*) = $1 FROM connections WHERE strpos(last_error, 'poll.too_large') > 0`, feeds)
	t.Logf("the daemon's peak memory was %d MB", w.daemon(0).PeakMemory()/1e6)
	bomber.behave()
	w.check(w.book(w.rooms[0], night.Span(today.Add(20), 2)))
	w.audit()
}
