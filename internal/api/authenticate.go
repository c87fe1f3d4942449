package api

import (
	"context"
	"errors"
	"net/http"
	"strings"
	"sync"

	"golang.org/x/time/rate"

	"nightbook/internal/account"
)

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
