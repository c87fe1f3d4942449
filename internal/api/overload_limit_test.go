package api

import (
	"context"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"
)

func TestAFullDaemonTurnsRequestsAwayAtOnce(t *testing.T) {
	var handler http.Handler
	ask := func(path string) *httptest.ResponseRecorder {
		w := httptest.NewRecorder()
		handler.ServeHTTP(w, httptest.NewRequest(http.MethodGet, path, http.NoBody))
		return w
	}
	inFlight := 0
	handler = (&server{log: slog.New(slog.DiscardHandler)}).logRequests(limitInFlight(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		if r.URL.Path != "/slow" {
			return
		}
		if inFlight++; inFlight < maxRequests {
			ask("/slow")
		} else if w := ask("/"); w.Code != http.StatusServiceUnavailable || w.Header().Get("Retry-After") == "" {
			t.Errorf("one request too many got %d %v", w.Code, w.Header())
		} else if ask("/healthz").Code != http.StatusOK || ask("/feeds/a.ics").Code != http.StatusOK {
			t.Error("busy pages stop liveness or the feeds")
		}
	})))
	if ask("/slow"); inFlight != maxRequests || ask("/").Code != http.StatusOK {
		t.Errorf("%d requests were let in, or none is now", inFlight)
	}
}

func TestASlowRequestIsEndedOnlyOnceTheDatabaseStalls(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var frozen atomic.Bool
		ready := func(ctx context.Context) error {
			if frozen.Load() {
				<-ctx.Done()
			}
			return ctx.Err()
		}
		endStalled(ready, http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
			if time.Sleep(time.Minute); r.Context().Err() != nil {
				t.Error("it was ended while the database answered")
			}
			frozen.Store(true)
			if time.Sleep(2*stallTime + time.Second); r.Context().Err() == nil {
				t.Error("it is still waiting")
			}
		})).ServeHTTP(httptest.NewRecorder(), httptest.NewRequest(http.MethodGet, "/", http.NoBody))
	})
}
