// Package channextest is a strict, in-memory fake of the Channex API. It
// shares no code with the adapter, reproduces the service's quirks, and records
// what a client does against the rules. Where the real behaviour is unknown it
// takes the less forgiving reading.
//
// Methods that set or read state panic when given an id that the fake never issued.
package channextest

import (
	"fmt"
	"io"
	"mime"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"
	"time"
)

// Key is the user-api-key that a new Server accepts.
const Key = "fake/key"

const (
	prefix  = "/api/v1"
	maxBody = 10_000_000
)

// Server serves /api/v1. It is safe for concurrent use.
type Server struct {
	now func() time.Time

	mu            sync.Mutex
	key           string
	properties    map[string]*property
	roomTypes     map[string]*roomType
	ratePlans     map[string]*ratePlan
	rejected      map[string]bool
	revisions     []*revision
	lastInserted  time.Time
	refuseFilters bool
	webhooks      []Webhook
	faults        []Fault
	traffic       map[string][]time.Time // by limit scope, oldest first
	throttled     map[string]time.Time   // by property, the last 429 on its ARI
	inFlight      map[*call]bool
	movedRanges   int
	requests      []Request
	violations    []string
}

// Request is one request as received, with the status chosen for it.
type Request struct {
	Route  string // such as "POST /booking_revisions/{id}/ack"
	Query  url.Values
	Body   []byte
	Status int
}

// call is a request being served.
type call struct {
	Request
	id         string // the path's {id}
	at         time.Time
	properties []string // those addressed, on the ARI routes only
	overlaps   []*call
}

// New returns an empty server that takes all time from now.
func New(now func() time.Time) *Server {
	return &Server{
		now:        now,
		key:        Key,
		properties: map[string]*property{},
		roomTypes:  map[string]*roomType{},
		ratePlans:  map[string]*ratePlan{},
		rejected:   map[string]bool{},
		traffic:    map[string][]time.Time{},
		throttled:  map[string]time.Time{},
		inFlight:   map[*call]bool{},
	}
}

// SetKey replaces the accepted key.
func (s *Server) SetKey(key string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.key = key
}

// Requests returns every request so far, in the order served.
func (s *Server) Requests() []Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.requests)
}

// Violations describes everything forbidden or ill-advised that clients did.
func (s *Server) Violations() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.violations)
}

func (s *Server) violate(c *call, format string, args ...any) {
	s.violations = append(s.violations, c.Route+": "+fmt.Sprintf(format, args...))
}

var routes = map[string]func(*Server, *call) reply{
	"GET /properties":                  (*Server).listProperties,
	"GET /room_types":                  (*Server).listRoomTypes,
	"GET /rate_plans":                  (*Server).listRatePlans,
	"GET /availability":                (*Server).getAvailability,
	"POST /availability":               (*Server).postAvailability,
	"GET /restrictions":                (*Server).getRestrictions,
	"POST /restrictions":               (*Server).postRestrictions,
	"GET /booking_revisions":           (*Server).listRevisions,
	"GET /booking_revisions/feed":      (*Server).feed,
	"GET /booking_revisions/{id}":      (*Server).getRevision,
	"POST /booking_revisions/{id}/ack": (*Server).acknowledge,
	"GET /bookings":                    (*Server).listBookings,
	"POST /webhooks":                   (*Server).addWebhook,
	"DELETE /webhooks/{id}":            (*Server).deleteWebhook,
}

// match names the route of a request and extracts its id.
func match(r *http.Request) (route, id string) {
	path := strings.TrimPrefix(r.URL.Path, prefix)
	route = r.Method + " " + path
	if parts := strings.Split(path, "/"); routes[route] == nil && len(parts) > 2 {
		id, parts[2] = parts[2], "{id}"
		if pattern := r.Method + " " + strings.Join(parts, "/"); routes[pattern] != nil {
			return pattern, id
		}
	}
	return route, ""
}

// ServeHTTP answers one API request.
func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	c := &call{Request: Request{Query: r.URL.Query()}}
	c.Route, c.id = match(r)
	s.arrive(c)
	body, err := io.ReadAll(io.LimitReader(r.Body, maxBody))
	c.Body, c.at = body, s.now()
	if err == nil {
		c.properties = addressed(c)
	}
	out := s.serve(c, r, err == nil)
	if out.lost {
		panic(http.ErrAbortHandler)
	}
	out.write(w)
}

// serve decides and records the reply. The request stops being in flight
// before the client can see that reply.
func (s *Server) serve(c *call, r *http.Request, whole bool) reply {
	s.mu.Lock()
	defer s.mu.Unlock()
	out := badRequest("the body was cut short")
	if whole {
		out = s.dispatch(c, r)
	}
	if out.status == http.StatusTooManyRequests {
		for _, id := range c.properties {
			s.throttled[id] = c.at
		}
	}
	c.Status = out.status
	s.requests = append(s.requests, c.Request)
	s.depart(c)
	return out
}

func (s *Server) dispatch(c *call, r *http.Request) reply {
	if r.Header.Get("user-api-key") != s.key {
		return failure(http.StatusUnauthorized, "unauthorized", "Unauthorized", nil)
	}
	handle := routes[c.Route]
	if handle == nil || !strings.HasPrefix(r.URL.Path, prefix+"/") {
		s.violate(c, "no such route")
		return notFound()
	}
	if len(c.Body) >= maxBody {
		s.violate(c, "body of 10 MB or more")
		return badRequest("the body is too large")
	}
	kind := r.Header.Get("Content-Type")
	if media, _, _ := mime.ParseMediaType(kind); len(c.Body) > 0 && media != "application/json" {
		s.violate(c, "wrong Content-Type %q", kind)
		return badRequest("the body must be JSON")
	}
	if wait := s.admit(c); wait > 0 {
		return tooMany(wait)
	}
	fault := s.takeFault(c.Route)
	var out reply
	if fault.Status != 0 {
		out = faultReply(fault.Status)
	} else {
		out = handle(s, c)
	}
	out.lost = fault.LoseReply
	return out
}
