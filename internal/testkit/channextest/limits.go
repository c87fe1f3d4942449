package channextest

import (
	"encoding/json"
	"slices"
	"sort"
	"time"
)

const day = 24 * time.Hour

// limit allows most requests in any window of the given length.
type limit struct {
	most   int
	window time.Duration
}

// Each list ends with its longest window.
var (
	keyLimits      = []limit{{600, time.Minute}, {18_000, time.Hour}, {216_000, day}}
	endpointLimits = []limit{{300, time.Minute}, {3_600, time.Hour}}
	propertyLimits = []limit{{10, time.Minute}}
)

func (c *call) writesARI() bool {
	return c.Route == "POST /availability" || c.Route == "POST /restrictions"
}

// addressed returns the properties whose ARI a call reads or writes.
func addressed(c *call) []string {
	if c.Route == "GET /availability" || c.Route == "GET /restrictions" {
		return c.Query["filter[property_id]"]
	}
	var body struct {
		Values []struct {
			Property string `json:"property_id"`
		}
	}
	if !c.writesARI() || json.Unmarshal(c.Body, &body) != nil {
		return nil
	}
	var ids []string
	for _, v := range body.Values {
		if !slices.Contains(ids, v.Property) {
			ids = append(ids, v.Property)
		}
	}
	return ids
}

// admit counts a call against the limits, or returns how long it must wait.
func (s *Server) admit(c *call) (wait time.Duration) {
	scopes := map[string][]limit{"the key": keyLimits, c.Route: endpointLimits}
	for _, id := range c.properties {
		if at, found := s.throttled[id]; found && c.at.Sub(at) < time.Minute {
			s.violate(c, "only %v after a 429 for property %s", c.at.Sub(at), id)
		}
		if c.writesARI() {
			scopes[c.Route+" of property "+id] = propertyLimits
		}
	}
	for scope, limits := range scopes {
		for _, l := range limits {
			if recent := after(s.traffic[scope], c.at.Add(-l.window)); len(recent) >= l.most {
				s.violate(c, "over the limit of %d in %v for %s", l.most, l.window, scope)
				wait = max(wait, recent[0].Add(l.window).Sub(c.at))
			}
		}
	}
	if wait > 0 {
		return wait
	}
	for scope, limits := range scopes {
		oldest := c.at.Add(-limits[len(limits)-1].window)
		s.traffic[scope] = append(after(s.traffic[scope], oldest), c.at)
	}
	return 0
}

func after(times []time.Time, cut time.Time) []time.Time {
	return times[sort.Search(len(times), func(i int) bool { return times[i].After(cut) }):]
}

// arrive pairs an ARI write with the others in flight on its endpoint. Their
// properties are not known until the bodies have been read.
func (s *Server) arrive(c *call) {
	if !c.writesARI() {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	for other := range s.inFlight {
		if other.Route == c.Route {
			c.overlaps = append(c.overlaps, other)
			other.overlaps = append(other.overlaps, c)
		}
	}
	s.inFlight[c] = true
}

// depart judges each overlapping pair once, when its second call ends.
func (s *Server) depart(c *call) {
	delete(s.inFlight, c)
	for _, other := range c.overlaps {
		if s.inFlight[other] {
			continue
		}
		for _, id := range c.properties {
			if slices.Contains(other.properties, id) {
				s.violate(c, "two requests in flight for property %s", id)
			}
		}
	}
	c.overlaps = nil
}
