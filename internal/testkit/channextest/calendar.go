package channextest

import (
	"cmp"
	"slices"
	"strings"

	"nightbook/master/night"
)

// Restrictions is a rate plan's terms for one night.
type Restrictions struct {
	Rate                               int64 // minor units, for the primary occupancy
	MinStayArrival, MinStayThrough     int
	MaxStay                            int
	StopSell                           bool
	ClosedToArrival, ClosedToDeparture bool
}

func (p *ratePlan) on(n night.Night) Restrictions {
	t := p.nights[n]
	t.MinStayArrival, t.MinStayThrough = cmp.Or(t.MinStayArrival, 1), cmp.Or(t.MinStayThrough, 1)
	return t
}

// Availability returns the rooms for sale on a night.
func (s *Server) Availability(roomType string, n night.Night) int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return must(s.roomTypes, roomType).free[n]
}

// SetAvailability changes a count behind the client's back.
func (s *Server) SetAvailability(roomType string, n night.Night, count int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	must(s.roomTypes, roomType).free[n] = count
}

// Restrictions returns a night's stored terms. Minimum stays start at 1.
// Closure by a cut-off is not stored, and shows only through the API.
func (s *Server) Restrictions(ratePlan string, n night.Night) Restrictions {
	s.mu.Lock()
	defer s.mu.Unlock()
	return must(s.ratePlans, ratePlan).on(n)
}

// SetRestrictions changes a night's terms behind the client's back.
func (s *Server) SetRestrictions(ratePlan string, n night.Night, r Restrictions) {
	s.mu.Lock()
	defer s.mu.Unlock()
	must(s.ratePlans, ratePlan).nights[n] = r
}

// readBack serves the nights that a query asks for and the property keeps.
func (s *Server) readBack(c *call, read func(*property, night.Range) object) reply {
	id := c.Query.Get("filter[property_id]")
	first, errFirst := night.Parse(c.Query.Get("filter[date][gte]"))
	last, errLast := night.Parse(c.Query.Get("filter[date][lte]"))
	if id == "" || errFirst != nil || errLast != nil || last < first {
		s.violate(c, "needs a property and two ordered dates")
		return badRequest("property_id and date are required")
	}
	p := s.properties[id]
	if p == nil {
		return notFound()
	}
	return ok(object{"data": read(p, p.kept(c.at).Intersect(night.Range{From: first, To: last.Add(1)}))})
}

func (s *Server) getAvailability(c *call) reply {
	return s.readBack(c, func(p *property, nights night.Range) object {
		data := object{}
		for id, r := range s.roomTypes {
			if r.property != p {
				continue
			}
			counts := object{}
			for n := range nights.All() {
				counts[n.String()] = r.free[n]
			}
			data[id] = counts
		}
		return data
	})
}

var readable = []string{
	"availability", "rate", "min_stay", "min_stay_arrival", "min_stay_through", "max_stay",
	"closed_to_arrival", "closed_to_departure", "stop_sell",
}

func (s *Server) getRestrictions(c *call) reply {
	names := strings.Split(c.Query.Get("filter[restrictions]"), ",")
	for _, name := range names {
		if !slices.Contains(readable, name) {
			s.violate(c, "filter[restrictions] is missing or names the unknown %q", name)
			return badRequest("restrictions is required")
		}
	}
	return s.readBack(c, func(p *property, nights night.Range) object {
		data, today := object{}, p.kept(c.at).From
		for id, plan := range s.ratePlans {
			if plan.roomType.property != p {
				continue
			}
			dates := object{}
			for n := range nights.All() {
				dates[n.String()] = plan.show(n, today, names)
			}
			data[id] = dates
		}
		return data
	})
}

// show returns the named fields of a night as the API reports them.
func (p *ratePlan) show(n, today night.Night, names []string) object {
	home, t, ahead := p.roomType.property, p.on(n), n.Sub(today)
	reasons := []string{}
	if ahead < home.CutOffDays {
		reasons = append(reasons, "cut_off_days")
	}
	if home.MaxDayAdvance > 0 && ahead > home.MaxDayAdvance {
		reasons = append(reasons, "max_day_advance")
	}
	all := object{
		"availability": p.roomType.free[n], "rate": home.major(t.Rate), "stop_sell": t.StopSell || len(reasons) > 0,
		"min_stay": t.MinStayArrival, "min_stay_arrival": t.MinStayArrival, "min_stay_through": t.MinStayThrough,
		"max_stay": t.MaxStay, "closed_to_arrival": t.ClosedToArrival, "closed_to_departure": t.ClosedToDeparture,
	}
	if home.MinStayType == "through" {
		all["min_stay"] = t.MinStayThrough
	}
	shown := object{"unavailable_reasons": reasons}
	for _, name := range names {
		shown[name] = all[name]
	}
	return shown
}
