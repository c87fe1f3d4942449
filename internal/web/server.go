// Package web is the pages of nightbook, for hosts, support and guests. They are
// rendered on the server and work without script. It translates; package app decides.
package web

import (
	"log/slog"
	"net/http"
	"net/url"

	"github.com/klauspost/compress/gzhttp"

	"nightbook/internal/app"
)

// contentPolicy allows nothing but our own files: no inline script or style.
const contentPolicy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
	"form-action 'self'; base-uri 'none'; frame-ancestors 'none'"

// Options configure the pages.
type Options struct {
	Log       *slog.Logger
	PublicURL string
	Demo      Demo // Nil except in the demo.
}

type server struct {
	Options

	app *app.App
	// secure says that browsers reach us by HTTPS.
	secure bool
}

// New returns the handler for the pages.
func New(a *app.App, opts Options) http.Handler {
	public, _ := url.Parse(opts.PublicURL) // The settings have checked it.
	s := &server{Options: opts, app: a, secure: public.Scheme == "https"}
	r := s.allRoutes()
	sameOrigin := http.NewCrossOriginProtection()
	_ = sameOrigin.AddTrustedOrigin(public.Scheme + "://" + public.Host) // For old browsers, behind a proxy that rewrites Host.
	sameOrigin.SetDenyHandler(r.public().handler(func(v *visit) error { return v.showError(http.StatusForbidden, "error.foreign") }))
	// Jitter hides the compressed length of a page that holds both a secret and a visitor's text.
	compress, _ := gzhttp.NewWrapper(gzhttp.EnableZstd(false), gzhttp.RandomJitter(32, 0, false))
	return compress(withPolicy(sameOrigin.Handler(r.mux)))
}

func (s *server) allRoutes() routes {
	mux := http.NewServeMux()
	mux.HandleFunc("GET "+staticPath+"{version}/{name}", serveStatic)
	r := routes{server: s, mux: mux, formPages: map[string]http.Handler{}}
	s.demoRoutes(r)
	s.frameRoutes(r)
	s.todayRoutes(r)
	s.calendarRoutes(r)
	s.nightRoutes(r)
	s.bookRoutes(r)
	s.groupRoutes(r)
	s.priceRoutes(r)
	s.stayRoutes(r)
	s.propertyRoutes(r)
	s.cancellationRoutes(r)
	s.roomRoutes(r)
	s.tariffRoutes(r)
	s.gridRoutes(r)
	s.connectRoutes(r)
	s.connectionRoutes(r)
	s.partnerRoutes(r)
	s.hubRoutes(r)
	s.subscriptionRoutes(r)
	s.destinationRoutes(r)
	s.rescueRoutes(r)
	s.planRoutes(r)
	s.settlementRoutes(r)
	s.numbersRoutes(r)
	s.healthRoutes(r)
	s.loginRoutes(r)
	s.linkRoutes(r)
	s.meRoutes(r.forStaff())
	s.checkInRoutes(r.forStaff())
	s.cleaningRoutes(r)
	s.peopleRoutes(r)
	s.accountRoutes(r)
	s.tokenRoutes(r)
	s.restoreRoutes(r)
	s.allotmentRoutes(r)
	s.festivalRoutes(r)
	s.taskRoutes(r)
	s.exposureRoutes(r)
	s.importRoutes(r)
	s.leavingRoutes(r)
	s.billRoutes(r)
	s.monthRoutes(r)
	r.registerFormPages()
	return r
}

func withPolicy(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Security-Policy", contentPolicy)
		w.Header().Set("Referrer-Policy", "same-origin")
		w.Header().Set("X-Robots-Tag", "noindex")
		w.Header().Set("Cache-Control", "no-store")
		next.ServeHTTP(w, r)
	})
}
