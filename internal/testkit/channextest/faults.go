package channextest

import (
	"net/http"
	"slices"
	"time"
)

// Fault spoils one request.
type Fault struct {
	Route     string // as in Request; "" matches any
	Status    int    // answer with this instead of acting
	LoseReply bool   // abort the connection instead of answering
}

// Fail queues a fault for the next matching request that is otherwise admitted.
func (s *Server) Fail(f Fault) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.faults = append(s.faults, f)
}

// ClearFaults drops the faults still queued.
func (s *Server) ClearFaults() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.faults = nil
}

// Reject makes ARI entries for a room type or rate plan draw a warning
// inside a 200 and have no effect.
func (s *Server) Reject(id string, on bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.rejected[id] = on
}

// RefuseRevisionFilters makes GET /booking_revisions answer 400 to filter[inserted_at].
func (s *Server) RefuseRevisionFilters(on bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.refuseFilters = on
}

// takeFault returns the zero Fault if none is queued for the route.
func (s *Server) takeFault(route string) Fault {
	i := slices.IndexFunc(s.faults, func(f Fault) bool { return f.Route == "" || f.Route == route })
	if i < 0 {
		return Fault{}
	}
	f := s.faults[i]
	s.faults = slices.Delete(s.faults, i, i+1)
	return f
}

func faultReply(status int) reply {
	switch status {
	case http.StatusBadRequest:
		return badRequest("injected fault")
	case http.StatusUnauthorized:
		return failure(status, "unauthorized", "Unauthorized", nil)
	case http.StatusForbidden:
		return failure(status, "forbidden", "Forbidden", nil)
	case http.StatusNotFound:
		return notFound()
	case http.StatusUnprocessableEntity:
		return failure(status, "unprocessable_entity", "Unprocessable Entity", "injected fault")
	case http.StatusTooManyRequests:
		return tooMany(time.Minute)
	}
	return reply{status: status}
}
