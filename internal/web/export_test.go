package web

import (
	"net/http"
	"net/http/httptest"

	"nightbook/internal/app"
)

// Patterns lists every page and form, as its method and path.
func Patterns(a *app.App) (patterns []string) {
	r := (&server{app: a}).allRoutes()
	for path := range r.formPages {
		for _, method := range []string{http.MethodGet, http.MethodPost} {
			if _, pattern := r.mux.Handler(httptest.NewRequest(method, path, nil)); pattern != "/" {
				patterns = append(patterns, pattern)
			}
		}
	}
	return patterns
}
