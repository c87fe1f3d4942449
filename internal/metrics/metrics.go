// Package metrics describes the daemon and its installation to Prometheus.
package metrics

import (
	"context"
	"crypto/subtle"
	"errors"
	"log/slog"
	"net/http"
	"strings"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"nightbook/channels"
	"nightbook/channels/feed"
	"nightbook/internal/account"
	"nightbook/internal/app"
	"nightbook/internal/infra/secret"
	"nightbook/internal/installation"
)

const path = "/metrics"

// Options configure the metrics.
type Options struct {
	Log     *slog.Logger
	Version string
	// Token reads the metrics, as an operator's does. Empty leaves only those.
	Token string
	// Status is read at each scrape.
	Status func(context.Context) (installation.Status, error)
}

// Wrap times the requests that next answers, and adds /metrics.
func Wrap(next http.Handler, a *app.App, opts Options) http.Handler {
	durations := prometheus.NewHistogramVec(prometheus.HistogramOpts{
		Name: "nightbook_http_request_duration_seconds", Help: "How long this daemon took to answer.",
		Buckets: []float64{.002, .005, .01, .02, .05, .1, .25, .5, 1, 2.5, 5, 10},
	}, []string{"area", "method", "code"})
	build := prometheus.NewGauge(prometheus.GaugeOpts{
		Name: "nightbook_build_info", Help: "Always 1.", ConstLabels: prometheus.Labels{"version": opts.Version},
	})
	build.Set(1)
	registry := prometheus.NewRegistry()
	registry.MustRegister(durations, build, statusCollector{opts.Status, opts.Log},
		collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	scrape := guard(promhttp.HandlerFor(registry, promhttp.HandlerOpts{}), a, opts.Token)

	timed := func(area string) http.Handler {
		return promhttp.InstrumentHandlerDuration(durations.MustCurryWith(prometheus.Labels{"area": area}), next)
	}
	// Paths hold ids and secrets, so they are never labels.
	feeds, api, hooks, probes, pages := timed("feed"), timed("api"), timed("hook"), timed("probe"), timed("page")
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		handler := pages
		switch asked := r.URL.Path; {
		case strings.HasPrefix(asked, feed.PathPrefix):
			handler = feeds
		case strings.HasPrefix(asked, "/v1/"):
			handler = api
		case strings.HasPrefix(asked, channels.WebhookPrefix):
			handler = hooks
		case asked == "/healthz", asked == "/readyz":
			handler = probes
		case asked == path:
			handler = scrape
		}
		handler.ServeHTTP(w, r)
	})
}

// guard needs no database for the metrics' own token, so that an outage can be seen.
func guard(next http.Handler, a *app.App, token string) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		scheme, bearer, _ := strings.Cut(r.Header.Get("Authorization"), " ")
		who, err := account.Admin, error(nil)
		if !strings.EqualFold(scheme, "Bearer") {
			err = account.ErrUnknown
		} else if token == "" || subtle.ConstantTimeCompare(secret.HashToken(bearer), secret.HashToken(token)) != 1 {
			who, err = a.Authenticate(r.Context(), bearer)
		}
		const advice = "Send metrics_token, or an operator's token, as in Authorization: Bearer TOKEN."
		switch {
		case errors.Is(err, account.ErrUnknown):
			w.Header().Set("WWW-Authenticate", "Bearer")
			http.Error(w, advice, http.StatusUnauthorized)
		case err != nil:
			http.Error(w, "The token cannot be checked just now.", http.StatusServiceUnavailable)
		case who.Role != account.Operator:
			http.Error(w, advice, http.StatusForbidden)
		default:
			next.ServeHTTP(w, r)
		}
	})
}
