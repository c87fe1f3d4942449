package terms

import (
	"slices"

	"nightbook/master/night"
	"nightbook/master/refusal"
)

// Restrictions are all that may bar a stay in a room whose nights are free.
type Restrictions struct {
	FirstArrival       night.Night // See [Notice.FirstArrival].
	Arrival, Departure Rate        // Of the dates of check-in and check-out.
}

// Check returns the restrictions that a new stay would break.
func (r Restrictions) Check(dates night.Range) Breaches {
	var broken Breaches
	if dates.From < r.FirstArrival {
		broken = append(broken, Breach{NoticeRule, "check_in", refusal.NewMessage("restriction.notice", "First", r.FirstArrival)})
	}
	if r.Arrival.ClosedToArrival {
		broken = append(broken, Breach{ArrivalRule, "check_in", refusal.NewMessage("restriction.no_arrival", "Date", dates.From)})
	}
	if least := r.Arrival.MinStay; dates.Len() < least {
		broken = append(broken, Breach{MinStayRule, "check_out", refusal.NewMessage("stay.below_minimum", "CheckIn", dates.From, "Least", least)})
	}
	if most := r.Arrival.MaxStay; most > 0 && dates.Len() > most {
		broken = append(broken, Breach{MaxStayRule, "check_out", refusal.NewMessage("restriction.max_stay", "CheckIn", dates.From, "Count", most)})
	}
	if r.Departure.ClosedToDeparture {
		broken = append(broken, Breach{DepartureRule, "check_out", refusal.NewMessage("restriction.no_departure", "Date", dates.To)})
	}
	return broken
}

// CheckLeg is [Restrictions.Check] for the part of a stay that is spent in this room. The first room
// decides the arrival and the length, and the last the departure. Each needs its own notice.
func (r Restrictions) CheckLeg(whole, leg night.Range) Breaches {
	if leg.From != whole.From {
		r.Arrival = Rate{}
	}
	if leg.To != whole.To {
		r.Departure = Rate{}
	}
	if leg.From >= r.FirstArrival {
		r.FirstArrival = 0
	}
	return r.Check(whole)
}

// CheckChange is [Restrictions.Check] for a stay that was accepted on other dates. It is held
// only to what the change makes worse, and a guest who has arrived may always leave early.
func (r Restrictions) CheckChange(was, dates night.Range, tonight night.Night) Breaches {
	sameArrival, longer := dates.From == was.From, dates.To > was.To
	if dates == was || sameArrival && !longer && dates.From < tonight {
		return nil
	}
	excused := map[Rule]bool{
		NoticeRule:    dates.From >= was.From,
		ArrivalRule:   sameArrival,
		MinStayRule:   sameArrival && longer,
		MaxStayRule:   sameArrival && !longer,
		DepartureRule: dates.To == was.To,
	}
	return slices.DeleteFunc(r.Check(dates), func(b Breach) bool { return excused[b.Rule] })
}

// CheckSize returns a breach if the party is more than its units sleep.
func (p Party) CheckSize(sleeps int) Breaches {
	if most := sleeps * p.Units; p.Guests > most {
		return Breaches{{PartyRule, "guest.party", refusal.NewMessage("restriction.party", "Guests", p.Guests, "Most", most)}}
	}
	return nil
}

// CheckPriced refuses the nights that have no price. Only a person may give those away.
func (r Rates) CheckPriced(roomName string) error {
	var unpriced []night.Night
	for n, rate := range r {
		if rate.Price == 0 {
			unpriced = append(unpriced, n)
		}
	}
	if len(unpriced) == 0 {
		return nil
	}
	nights := night.Collect(unpriced...)
	refused := refusal.New(refusal.NightsTaken, "nights.no_price", "Room", roomName, "Nights", nights)
	refused.Nights = nights
	return refused
}
