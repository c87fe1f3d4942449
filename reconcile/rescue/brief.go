package rescue

import (
	"cmp"
	"context"
	"math"
	"slices"
	"time"

	"nightbook/master"
	"nightbook/master/night"
	"nightbook/master/refusal"
	"nightbook/master/terms"
)

// Brief is all that an agent needs to decide a case.
type Brief struct {
	Case     master.Case
	Property master.Property
	Plan     Plan    // As it stood when the case opened.
	Parties  []Party // Earliest booking first.
	Advice   Advice

	now time.Time
}

// Party is one of a case's stays, with what is known of it.
type Party struct {
	master.Stay

	Booked  master.Room // The room that it is in.
	Arrived *bool       // Nil if nobody has said.
	// PaidAsTold is what an agent has recorded as paid for the whole stay. Paid is that, or else
	// what its balance shows to have been paid. Each is nil if there is none.
	PaidAsTold, Paid *terms.Money
	toldAdvance      bool // See [Party.isAdvance].
	// Missing names the facts still to ask for.
	Missing []string
	// NeedsBed says that it is in a clash or a case by hand, or that its site has cancelled and the guest may be on the road.
	NeedsBed bool
	// MustGo says that it has an open case by hand, which may be another than this.
	MustGo bool
	// WithOthers says that its party has another room on the same nights.
	WithOthers bool

	Playbook       Playbook
	PenaltyPercent *int // What its site is likely to charge for a cancellation, if known.
}

// Penalty returns the likely penalty as an amount, if both its parts are known.
func (p Party) Penalty() *terms.Money {
	if p.PenaltyPercent == nil || p.price() == nil {
		return nil
	}
	return new(share(*p.price(), *p.PenaltyPercent))
}

// price returns what the whole stay costs its guest, however much of it they have paid, or nil if nobody has said.
func (p Party) price() *terms.Money {
	gross := p.Gross()
	if p.PaidAsTold == nil || p.toldAdvance || gross != nil && *gross > *p.PaidAsTold {
		return gross
	}
	return p.PaidAsTold
}

// isAdvance reports whether a payment is too little to be all that the stay costs.
func (p Party) isAdvance(paid terms.Money) bool {
	if gross := p.Gross(); gross != nil {
		return paid < *gross
	}
	return paid*2 <= p.listPrice()
}

// paidFor returns what has been paid for a stay, or nil if nothing has. One room of a group has its share.
func paidFor(ctx context.Context, q master.Querier, stay master.Stay) (*terms.Money, error) {
	balances, err := master.Balances(ctx, q, []master.Stay{stay})
	b := balances[stay.ID]
	switch {
	case err != nil || b.Paid() <= 0:
		return nil, err
	case !stay.Group.IsZero() && b.Due != nil && *b.Due > stay.Total():
		return new(b.Paid().Share(int64(stay.Total()), int64(*b.Due))), nil
	}
	return new(b.Paid()), nil
}

// inRoom takes a guest whose stay began before tonight to be there, unless told otherwise.
func (p Party) inRoom(tonight night.Night) bool {
	if p.Arrived != nil {
		return *p.Arrived
	}
	return p.Dates.From < tonight
}

// Reason is a stable key for why a guest should move.
type Reason string

// The reasons.
const (
	BookedLater  Reason = "booked_later"
	BookedDirect Reason = "booked_direct"
	CostsLeast   Reason = "costs_least"
	OtherArrived Reason = "other_arrived"
	Cancelled    Reason = "cancelled"
	CannotStay   Reason = "cannot_stay" // They have a case by hand.
	AllArrived   Reason = "all_arrived" // So nobody is advised.
)

// Advice is who should move. The agent decides.
type Advice struct {
	Stay   master.StayID // Zero if nobody should.
	Reason Reason
}

// ReadBrief gathers a case's brief.
func ReadBrief(ctx context.Context, q master.Querier, c master.Case, playbooks Playbooks) (b Brief, err error) {
	b.Case = c
	if b.Property, err = master.GetProperty(ctx, q, c.Property); err != nil {
		return b, err
	}
	if b.now, err = master.Now(ctx, q); err != nil {
		return b, err
	}
	if b.Plan, err = planFor(ctx, q, c); err != nil {
		return b, err
	}
	for _, id := range c.Stays {
		stay, err := master.GetStay(ctx, q, id)
		if err != nil {
			return b, err
		}
		p, err := readParty(ctx, q, stay)
		if err != nil {
			return b, err
		}
		if p.WithOthers, err = bookedWithOthers(ctx, q, stay); err != nil {
			return b, err
		}
		p.Playbook = playbooks.of(p.Source)
		p.PenaltyPercent = p.Playbook.percent(p.Dates.From.Start(b.Property.Zone).Sub(b.now))
		b.Parties = append(b.Parties, p)
	}
	b.Advice = advise(b.Parties, b.Plan.Mover, b.Property.Tonight(b.now))
	if c.ByHand && b.Advice.Reason != Cancelled { // Even if they are in the room.
		b.Advice = Advice{c.Stays[0], CannotStay}
	}
	return b, nil
}

func bookedWithOthers(ctx context.Context, q master.Querier, stay master.Stay) (bool, error) {
	if stay.Group.IsZero() {
		return false, nil
	}
	group, err := master.Stays(ctx, q, master.StayFilter{Scope: master.Scope{Property: stay.Property}, Group: stay.Group}, master.Page[master.Stay]{})
	return stay.BookedWithOthers(group), err
}

func readParty(ctx context.Context, q master.Querier, stay master.Stay) (p Party, err error) {
	p.Stay = stay
	if p.Booked, err = master.GetRoom(ctx, q, stay.Room); err != nil && refusal.CodeOf(err) != refusal.NotFound {
		return p, err
	}
	// A stranded stay cannot be given its nights back, but is not walked on those that it has lost.
	err = q.QueryRow(ctx, `
		SELECT f.arrived, f.paid, coalesce(f.paid_is_advance, false), `+needsBed+`, CASE WHEN `+stranded+` THEN `+rehoused+` ELSE s.walked END, EXISTS (
			SELECT FROM cases c WHERE c.property_id = s.property_id AND c.closed_at IS NULL AND NOT c.ended AND c.by_hand AND c.stays && ARRAY[s.id, s.merged_into])
		FROM stays s LEFT JOIN stay_facts f ON f.stay_id = s.id WHERE s.id = $1`, stay.ID).
		Scan(&p.Arrived, &p.PaidAsTold, &p.toldAdvance, &p.NeedsBed, &p.Walked, &p.MustGo)
	if err != nil {
		return p, err
	}
	if p.Paid, err = paidFor(ctx, q, stay); err != nil {
		return p, err
	}
	p.Paid = cmp.Or(p.PaidAsTold, p.Paid)
	if stay.HasArrived() {
		p.Arrived = new(true)
	}
	for name, known := range map[string]bool{
		"name": p.Guest.Name != "", "phone": p.Guest.Phone != "", "party": p.Guest.Party > 0, "paid": p.price() != nil, "arrived": p.Arrived != nil,
	} {
		if !known {
			p.Missing = append(p.Missing, name)
		}
	}
	slices.Sort(p.Missing)
	return p, nil
}

func advise(parties []Party, rule MoveRule, tonight night.Night) Advice {
	movable := slices.DeleteFunc(slices.Clone(parties), func(p Party) bool { return p.inRoom(tonight) && !p.MustGo })
	if len(movable) == 0 {
		return Advice{Reason: AllArrived}
	}
	slices.Reverse(movable) // The later booking wins any tie.
	// A guest whose site has cancelled has no claim to the bed, but may be on the road.
	if i := slices.IndexFunc(movable, func(p Party) bool { return !p.Live() }); i >= 0 {
		return Advice{movable[i].ID, Cancelled}
	}
	// Moving anybody else would move two guests, and might leave the room empty.
	if i := slices.IndexFunc(movable, func(p Party) bool { return p.MustGo }); i >= 0 {
		return Advice{movable[i].ID, CannotStay}
	}
	advice := Advice{movable[0].ID, BookedLater}
	if advice.Stay != parties[len(parties)-1].ID {
		advice.Reason = OtherArrived
	}
	cost := func(p Party) int { return *cmp.Or(p.PenaltyPercent, new(math.MaxInt)) }
	switch direct := slices.IndexFunc(movable, func(p Party) bool { return p.Source == master.Direct }); {
	case rule == DirectGuest && direct >= 0:
		return Advice{movable[direct].ID, BookedDirect}
	case rule == LeastPenalty:
		if least := slices.MinFunc(movable, func(a, b Party) int { return cmp.Compare(cost(a), cost(b)) }); least.ID != advice.Stay {
			return Advice{least.ID, CostsLeast}
		}
	}
	return advice
}

// Lodgings is [Lodgings] for one of the case's accepted offers, from the first night that has not been slept.
func (b Brief) Lodgings(ctx context.Context, q master.Querier, o Offer) ([]Lodging, error) {
	return Lodgings(ctx, q, o, b.Property.FirstUnslept(b.now))
}

// PartyToMove returns the party with that id, or the advised one if id is zero.
func (b Brief) PartyToMove(id master.StayID) (Party, error) {
	i := slices.IndexFunc(b.Parties, func(p Party) bool { return p.ID == cmp.Or(id, b.Advice.Stay) })
	switch {
	case i >= 0:
		return b.Parties[i], nil
	case id.IsZero():
		return Party{}, refusal.BadField("stay", "case.say_who_moves")
	default:
		return Party{}, refusal.BadField("stay", "case.unknown_stay")
	}
}

// needs returns the nights for which a party needs a bed: the rest of its stay,
// and just the clashing part of that.
func (b Brief) needs(p Party) (whole, clashing night.Range) {
	left := night.SetOf(p.Dates).From(b.Property.Tonight(b.now)).Minus(p.Walked)
	if b.Case.ByHand {
		left = left.Intersect(b.Case.Nights)
		if unslept := left.From(b.Property.FirstUnslept(b.now)); !unslept.Empty() {
			left = unslept
		}
		return left.Bounds(), left.Bounds()
	}
	if coming := left.From(b.Property.Today(b.now)); !left.Minus(coming).Overlaps(b.Case.Nights) && !coming.Empty() {
		left = coming // Last night was not in dispute.
	}
	return left.Bounds(), left.Intersect(b.Case.Nights).Bounds()
}

// offerable is needs for a room to offer. None is for sale beyond the horizon, so a stay
// that runs past it is offered its clashing nights alone.
func (b Brief) offerable(p Party) (whole, clashing night.Range) {
	whole, clashing = b.needs(p)
	if !b.forSale(whole) {
		clashing.To = min(clashing.To, clashing.From.Add(master.HorizonDays))
		return clashing, clashing
	}
	return whole, clashing
}

func (b Brief) forSale(dates night.Range) bool {
	return dates.To <= b.Property.Open.To && dates.Len() <= master.HorizonDays
}

// worth returns what the party pays for some of its nights. Where nobody has
// said, that is the room's own price, on the tariff of its home.
func (p Party) worth(home master.Property, dates night.Range) terms.Money {
	shared := dates.Intersect(p.Dates)
	switch price := p.price(); {
	case price == nil:
		return home.Tariff(p.Booked).Quote(slices.Repeat([]terms.Money{p.Booked.Price}, shared.Len()), p.Party()).Total
	case *price == p.Total() && p.Quote != nil && len(p.Quote.Prices) == p.Dates.Len():
		var sum terms.Money
		byNight := p.Quote.TotalByNight(p.Dates.Len())
		for n := range shared.All() {
			sum += byNight[n.Sub(p.Dates.From)]
		}
		return sum
	default:
		return *price * terms.Money(shared.Len()) / terms.Money(p.Dates.Len())
	}
}

// perUnit returns how many people each unit must sleep. An unknown party is
// taken to fill the room that it booked.
func (p Party) perUnit() int {
	if p.Guest.Party == 0 {
		return max(1, p.Booked.Sleeps)
	}
	return (p.Guest.Party + p.Units - 1) / p.Units
}
