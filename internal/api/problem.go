package api

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"strings"

	"github.com/danielgtaylor/huma/v2"
	"github.com/google/uuid"

	"nightbook/internal/infra/postgres"
	"nightbook/master/refusal"
)

const (
	problemType  = "application/problem+json"
	problemSpace = "urn:nightbook:problem:"
)

// problem is an RFC 9457 error. It never repeats a value that was sent, since
// that may be a credential.
type problem struct {
	Type     string       `json:"type" doc:"A stable name for the kind of problem, such as urn:nightbook:problem:nights-taken."`
	Title    string       `json:"title"`
	Status   int          `json:"status"`
	Detail   string       `json:"detail"`
	Errors   []fieldError `json:"errors,omitempty" doc:"The inputs at fault."`
	Nights   []date       `json:"nights,omitempty" doc:"The nights in the way."`
	Stays    []string     `json:"stays,omitempty" doc:"The stays in the way. For taken nights, the sites' entries that may be this same guest."`
	Refund   bool         `json:"refund,omitempty" doc:"Nothing was booked, so any payment must be returned."`
	Allotted bool         `json:"allotted,omitempty" doc:"Only allotments are in the way, which override_allotment would set aside."`

	Preparation bool `json:"preparation,omitempty" doc:"Only preparation nights are in the way, which ignore_restrictions would set aside."`
}

type fieldError struct {
	Field   string `json:"field"`
	Message string `json:"message"`
}

func init() { huma.NewError = fromHuma } // The library has no other way to set the shape of its errors.

func newProblem(status int, kind, detail string) *problem {
	return &problem{Type: problemSpace + kind, Title: http.StatusText(status), Status: status, Detail: detail}
}

func unavailable() *problem {
	return newProblem(http.StatusServiceUnavailable, "unavailable",
		"the database cannot be reached just now; try again, with the same Idempotency-Key if the request had one")
}

func internalError() *problem {
	return newProblem(http.StatusInternalServerError, "internal", "something went wrong on our side; the daemon's log has the cause")
}

func (p *problem) Error() string { return p.Detail }

// GetStatus implements [huma.StatusError].
func (p *problem) GetStatus() int { return p.Status }

// ContentType implements [huma.ContentTypeFilter].
func (*problem) ContentType(string) string { return problemType }

func (p *problem) write(w http.ResponseWriter) {
	w.Header().Set("Content-Type", problemType)
	w.WriteHeader(p.Status)
	_ = json.NewEncoder(w).Encode(p) // The caller may have left.
}

// fromHuma words the errors of decoding and validation.
func fromHuma(status int, message string, causes ...error) huma.StatusError {
	p := newProblem(status, string(refusal.Invalid), message)
	var details []string
	for _, cause := range causes {
		if d, ok := errors.AsType[*huma.ErrorDetail](cause); ok {
			_, field, _ := strings.Cut(d.Location, ".")
			if missing, ok := strings.CutPrefix(d.Message, "expected required property "); ok {
				field = strings.TrimPrefix(field+"."+strings.TrimSuffix(missing, " to be present"), ".")
				d.Message = "is required"
			} else if field == "" {
				field = d.Location
			}
			p.Errors, details = append(p.Errors, fieldError{field, d.Message}), append(details, field+": "+d.Message)
		}
	}
	if len(details) > 0 {
		p.Detail = strings.Join(details, "; ")
	}
	return p
}

// statusOf is the one place where refusals meet HTTP. Any other is a 409.
var statusOf = map[refusal.Code]int{
	refusal.Invalid:      http.StatusUnprocessableEntity,
	refusal.MinimumStay:  http.StatusUnprocessableEntity,
	refusal.Restricted:   http.StatusUnprocessableEntity,
	refusal.OutOfLine:    http.StatusUnprocessableEntity,
	refusal.NotFound:     http.StatusNotFound,
	refusal.Forbidden:    http.StatusForbidden,
	refusal.TooManyHolds: http.StatusTooManyRequests,
	refusal.Unchecked:    http.StatusServiceUnavailable,
	refusal.Paused:       http.StatusServiceUnavailable,
	refusal.Unreachable:  http.StatusBadGateway,
}

func (s *server) problemFor(ctx context.Context, err error) *problem {
	refused, ok := errors.AsType[*refusal.Error](err)
	switch {
	case ok:
	case ctx.Err() != nil:
		return unavailable() // The caller has left, or the daemon is stopping.
	case postgres.Unavailable(err):
		s.log.Warn("the database is unavailable", "error", err)
		return unavailable()
	default:
		s.log.Error("a request failed", "error", err)
		return internalError()
	}
	status, ok := statusOf[refused.Code]
	if !ok {
		status = http.StatusConflict
	}
	p := newProblem(status, string(refused.Code), refused.Error())
	if refused.Field != "" {
		p.Errors = []fieldError{{refused.Field, refused.Message.String()}}
	}
	p.Nights, p.Stays, p.Refund = datesOf(refused.Nights), uuid.UUIDs(refused.Stays).Strings(), refused.Code == refusal.HoldLost
	p.Allotted, p.Preparation = refused.Allotted, refused.Preparation
	if p.Allotted {
		p.Detail += ", because of an allotment; it can be overridden, at the risk of a double sale"
	}
	return p
}

// orProblem answers an unknown path or method with a problem.
func orProblem(mux *http.ServeMux) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		handler, pattern := mux.Handler(r)
		if pattern != "" {
			mux.ServeHTTP(w, r)
			return
		}
		plain := newCapture()
		handler.ServeHTTP(plain, r)
		if allow := plain.header.Get("Allow"); allow != "" {
			w.Header().Set("Allow", allow)
			newProblem(http.StatusMethodNotAllowed, "method", "this path takes only "+allow).write(w)
			return
		}
		newProblem(http.StatusNotFound, string(refusal.NotFound), "there is no such route; /openapi.json lists them").write(w)
	})
}
