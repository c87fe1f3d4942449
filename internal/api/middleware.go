package api

import (
	"bytes"
	"context"
	"errors"
	"io"
	"log/slog"
	"net/http"
	"runtime/debug"
	"strings"
	"sync"
	"time"

	"golang.org/x/time/rate"

	"nightbook/channels/feed"
	"nightbook/internal/account"
	"nightbook/internal/app"
)

const maxBody = 1 << 20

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

// observe logs each request, without the tokens in links, and survives a panic.
func (s *server) observe(next http.Handler) http.Handler {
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
			for _, secret := range []string{feed.PathPrefix, app.GuestPath, account.SetupPath, account.JoinPath, account.ResetPath} {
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

type callerKey struct{}

func caller(ctx context.Context) account.Token {
	who, _ := ctx.Value(callerKey{}).(account.Token) // Without a role, it may do nothing.
	return who
}

func (s *server) authenticate(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		refuse := func(detail string) {
			w.Header().Set("WWW-Authenticate", "Bearer")
			newProblem(http.StatusUnauthorized, "unauthenticated", detail).write(w)
		}
		scheme, bearer, _ := strings.Cut(r.Header.Get("Authorization"), " ")
		if !strings.EqualFold(scheme, "Bearer") {
			refuse("send a token, as in Authorization: Bearer TOKEN")
			return
		}
		switch who, err := s.app.Authenticate(r.Context(), strings.TrimSpace(bearer)); {
		case errors.Is(err, account.ErrUnknown):
			refuse(err.Error())
		case err != nil:
			s.problemFor(r.Context(), err).write(w)
		case !s.limits.allow(who.ID):
			newProblem(http.StatusTooManyRequests, "rate", "this token is sending too many requests").write(w)
		default:
			ctx, done, ok := s.app.BeginRequest(r.Context(), who)
			if !ok {
				newProblem(http.StatusTooManyRequests, "rate", "too many requests from this caller are waiting for an answer").write(w)
				return
			}
			defer done()
			next.ServeHTTP(w, r.WithContext(context.WithValue(ctx, callerKey{}, who)))
		}
	})
}

// limiter bounds each token's requests on this daemon.
type limiter struct {
	rate    float64
	buckets sync.Map // account.TokenID to *rate.Limiter.
}

func newLimiter(perSecond float64) *limiter { return &limiter{rate: perSecond} }

func (l *limiter) allow(id account.TokenID) bool {
	if l.rate == 0 {
		return true
	}
	bucket, ok := l.buckets.Load(id)
	if !ok {
		bucket, _ = l.buckets.LoadOrStore(id, rate.NewLimiter(rate.Limit(l.rate), max(1, int(2*l.rate))))
	}
	return bucket.(*rate.Limiter).Allow()
}

// wholeBody is a request's body, already in memory.
type wholeBody struct {
	io.ReadCloser

	bytes []byte
}

// readBody reads the body before any work begins, so that a slow sender holds
// no transaction open. The body is JSON, whatever curl calls it.
func readBody(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Cache-Control", "no-store")
		var body []byte
		var err error
		if r.ContentLength <= maxBody {
			body, err = io.ReadAll(io.LimitReader(r.Body, maxBody+1))
		}
		switch {
		case r.ContentLength > maxBody, len(body) > maxBody:
			newProblem(http.StatusRequestEntityTooLarge, "too-large", "the request's body is over the limit of 1 MB").write(w)
		case err != nil:
			newProblem(http.StatusBadRequest, "invalid", "the request's body was cut off").write(w)
		default:
			r.Header.Set("Content-Type", "application/json")
			r.Body = wholeBody{io.NopCloser(bytes.NewReader(body)), body}
			next.ServeHTTP(w, r)
		}
	})
}
