package sim

import (
	"time"

	"nightbook/master/night"
)

const (
	// nearMidnight is short enough for a sale before midnight to be polled after it.
	nearMidnight = 4 * time.Minute
	// afterMidnight is how long after midnight guests still arrive.
	afterMidnight = 3 * time.Hour
	// rivalWithin is short enough for a second site not to have heard of a sale.
	rivalWithin = time.Hour
)

// planDays has one listing sell a run of single nights, each on its own day. Other
// sites and walk-ins now and then want the same night, and a few guests book ahead.
func (r *run) planDays() {
	regular := pick(r, r.listings...)
	if r.oneIn(2) {
		regular = r.listings[1] // Booking.com, where such a run looks like a notice period.
	}
	unbroken := r.oneIn(2)
	for i := range r.Days {
		midnight := r.today().Add(i + 2).Start(r.zone).Sub(r.now)
		arrives := midnight + r.arrival()
		if unbroken || !r.oneIn(3) {
			r.after(arrives, offline(func() { r.sellSameDay(regular) }))
		}
		if r.oneIn(4) {
			r.after(arrives+r.upTo(rivalWithin), offline(func() { r.sellSameDay(pick(r, r.listings...)) }))
		}
		if r.oneIn(6) {
			r.after(midnight+r.arrival(), r.walkIn)
		}
		if r.oneIn(4) {
			r.after(midnight-r.upTo(noon), pick(r, r.anyDeal(), r.anyDeal(), r.rarerDeal()))
		}
	}
	r.tradeEnds = r.today().Add(r.Days + 1).Start(r.zone).Add(afterMidnight + rivalWithin)
}

// arrival returns when a same-day guest books, counted from midnight.
func (r *run) arrival() time.Duration {
	return pick(r, -r.upTo(noon), -r.upTo(noon), -r.upTo(noon), -r.upTo(nearMidnight), r.upTo(nearMidnight), r.upTo(afterMidnight))
}

// sellSameDay sells the first night that a site has. After midnight that is the night
// in progress, or the next one on a site that has dropped it.
func (r *run) sellSameDay(l *listing) { r.sellOn(l, night.Span(r.firstNight(l.site), 1)) }
