package festival

import (
	"cmp"
	"slices"

	"nightbook/master"
	"nightbook/master/night"
)

// Reason is why a plan leaves some nights of a room without a lot.
type Reason string

// The reasons.
const (
	AlreadyAllotted Reason = "allotted"     // A person has allotted it, or a linked room.
	SoldOtherwise   Reason = "linked"       // Its beds are sold as a linked room, so it is closed everywhere.
	NoSlowSite      Reason = "no_slow_site" // Every seller of it hears of a sale at once.
)

// Omission is some nights of a room that get no lot.
type Omission struct {
	Room   master.RoomID
	Nights night.Set
	Reason Reason
}

// Plan is how a festival begins. Both lists are in the order of the property's rooms.
type Plan struct {
	Lots    []master.Lot
	Omitted []Omission
}

// Distribute gives each bed to one seller for the festival. Nights that are sold
// already go with the rest, so that a cancellation opens them in one place only.
func Distribute(h PropertyState, f master.Festival) Plan {
	p := newPlanner(h, f)
	var plan Plan
	var wanted []master.Lot
	omit := func(r Room, nights night.Set, why Reason) {
		if !nights.Empty() {
			plan.Omitted = append(plan.Omitted, Omission{r.ID, nights, why})
		}
	}
	for _, r := range p.byPrecedence() {
		if len(r.Slow) == 0 {
			omit(r, p.coming(), NoSlowSite)
			continue
		}
		nights := p.coming()
		for _, a := range p.Allotments {
			if r.SharesBeds(p.rooms[a.Room].Room) {
				nights = nights.Minus(a.Nights)
			}
		}
		omit(r, p.coming().Minus(nights), AlreadyAllotted)
		own := nights
		if len(r.Contains) > 0 {
			own = r.unsold(nights)
		}
		for _, lot := range wanted {
			if r.SharesBeds(p.rooms[lot.Room].Room) {
				own = own.Minus(lot.Nights)
			}
		}
		omit(r, nights.Minus(own), SoldOtherwise)
		if !own.Empty() {
			wanted = append(wanted, master.Lot{Room: r.ID, Nights: own})
		}
	}
	plan.Lots = p.assign(wanted)
	slices.SortStableFunc(plan.Lots, func(a, b master.Lot) int { return a.Room.Compare(b.Room) })
	slices.SortStableFunc(plan.Omitted, func(a, b Omission) int { return a.Room.Compare(b.Room) })
	return plan
}

// byPrecedence orders the rooms by their right to shared beds: those that sell
// better whole, the largest first; then the rooms that contain no other.
func (p *planner) byPrecedence() []Room {
	rank := map[master.RoomID]int{}
	for _, r := range p.Rooms {
		switch {
		case len(r.Contains) == 0:
		case p.sellsWhole(r):
			rank[r.ID] = len(r.Parts())
		default:
			rank[r.ID] = -1
		}
	}
	rooms := slices.Clone(p.Rooms)
	slices.SortStableFunc(rooms, func(a, b Room) int { return cmp.Compare(rank[b.ID], rank[a.ID]) })
	return rooms
}

// sellsWhole reports whether a room has filled more beds than the rooms inside it
// have on their own, or is the only way in which sites sell them.
func (p *planner) sellsWhole(r Room) bool {
	total := func(r Room) (nights int) {
		for _, n := range r.Sold {
			nights += n
		}
		return nights
	}
	whole, apart := 0, 0
	for _, id := range r.Parts() {
		part := p.rooms[id]
		whole, apart = whole+total(r)*part.Units, apart+total(part)
	}
	return whole > apart || whole == apart && r.listed() && !p.listedApart(r)
}

// listedApart reports whether any room inside this one has a listing of its own.
func (p *planner) listedApart(r Room) bool {
	return slices.ContainsFunc(r.Parts(), func(part master.RoomID) bool { return p.rooms[part].listed() })
}

func (r Room) listed() bool {
	return slices.ContainsFunc(r.Sellers, func(o RoomSeller) bool { return o.Slow })
}

// assign finds a seller for each lot. The pair that is worth the most goes first, so
// that a room which sells on one site gets that site.
func (p *planner) assign(wanted []master.Lot) []master.Lot {
	var dealt, waiting []master.Lot
	for _, lot := range wanted {
		r := p.rooms[lot.Room]
		if last := cmp.Or(p.festival.LastUnits, len(r.Slow)); r.Units > last {
			lot.Seller, lot.LastUnits = direct, last
			if p.festival.LastUnits == 0 {
				lot.OneEach = r.Slow
			}
			dealt = append(dealt, lot)
		} else {
			waiting = append(waiting, lot)
		}
	}
	for len(waiting) > 0 {
		first, most := 0, 0.0
		for i := range waiting {
			var worth float64
			waiting[i].Seller, worth = p.best(p.rooms[waiting[i].Room], waiting[i].Nights)
			if worth > most {
				first, most = i, worth
			}
		}
		p.count(waiting[first], 1)
		dealt = append(dealt, waiting[first])
		waiting = slices.Delete(waiting, first, first+1)
	}
	return dealt
}
