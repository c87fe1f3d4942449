package sim

import "nightbook/master/night"

// limits are a listing's own settings. They close nights on that site alone, and
// are no cause for closing them anywhere else.
type limits struct {
	noticeDays int // This many nights from today cannot be booked.
	windowDays int // Nights this far ahead and beyond are not open. Zero is no window.
}

// shortestWindow is the least that nightbook takes for a booking window. Its edge is in play.
const shortestWindow = 15

// drawLimits gives some listings a notice period, a booking window or both.
func (r *run) drawLimits() limits {
	var l limits
	if r.oneIn(5) {
		l.noticeDays = pick(r, 1, 1, 2, 3)
	}
	if r.oneIn(5) {
		l.windowDays = pick(r, shortestWindow, shortestWindow, 90, 180)
	}
	return l
}

// limited returns the nights that a listing's limits close just now.
func (r *run) limited(l *listing) night.Set {
	var notice, window night.Range
	if days := l.limits.noticeDays; days > 0 {
		notice = night.Range{From: r.firstNight(l.site), To: r.today().Add(days)}
	}
	if days := l.limits.windowDays; days > 0 {
		window = night.Range{From: r.today().Add(days), To: r.today().Add(l.horizonDays)}
	}
	return night.SetOf(notice, window)
}

// maskedByLimit returns the nights on which a guest or a block has gone from one of a room's
// listings while its limits closed them too. If both are worded alike, no feed shows that.
func (r *run) maskedByLimit(rm *room) (masked night.Set) {
	for _, l := range r.listings {
		if !l.room.sharesBeds(rm) {
			continue
		}
		for i, p := range l.pages {
			alike := p.blocks.Union(p.copies)
			if l.guestSummary == "" {
				alike = alike.Union(p.guests)
			}
			next := l.pages[min(i+1, len(l.pages)-1)] // The limits may have moved on before the next change.
			masked = masked.Union(alike.Intersect(p.limits.Union(next.limits)).Intersect(r.limited(l)))
		}
	}
	return masked
}
