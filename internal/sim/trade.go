package sim

import (
	"context"
	"slices"
	"time"

	"nightbook/master/night"
)

const (
	// Guests want the same few nights, so that double sales are common.
	nightsInDemand = 9
	longestStay    = 3
	dealsPerRun    = 10
	triesPerDeal   = 4
	// handDelay is the longest that a host takes to copy a change to another site.
	handDelay = time.Hour
)

// planTrade gives the house a guest who has already arrived, and its night's business.
func (r *run) planTrade() {
	l := pick(r, r.listings...)
	r.sold(r.ledger.add(reservation{purpose: guest, room: l.room, listing: l, dates: night.Span(r.today()-1, 2+r.rand.IntN(3))}))
	sell, shut := offline(func() { r.reserveOnSite(guest) }), offline(func() { r.reserveOnSite(block) })
	for range dealsPerRun {
		r.after(r.upTo(tradeFor), pick(r, sell, sell, sell, sell, sell, shut, r.hold, r.book, r.cancel, r.cancel, r.cancel, offline(r.change)))
	}
}

// wish returns dates that suit, if a few tries find any.
func (r *run) wish(suits func(night.Range) bool) (night.Range, bool) {
	for range triesPerDeal {
		if dates := night.Span(r.today().Add(r.rand.IntN(nightsInDemand)), 1+r.rand.IntN(longestStay)); suits(dates) {
			return dates, true
		}
	}
	return night.Range{}, false
}

// reserveOnSite takes nights that the site believes to be free.
func (r *run) reserveOnSite(p purpose) {
	l := pick(r, r.listings...)
	closed := r.closures(l).all()
	dates, ok := r.wish(func(dates night.Range) bool { return closed.Within(dates).Empty() })
	if !ok {
		return
	}
	v := r.ledger.add(reservation{purpose: p, room: l.room, listing: l, dates: dates})
	if p == guest {
		r.sold(v)
	} else {
		r.count(Blocks, 1, "%s", v)
	}
}

func (r *run) sold(v *reservation) {
	r.count(Sales, 1, "%s", v)
	r.noteDoubleSale(v, night.SetOf(v.dates))
	r.mirror(v)
}

// upcoming returns a reservation that passes the test and has not begun, or nil.
func (r *run) upcoming(test func(*reservation) bool) *reservation {
	candidates := slices.DeleteFunc(slices.Clone(r.ledger), func(v *reservation) bool { return v.dates.From < r.today() || !test(v) })
	if len(candidates) == 0 {
		return nil
	}
	return pick(r, candidates...)
}

func (r *run) cancel(ctx context.Context) error {
	v := r.upcoming(func(v *reservation) bool { return v.purpose != handCopy })
	if v == nil {
		return nil
	}
	r.count(Changes, 1, "cancelled: %s", v)
	v.move(night.Range{})
	r.mirror(v)
	if v.partner != nil {
		r.announce(v)
	} else if v.listing == nil {
		return r.cancelDirect(ctx, v)
	}
	return nil
}

// change shifts, lengthens or shortens a site's guest, if the site has room.
func (r *run) change() {
	v := r.upcoming(func(v *reservation) bool { return v.purpose == guest && v.listing != nil })
	if v == nil {
		return
	}
	to := r.nearby(v.dates)
	added := night.SetOf(to).Minus(night.SetOf(v.dates))
	if to == v.dates || added.Overlaps(r.closures(v.listing).all()) {
		return
	}
	r.count(Changes, 1, "moved to %s: %s", to, v)
	v.move(to)
	r.noteDoubleSale(v, added)
	r.mirror(v)
}

// nearby returns dates that a guest might change to.
func (r *run) nearby(dates night.Range) night.Range {
	return night.Span(max(r.today(), dates.From.Add(r.rand.IntN(5)-2)), 1+r.rand.IntN(longestStay))
}

// mirror has the host bring the other sites' copies of a guest into line, in a while.
func (r *run) mirror(v *reservation) {
	if !r.Mirroring || v.purpose != guest {
		return
	}
	if v.copies == nil {
		for _, l := range r.listings {
			if l != v.listing && l.room.sharesBeds(v.room) {
				v.copies = append(v.copies, r.ledger.add(reservation{purpose: handCopy, room: l.room, listing: l}))
			}
		}
	}
	r.after(r.upTo(handDelay), offline(func() {
		for _, c := range v.copies {
			c.move(v.dates)
			r.logf("by hand: %s", c)
		}
	}))
}
