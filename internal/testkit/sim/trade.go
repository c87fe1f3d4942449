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

// planTrade gives the house a guest who has already arrived, and its business.
func (r *run) planTrade() {
	l := pick(r, r.listings...)
	r.sold(r.ledger.add(reservation{purpose: guest, room: l.room, listing: l, dates: night.Span(r.today()-1, 2+r.rand.IntN(3))}))
	r.planImport()
	if r.Days > 0 {
		r.planDays()
		return
	}
	r.tradeEnds = r.now.Add(tradeFor)
	for range dealsPerRun {
		r.after(r.upTo(tradeFor), r.anyDeal())
	}
	r.after(r.upTo(tradeFor), r.rarerDeal())
	if r.Prepares {
		r.planPreparation()
	}
	if len(r.rooms) > 1 {
		r.after(tradeFor/2+r.upTo(tradeFor/2), r.rehouse) // By then there are guests to move.
	}
}

func (r *run) anyDeal() action {
	sell, shut := offline(func() { r.reserveOnSite(guest) }), offline(func() { r.reserveOnSite(block) })
	return pick(r, sell, sell, sell, sell, sell, shut, r.hold, r.book, r.cancel, r.cancel, r.cancel, offline(r.change))
}

func (r *run) rarerDeal() action {
	if len(r.rooms) > 1 {
		return pick(r, offline(r.resell), r.rehouse, r.rehouse, r.walkIn)
	}
	return pick(r, offline(r.resell), r.walkIn)
}

// wish returns dates from first on that suit, if a few tries find any.
func (r *run) wish(first night.Night, suits func(night.Range) bool) (night.Range, bool) {
	for range triesPerDeal {
		if dates := night.Span(first.Add(r.rand.IntN(nightsInDemand)), 1+r.rand.IntN(longestStay)); suits(dates) {
			return dates, true
		}
	}
	return night.Range{}, false
}

// offers reports whether a site believes the nights to be free, and is selling them.
func (r *run) offers(l *listing, dates night.Range) bool {
	return dates.From >= r.firstNight(l.site) && r.closures(l).all().Within(dates).Empty()
}

// reserveOnSite takes nights that some listing offers.
func (r *run) reserveOnSite(p purpose) {
	l := pick(r, r.listings...)
	dates, ok := r.wish(r.firstNight(l.site), func(dates night.Range) bool { return r.offers(l, dates) })
	if l.limits.windowDays == shortestWindow && r.oneIn(3) { // The last nights before the window, which a site may merge with it.
		length := 1 + r.rand.IntN(longestStay)
		dates = night.Span(r.today().Add(shortestWindow-length), length)
		ok = r.offers(l, dates)
	}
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

// sellOn sells exactly those nights, and reports whether the listing offered them.
func (r *run) sellOn(l *listing, dates night.Range) bool {
	if !r.offers(l, dates) {
		return false
	}
	r.sold(r.ledger.add(reservation{purpose: guest, room: l.room, listing: l, dates: dates}))
	return true
}

// resell has a site's guest cancel, and another take the same nights there before they can be released.
func (r *run) resell() {
	v := r.upcoming(func(v *reservation) bool { return v.purpose == guest && v.listing != nil })
	if v == nil {
		return
	}
	dates, wait := v.dates, r.upTo(defaults().ReleaseAfter)
	if v.rehoused() && !v.listing.codes {
		// With no poll in between, the new guest would simply inherit the other's room.
		wait = max(wait, defaults().PollEvery+time.Second)
	}
	r.withdraw(v)
	r.after(wait, offline(func() {
		if r.sellOn(v.listing, dates) {
			r.tally[Resales]++
		}
	}))
}

// redate gives a reservation new dates, or none.
func (r *run) redate(v *reservation, to night.Range) {
	r.audit.noteChange(night.SetOf(v.dates, to), r.now)
	if v.gaveUp == nil {
		v.gaveUp = map[night.Night]time.Time{}
	}
	for n := range night.SetOf(v.dates).Minus(night.SetOf(to)).All() {
		if v.listing != nil {
			v.gaveUp[n] = r.now
		}
	}
	v.move(to)
	v.noteLikeEcho()
}

// withdraw cancels a reservation in the ledger.
func (r *run) withdraw(v *reservation) {
	r.count(Changes, 1, "cancelled: %s", v)
	r.redate(v, night.Range{})
	r.mirror(v)
}

func (r *run) sold(v *reservation) {
	r.count(Sales, 1, "%s", v)
	v.noteLikeEcho()
	r.audit.noteChange(night.SetOf(v.dates), r.now)
	r.noteDoubleSale(v, night.SetOf(v.dates))
	r.mirror(v)
}

// upcoming returns a reservation that passes the test and has not begun, or nil.
func (r *run) upcoming(test func(*reservation) bool) *reservation {
	candidates := slices.DeleteFunc(slices.Clone(r.ledger), func(v *reservation) bool { return v.dates.From < r.today() || !v.freed.Empty() || !test(v) })
	if len(candidates) == 0 {
		return nil
	}
	return pick(r, candidates...)
}

func (r *run) cancel(ctx context.Context) error {
	v := r.upcoming(func(v *reservation) bool { return v.purpose != handCopy && !v.fromSheet })
	if v == nil {
		return nil
	}
	r.withdraw(v)
	if v.partner != nil {
		r.announce(v)
	} else if v.listing == nil {
		return r.cancelDirect(ctx, v)
	}
	return nil
}

// change shifts, lengthens or shortens a site's guest, if the site has room. Only a
// reservation code can say that new dates belong to a guest whom the host has moved.
func (r *run) change() {
	v := r.upcoming(func(v *reservation) bool {
		return v.purpose == guest && v.listing != nil && (v.listing.codes || !v.rehoused())
	})
	if v == nil {
		return
	}
	to := r.nearby(v.dates)
	added := night.SetOf(to).Minus(night.SetOf(v.dates))
	if to == v.dates || added.Overlaps(r.closures(v.listing).all()) {
		return
	}
	r.count(Changes, 1, "moved to %s: %s", to, v)
	r.redate(v, to)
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
			r.redate(c, v.dates)
			r.logf("by hand: %s", c)
		}
	}))
}
