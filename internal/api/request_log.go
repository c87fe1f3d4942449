package api

import (
	"log/slog"
	"net/http"
	"runtime/debug"
	"strings"
	"time"

	"nightbook/channels/feed"
	"nightbook/internal/account"
	"nightbook/internal/app"
)

// statusWriter notes the status, and tells callers when to try again.
type statusWriter struct {
	http.ResponseWriter

	status int
}

func (w *statusWriter) WriteHeader(status int) {
	if (status == http.StatusServiceUnavailable || status == http.StatusTooManyRequests) && w.Header().Get("Retry-After") == "" {
		w.Header().Set("Retry-After", "1")
	}
	w.status = status
	w.ResponseWriter.WriteHeader(status)
}

func (w *statusWriter) Unwrap() http.ResponseWriter { return w.ResponseWriter }

// logRequests logs each request, without the tokens in links, and survives a panic.
func (s *server) logRequests(next http.Handler) http.Handler {
	return http.HandlerFunc(func(plain http.ResponseWriter, r *http.Request) {
		w, began := &statusWriter{ResponseWriter: plain, status: http.StatusOK}, time.Now()
		w.Header().Set("X-Content-Type-Options", "nosniff")
		defer func() {
			if cause := recover(); cause == http.ErrAbortHandler { //nolint:errorlint // The very value that was passed to panic.
				panic(cause)
			} else if cause != nil {
				s.log.Error("a request panicked", "cause", cause, "stack", string(debug.Stack()))
				internalError().write(w)
			}
			path, level := r.URL.Path, slog.LevelDebug
			for _, secret := range []string{feed.PathPrefix, app.GuestPath, account.SetupPath, account.JoinPath, account.ResetPath, account.CleanerPath} {
				if strings.Contains(path, secret) {
					path = secret
				}
			}
			if _, pattern, _ := strings.Cut(r.Pattern, " "); strings.Contains(pattern, "{token}") {
				path = pattern
			}
			if r.Method != http.MethodGet && r.Method != http.MethodHead {
				level = slog.LevelInfo
			}
			s.log.Log(r.Context(), level, "request", "method", r.Method, "path", path, "status", w.status, "took", time.Since(began))
		}()
		next.ServeHTTP(w, r)
	})
}
