package channextest

import (
	"encoding/json"
	"slices"
	"strconv"

	"nightbook/master/night"
)

func (s *Server) postAvailability(c *call) reply { return s.update(c, s.readAvailability) }

func (s *Server) postRestrictions(c *call) reply { return s.update(c, s.readRestrictions) }

func (s *Server) readAvailability(e *entry, p *property) func(night.Night) {
	r := s.roomTypes[e.text("room_type_id")]
	if r == nil || r.property != p || s.rejected[r.id] {
		e.refuse("room_type_id", "is not found")
		return nil
	}
	var count int
	for _, name := range e.values("room_type_id") {
		if name != "availability" {
			e.forbid(name, "is not a known field")
		} else if count = e.atLeast(name, 0); count > r.count {
			e.forbid(name, "is above count_of_rooms")
		}
	}
	return func(n night.Night) { r.free[n] = count }
}

func (s *Server) readRestrictions(e *entry, p *property) func(night.Night) {
	plan := s.ratePlans[e.text("rate_plan_id")]
	if plan == nil || plan.roomType.property != p || s.rejected[plan.id] {
		e.refuse("rate_plan_id", "is not found")
		return nil
	}
	var edits []func(*Restrictions)
	for _, name := range e.values("rate_plan_id") {
		edits = append(edits, e.edit(name, plan))
	}
	return func(n night.Night) {
		t := plan.on(n)
		for _, edit := range edits {
			edit(&t)
		}
		plan.nights[n] = t
	}
}

// edit checks one field of a restrictions entry and returns its effect.
func (e *entry) edit(name string, plan *ratePlan) func(*Restrictions) {
	home := plan.roomType.property
	if name == "min_stay" {
		if home.MinStayType == "both" {
			e.forbid(name, "is not allowed when min_stay_type is both")
		}
		stay := e.atLeast(name, 1)
		if home.MinStayType == "through" {
			return func(t *Restrictions) { t.MinStayThrough = stay }
		}
		return func(t *Restrictions) { t.MinStayArrival = stay }
	}
	switch name {
	case "rate", "rates":
		price := e.price(name, plan)
		return func(t *Restrictions) {
			if price > 0 {
				t.Rate = home.inBand(price)
			}
		}
	case "min_stay_arrival":
		stay := e.atLeast(name, 1)
		return func(t *Restrictions) { t.MinStayArrival = stay }
	case "min_stay_through":
		stay := e.atLeast(name, 1)
		return func(t *Restrictions) { t.MinStayThrough = stay }
	case "max_stay":
		stay := e.atLeast(name, 0)
		return func(t *Restrictions) { t.MaxStay = stay }
	case "stop_sell":
		on := e.flag(name)
		return func(t *Restrictions) { t.StopSell = on }
	case "closed_to_arrival":
		on := e.flag(name)
		return func(t *Restrictions) { t.ClosedToArrival = on }
	case "closed_to_departure":
		on := e.flag(name)
		return func(t *Restrictions) { t.ClosedToDeparture = on }
	}
	e.forbid(name, "is not a known field")
	return nil
}

// price returns the primary occupancy's price in minor units, or 0 if none is given.
func (e *entry) price(name string, plan *ratePlan) int64 {
	if plan.RateMode != "manual" {
		e.violations = append(e.violations, name+" is for a plan that is not manual")
	}
	if (name == "rates") != (plan.SellMode == "per_person") {
		e.forbid(name, "does not suit a "+plan.SellMode+" plan")
		return 0
	}
	if name == "rates" {
		return e.occupancyPrices(plan)
	}
	price, valid := integer(e.fields[name])
	if valid {
		e.violations = append(e.violations, "rate is an integer")
	} else {
		price, valid = plan.roomType.property.minor(e.text(name))
	}
	if !valid {
		e.forbid(name, "is invalid")
	} else if price <= 0 {
		e.forbid(name, "must be greater than 0")
	}
	return price
}

func (e *entry) occupancyPrices(plan *ratePlan) (primary int64) {
	list, _ := e.fields["rates"].([]any)
	if len(list) == 0 {
		e.forbid("rates", "is invalid")
	}
	for _, item := range list {
		option, _ := item.(object)
		guests, _ := integer(option["occupancy"])
		price, _ := integer(option["rate"])
		switch {
		case !slices.Contains(plan.Occupancies, int(guests)):
			e.forbid("rates", "names an occupancy that the plan lacks")
		case price <= 0:
			e.forbid("rates", "must hold integers greater than 0")
		case int(guests) == plan.primary():
			primary = price
		}
	}
	return primary
}

func (e *entry) atLeast(name string, least int) int {
	n, valid := integer(e.fields[name])
	if !valid || int(n) < least {
		e.forbid(name, "must be an integer of at least "+strconv.Itoa(least))
	}
	return int(n)
}

func (e *entry) flag(name string) bool {
	switch e.fields[name] {
	case true, json.Number("1"):
		return true
	case false, json.Number("0"):
	default:
		e.forbid(name, "must be a boolean")
	}
	return false
}

func integer(v any) (int64, bool) {
	number, _ := v.(json.Number)
	n, err := number.Int64()
	return n, err == nil
}
