package api

import (
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/danielgtaylor/huma/v2"

	"nightbook/internal/app"
)

// refuseIgnoredQuery refuses whatever in a query the route would pass over, since a list
// would then come back unfiltered. Huma's own option sees only unknown names, and allows no exception.
func (s *server) refuseIgnoredQuery(ctx huma.Context, next func(huma.Context)) {
	op, query := ctx.Operation(), ctx.URL().RawQuery
	if query == "" || strings.HasPrefix(op.Path, app.GuestPath) { // Chat apps add to the links that pass through them.
		next(ctx)
		return
	}
	if faults := s.queryFaults(op, query); len(faults) > 0 {
		_ = huma.WriteErr(s.api, ctx, http.StatusUnprocessableEntity, "", faults...) // The caller may have left.
		return
	}
	next(ctx)
}

func (s *server) queryFaults(op *huma.Operation, query string) (faults []error) {
	values, err := url.ParseQuery(query)
	if err != nil {
		return []error{&huma.ErrorDetail{Location: "query", Message: "cannot be read; join parameters with &, and percent-encode any % or ; in them"}}
	}
	known := queryNames(op)
	for _, name := range slices.Sorted(maps.Keys(values)) {
		var message string
		switch {
		case slices.Contains(known, name) && len(values[name]) > 1:
			message = "is given more than once; where several values are allowed, join them with commas"
		case slices.Contains(known, name):
			continue
		case (name == "limit" || name == "cursor") && s.answersList(op): // One that comes whole is its own last page.
			continue
		case len(known) == 0:
			message = "unexpected query parameter; this route takes none"
		default:
			message = "unexpected query parameter; this route takes " + strings.Join(known, ", ")
		}
		faults = append(faults, &huma.ErrorDetail{Location: "query." + name, Message: message})
	}
	return faults
}

func queryNames(op *huma.Operation) (names []string) {
	for _, p := range op.Parameters {
		if p.In == "query" {
			names = append(names, p.Name)
		}
	}
	return names
}

func (s *server) answersList(op *huma.Operation) bool {
	response := op.Responses["200"]
	if op.Method != http.MethodGet || response == nil || response.Content["application/json"] == nil {
		return false
	}
	schema := s.api.OpenAPI().Components.Schemas.SchemaFromRef(response.Content["application/json"].Schema.Ref)
	return schema != nil && schema.Properties["items"] != nil
}
