package api

import (
	"log/slog"
	"net/http"
	"net/http/httptest"
	"testing"
)

func TestAFullDaemonTurnsRequestsAwayAtOnce(t *testing.T) {
	var handler http.Handler
	ask := func(path string) *httptest.ResponseRecorder {
		w := httptest.NewRecorder()
		handler.ServeHTTP(w, httptest.NewRequest(http.MethodGet, path, http.NoBody))
		return w
	}
	inHand := 0
	handler = (&server{log: slog.New(slog.DiscardHandler)}).observe(shed(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		if r.URL.Path != "/slow" {
			return
		}
		if inHand++; inHand < maxRequests {
			ask("/slow")
		} else if w := ask("/"); w.Code != http.StatusServiceUnavailable || w.Header().Get("Retry-After") == "" {
			t.Errorf("one request too many got %d %v", w.Code, w.Header())
		} else if ask("/healthz").Code != http.StatusOK || ask("/feeds/a.ics").Code != http.StatusOK {
			t.Error("busy pages stop liveness or the feeds")
		}
	})))
	if ask("/slow"); inHand != maxRequests || ask("/").Code != http.StatusOK {
		t.Errorf("%d requests were let in, or none is now", inHand)
	}
}
