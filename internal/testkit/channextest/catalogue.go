package channextest

import (
	"cmp"
	"slices"
	"strconv"
	"time"

	"github.com/google/uuid"

	"nightbook/master/night"
)

// Property describes a property and its settings.
type Property struct {
	Title         string
	Currency      string // default INR
	Timezone      string // default Asia/Kolkata
	MinStayType   string // both (default), arrival or through
	StateLength   int    // nights kept, counting today; default 500
	MinPrice      int64  // minor units; 0 for none
	MaxPrice      int64  // minor units; 0 for none
	CutOffDays    int    // this many nights from today read back closed
	MaxDayAdvance int    // nights further ahead read back closed; 0 for none
}

// RatePlan describes a rate plan.
type RatePlan struct {
	Title       string
	SellMode    string // per_room (default) or per_person
	RateMode    string // default manual
	Occupancies []int  // the largest is primary; default 2, or 1 and 2 per person
}

type property struct {
	Property
	id   string
	zone *time.Location
}

type roomType struct {
	id, title string
	property  *property
	count     int
	free      map[night.Night]int
}

type ratePlan struct {
	RatePlan
	id       string
	roomType *roomType
	nights   map[night.Night]Restrictions
}

// kept returns the nights for which the property has a calendar at time t.
func (p *property) kept(t time.Time) night.Range {
	return night.Span(night.At(t, p.zone), p.StateLength)
}

func (p *ratePlan) primary() int { return slices.Max(p.Occupancies) }

func must[T any](known map[string]*T, id string) *T {
	if known[id] == nil {
		panic("channextest: unknown id " + id)
	}
	return known[id]
}

// AddProperty creates a property. It panics on an unknown time zone.
func (s *Server) AddProperty(p Property) (id string) {
	p.Currency = cmp.Or(p.Currency, "INR")
	p.Timezone = cmp.Or(p.Timezone, "Asia/Kolkata")
	p.MinStayType = cmp.Or(p.MinStayType, "both")
	p.StateLength = cmp.Or(p.StateLength, 500)
	zone, err := time.LoadLocation(p.Timezone)
	if err != nil {
		panic(err)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	id = uuid.NewString()
	s.properties[id] = &property{p, id, zone}
	return id
}

// AddRoomType creates a room type of count rooms, none of them yet for sale.
func (s *Server) AddRoomType(property, title string, count int) (id string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	id = uuid.NewString()
	s.roomTypes[id] = &roomType{id, title, must(s.properties, property), count, map[night.Night]int{}}
	return id
}

// AddRatePlan creates a rate plan with no prices.
func (s *Server) AddRatePlan(roomType string, p RatePlan) (id string) {
	p.SellMode = cmp.Or(p.SellMode, "per_room")
	p.RateMode = cmp.Or(p.RateMode, "manual")
	switch {
	case len(p.Occupancies) > 0:
		p.Occupancies = slices.Clone(p.Occupancies)
	case p.SellMode == "per_person":
		p.Occupancies = []int{1, 2}
	default:
		p.Occupancies = []int{2}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	id = uuid.NewString()
	s.ratePlans[id] = &ratePlan{p, id, must(s.roomTypes, roomType), map[night.Night]Restrictions{}}
	return id
}

func (p *property) render() object {
	return resource("property", p.id, object{
		"title": p.Title, "currency": p.Currency, "timezone": p.Timezone,
		"is_active": true, "property_type": "guest_house",
		"settings": object{
			"state_length": p.StateLength, "min_stay_type": p.MinStayType,
			"min_price": p.bound(p.MinPrice), "max_price": p.bound(p.MaxPrice),
			"cut_off_time": "00:00:00", "cut_off_days": p.CutOffDays, "max_day_advance": orNull(p.MaxDayAdvance),

			"allow_availability_autoupdate_on_confirmation": true,
			"allow_availability_autoupdate_on_modification": false,
			"allow_availability_autoupdate_on_cancellation": false,
		},
	})
}

func (r *roomType) render() object {
	return related(resource("room_type", r.id, object{
		"title": r.title, "count_of_rooms": r.count, "room_kind": "room", "capacity": nil,
		"occ_adults": 2, "occ_children": 0, "occ_infants": 0, "default_occupancy": 2,
	}), "property", r.property.id)
}

func (p *ratePlan) render() object {
	home := p.roomType.property
	var options []object
	for _, guests := range p.Occupancies {
		id := p.id
		if guests != p.primary() {
			id = derivedID(p.id, guests)
		}
		options = append(options, object{"id": id, "occupancy": guests, "is_primary": id == p.id, "rate": home.major(0)})
	}
	ones, falses := slices.Repeat([]int{1}, 7), make([]bool, 7)
	res := resource("rate_plan", p.id, object{
		"title": p.Title, "currency": home.Currency, "sell_mode": p.SellMode, "rate_mode": p.RateMode,
		"meal_type": "none", "options": options,
		"min_stay_arrival": ones, "min_stay_through": ones, "max_stay": make([]int, 7),
		"stop_sell": falses, "closed_to_arrival": falses, "closed_to_departure": falses,
	})
	return related(related(res, "property", home.id), "room_type", p.roomType.id)
}

// derivedID returns a stable id for the nth part of a resource.
func derivedID(parent string, n int) string {
	return uuid.NewSHA1(uuid.MustParse(parent), []byte(strconv.Itoa(n))).String()
}

func (s *Server) listProperties(c *call) reply {
	var rows []row
	for id, p := range s.properties {
		rows = append(rows, row{map[string]string{"id": id, "title": p.Title}, p.render})
	}
	return s.list(c, rows, "asc", "title", "id")
}

func (s *Server) listRoomTypes(c *call) reply {
	var rows []row
	for id, r := range s.roomTypes {
		rows = append(rows, row{map[string]string{"id": id, "title": r.title, "property_id": r.property.id}, r.render})
	}
	return s.list(c, rows, "asc", "title", "id", "property_id")
}

func (s *Server) listRatePlans(c *call) reply {
	var rows []row
	for id, p := range s.ratePlans {
		rows = append(rows, row{map[string]string{"id": id, "title": p.Title, "property_id": p.roomType.property.id}, p.render})
	}
	return s.list(c, rows, "asc", "title", "id", "property_id")
}
