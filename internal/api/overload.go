package api

import (
	"context"
	"net/http"
	"strings"
	"sync/atomic"
	"time"

	"golang.org/x/sync/singleflight"

	"nightbook/channels/feed"
)

const (
	maxRequests = 2048
	// stallTime is how long a request waits before the database is asked for a sign of life, and how long it has to give one.
	stallTime = 5 * time.Second
)

// limitInFlight answers 503 at once while the daemon has all the requests in flight that it
// can bear, as when the database has stalled. The feeds, the API and the pages are
// counted apart, so that a flood of one leaves the others. Liveness is always answered.
func limitInFlight(next http.Handler) http.Handler {
	var feeds, calls, pages atomic.Int32
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		inFlight := &pages
		if strings.HasPrefix(r.URL.Path, feed.PathPrefix) {
			inFlight = &feeds
		} else if strings.HasPrefix(r.URL.Path, "/v1/") {
			inFlight = &calls
		}
		defer inFlight.Add(-1)
		if inFlight.Add(1) > maxRequests && r.URL.Path != "/healthz" {
			newProblem(http.StatusServiceUnavailable, "unavailable", "the daemon is overloaded, and has not begun this request; try again").write(w)
			return
		}
		next.ServeHTTP(w, r)
	})
}

// endStalled ends requests that are waiting while the database answers nobody, as when
// it has frozen or its network drops packets. They answer 503, as when it is down. One
// that is slow for another reason, such as a site, is left alone.
func endStalled(ready func(context.Context) error, next http.Handler) http.Handler {
	var probes singleflight.Group
	probe := func() (any, error) {
		ctx, cancel := context.WithTimeout(context.Background(), stallTime)
		defer cancel()
		_ = ready(ctx) // Any answer will do: if it is an error, the requests get their own.
		return nil, ctx.Err()
	}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		ctx, cancel := context.WithCancel(r.Context())
		defer cancel()
		watch := time.AfterFunc(stallTime, func() {
			for ctx.Err() == nil {
				if _, err, _ := probes.Do("", probe); err != nil {
					cancel()
				}
				select {
				case <-ctx.Done():
				case <-time.After(stallTime):
				}
			}
		})
		defer watch.Stop()
		next.ServeHTTP(w, r.WithContext(ctx))
	})
}
