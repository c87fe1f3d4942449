// Package api is the JSON face of nightbook, with its OpenAPI document. It
// translates; package app decides.
package api

import (
	"context"
	"log/slog"
	"net/http"
	"reflect"
	"strings"
	"time"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"

	"nightbook/channels"
	"nightbook/channels/feed"
	"nightbook/internal/app"
)

// Options configure the handler.
type Options struct {
	Log     *slog.Logger
	Rate    float64 // Requests a second from one token; 0 is no limit.
	Version string
	// Pages answers the paths that are not the API's.
	Pages http.Handler
}

type server struct {
	app    *app.App
	log    *slog.Logger
	api    huma.API
	limits *limiter
}

const description = `One master calendar for rooms that are listed on several sites.

Dates are YYYY-MM-DD in the property's time zone, and ranges leave out their last date. Money is an integer in
the currency's minor unit. Lists are paged: pass "next" back as "cursor". Errors are application/problem+json.
An unknown field or query parameter is refused. Every POST accepts an Idempotency-Key header.`

// New returns the handler for everything that the daemon serves.
func New(a *app.App, opts Options) http.Handler {
	config := huma.DefaultConfig("nightbook", opts.Version)
	config.Info.Description = description
	config.DocsPath, config.SchemasPath, config.CreateHooks = "", "", nil // The docs page would load scripts from elsewhere.
	config.Components.Schemas = huma.NewMapRegistry("#/components/schemas/", schemaName)
	config.Components.SecuritySchemes = map[string]*huma.SecurityScheme{"token": {Type: "http", Scheme: "bearer"}}
	config.Security = []map[string][]string{{"token": {}}}

	routes := http.NewServeMux()
	s := &server{app: a, log: opts.Log, api: humago.New(routes, config), limits: newLimiter(opts.Rate)}
	s.api.UseMiddleware(s.refuseStaff, s.refuseIgnoredQuery)
	s.accountRoutes()
	s.peopleRoutes()
	s.propertyRoutes()
	s.roomRoutes()
	s.nightRoutes()
	s.claimRoutes()
	s.quoteRoutes()
	s.allotmentRoutes()
	s.festivalRoutes()
	s.stayRoutes()
	s.groupRoutes()
	s.paymentRoutes()
	s.earlyEndRoutes()
	s.connectionRoutes()
	s.feedRoutes()
	s.taskRoutes()
	s.frontDeskRoutes()
	s.cleanerLinkRoutes()
	s.exposureRoutes()
	s.pushRoutes()
	s.partnerRoutes()
	s.subscriptionRoutes()
	s.hubRoutes()
	s.rescueRoutes()
	s.deskRoutes()
	s.teamRoutes()
	s.offerRoutes()
	s.planRoutes()
	s.ledgerRoutes()
	s.settlementRoutes()
	s.numbersRoutes()
	s.healthRoutes()
	s.alertRoutes()
	s.destinationRoutes()
	s.searchRoutes()
	s.billRoutes()
	s.reportRoutes()
	s.restoreRoutes()
	s.describeWebhooks()

	mux := http.NewServeMux()
	mux.Handle("/v1/", s.authenticate(readBody(s.idempotent(orProblem(routes)))))
	mux.Handle(app.GuestPath, pageOrJSON(opts.Pages, readBody(orProblem(routes))))
	mux.Handle("GET /openapi.json", routes)
	mux.Handle("GET "+feed.PathPrefix, a.FeedHandler())
	mux.Handle("POST "+channels.WebhookPrefix, a.WebhookHandler())
	mux.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) { writeText(w, "ok\n") })
	mux.HandleFunc("GET /readyz", s.ready)
	mux.Handle("/", opts.Pages)
	return endStalled(a.Ready, s.logRequests(limitInFlight(mux)))
}

func (s *server) ready(w http.ResponseWriter, r *http.Request) {
	ctx, cancel := context.WithTimeout(r.Context(), 2*time.Second)
	defer cancel()
	if err := s.app.Ready(ctx); err != nil {
		unavailable().write(w)
		return
	}
	writeText(w, "ok\n")
}

func writeText(w http.ResponseWriter, text string) {
	w.Header().Set("Content-Type", "text/plain; charset=utf-8")
	_, _ = w.Write([]byte(text))
}

// schemaName gives schemas capitalised names such as Room and ListRoom.
func schemaName(t reflect.Type, hint string) string {
	name := strings.ReplaceAll(huma.DefaultSchemaNamer(t, hint), "JSON", "")
	first := min(1, len(name))
	return strings.ToUpper(name[:first]) + name[first:]
}
