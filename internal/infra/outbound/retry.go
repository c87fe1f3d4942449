package outbound

import (
	"context"
	"errors"
	"io"
	"net/http"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/hashicorp/go-retryablehttp"
)

const (
	retryWait     = 100 * time.Millisecond
	maxRetryAfter = 24 * time.Hour
)

// withRetry tries once more when a connection breaks before the reply. Longer
// waits, and what a status means, are for the caller's durable schedule.
func withRetry(base http.RoundTripper) http.RoundTripper {
	client := retryablehttp.NewClient()
	client.HTTPClient = &http.Client{
		// The wrapper hides CloseIdleConnections, which the library calls after
		// each failure: one bad feed would cost every site its connections.
		Transport: struct{ http.RoundTripper }{base},
		// The outer client follows redirects.
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
	client.Logger = nil // It would print URLs.
	client.RetryMax = 1
	client.CheckRetry = func(ctx context.Context, _ *http.Response, err error) (bool, error) {
		return ctx.Err() == nil && brokenConnection(err), nil
	}
	client.Backoff = func(_, _ time.Duration, _ int, _ *http.Response) time.Duration { return retryWait }
	client.ErrorHandler = retryablehttp.PassthroughErrorHandler
	return &retryablehttp.RoundTripper{Client: client}
}

func brokenConnection(err error) bool {
	return errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) ||
		errors.Is(err, syscall.ECONNRESET) || errors.Is(err, syscall.EPIPE)
}

// RetryAfter returns how long a reply asks us to wait, up to 24 hours. It is 0
// if the header is absent, unreadable or in the past.
func RetryAfter(h http.Header, now time.Time) time.Duration {
	value := strings.TrimSpace(h.Get("Retry-After"))
	if at, err := http.ParseTime(value); err == nil {
		return min(max(at.Sub(now), 0), maxRetryAfter)
	}
	if strings.Trim(value, "0123456789.") != "" {
		return 0
	}
	// Malformed text gives 0 and an enormous number infinity, which both suit.
	seconds, _ := strconv.ParseFloat(value, 64)
	return time.Duration(min(seconds, maxRetryAfter.Seconds()) * float64(time.Second))
}
