package reconcile

import (
	"slices"

	"nightbook/ical"
	"nightbook/master/night"
)

const (
	// movesToLearn is on how many days a closure must move to be a site's limit.
	movesToLearn = 2
	// A run of one-night guests looks like a notice period where guests are not
	// labelled, so there it must keep moving for longer.
	movesToLearnUnlabelled = 6
	maxNoticeNights        = 14
	// tailMargin is how much of a closed tail still closes everywhere, since a
	// guest may be merged into its front.
	tailMargin = 30
	// horizonSlack is how far short of its horizon a site's export may end.
	horizonSlack = 5
	// forgetAfterDays is how long a limit may go unseen.
	forgetAfterDays = 2
)

// limits are the closures that come from a site's own settings and mean nothing
// to the others: its booking window and its notice period.
type limits struct {
	Window   window    `json:"window,omitzero"`
	Notice   notice    `json:"notice,omitzero"`
	SiteOnly night.Set `json:"site_only,omitzero"`
	WasStay  night.Set `json:"was_stay,omitzero"` // These can never become a limit.
}

// drift follows a date, to see whether it keeps pace with the calendar.
type drift struct {
	At    night.Night `json:"at"`
	Day   night.Night `json:"day"` // When it was first seen there.
	Moves int         `json:"moves,omitzero"`
}

// see records the date, and returns for how many days running it has moved if
// it has moved just now. A day of slack allows for the site's own midnight.
func (f *drift) see(at, today night.Night) int {
	step, days := at.Sub(f.At), today.Sub(f.Day)
	switch {
	case step == 0 && days <= forgetAfterDays:
		return 0
	case step <= 0 || step < days-1 || step > days+1 || f.Day == 0:
		f.Moves = 0
	case days > 0:
		f.Moves++
	}
	f.At, f.Day = at, today
	return f.Moves
}

// window is the closure that runs to the far end of the feed.
type window struct {
	Tail     night.Range `json:"tail,omitzero"` // As last seen.
	Seen     night.Night `json:"seen,omitzero"`
	Start    drift       `json:"start,omitzero"`
	End      drift       `json:"end,omitzero"`
	Edge     night.Night `json:"edge,omitzero"`     // The first night that is only a limit; zero until learned.
	Distance int         `json:"distance,omitzero"` // From today to a moving window; zero for a fixed one.
}

// notice is the closure at the near end whose two ends both move.
type notice struct {
	Front   night.Range `json:"front,omitzero"` // As last seen.
	Seen    night.Night `json:"seen,omitzero"`
	Kind    ical.Kind   `json:"kind,omitzero"`
	Start   drift       `json:"start,omitzero"`
	Learned int         `json:"learned,omitzero"` // Its length in nights.
}

// followLimits works out which nights close only this site, and returns those
// that did and no longer do.
func (d *decision) followLimits(r reading, explained night.Set) night.Set {
	l := &d.Limits
	if !r.whole() {
		return night.Set{}
	}
	tail, far := d.followWindow(r)
	front, near := d.followNotice(r, explained)
	if l.Notice.Learned > 0 {
		front = near
	}
	ordinary := r.soft.Minus(night.SetOf(tail, front)).Minus(l.SiteOnly).Minus(explained)
	l.WasStay = l.WasStay.Intersect(d.heldNights(anyStay)).Union(ordinary)

	was := l.SiteOnly
	absent := was.Minus(r.soft).Intersect(d.heldNights(softStay))
	l.SiteOnly = night.SetOf(far, near).Intersect(r.soft).Minus(l.WasStay).Union(absent)
	return was.Minus(l.SiteOnly)
}

// followWindow returns the closure at the feed's far end, and the part of it
// that is known to be a limit.
func (d *decision) followWindow(r reading) (tail, limit night.Range) {
	w := &d.Limits.Window
	if runs := r.shown.Runs(); len(runs) > 0 {
		last := runs[len(runs)-1]
		if last.To >= d.Today.Add(d.Site.HorizonDays-horizonSlack) && r.soft.Contains(last.To-1) {
			tail = r.soft.Within(last).Bounds()
		}
	}
	if tail.Empty() || w.Edge != 0 && tail.To < w.Tail.To.Add(-horizonSlack) {
		if d.Today.Sub(w.Seen) > forgetAfterDays {
			*w = window{}
		}
		return tail, night.Range{}
	}
	w.Tail, w.Seen = tail, d.Today
	startMoves, endMoves := w.Start.see(tail.From, d.Today), w.End.see(tail.To, d.Today)
	switch {
	case startMoves >= movesToLearn && tail.From > d.Today+1: // Nearer than that, it is a stay in progress.
		w.Edge, w.Distance = tail.From, tail.From.Sub(d.Today)
	case endMoves >= movesToLearn && w.Edge == 0 && d.Site.ClosedTail:
		w.Edge = tail.From.Add(tailMargin)
	}
	if w.Edge == 0 {
		return tail, night.Range{}
	}
	// The edge never moves back: a night that has been open may have been sold.
	w.Edge = max(w.Edge, tail.From)
	if w.Distance > 0 {
		w.Edge = max(w.Edge, d.Today.Add(w.Distance-1))
	}
	return tail, night.Range{From: w.Edge, To: tail.To}
}

// followNotice returns the closure at the feed's near end, and the part of it
// that is known to be a limit.
func (d *decision) followNotice(r reading, explained night.Set) (front, limit night.Range) {
	n := &d.Limits.Notice
	i := slices.IndexFunc(r.entries, func(e ical.Entry) bool { return e.Kind != ical.Booking && e.Nights.From <= d.Today+1 })
	if i < 0 || r.entries[i].Nights.Len() < n.Learned {
		// Where guests are not labelled, a stale limit could hide one.
		if d.Today.Sub(n.Seen) > forgetAfterDays || n.Learned > 0 && n.Kind == ical.Unknown && r.Feed.Events > 0 {
			*n = notice{}
		}
		return night.Range{}, night.Range{}
	}
	front = r.entries[i].Nights
	kind, needed := r.entries[i].Kind, movesToLearn
	if kind == ical.Unknown {
		needed = movesToLearnUnlabelled
	}
	if kind != n.Kind {
		*n = notice{Kind: kind}
	}
	if front.Len() != n.Front.Len() || front.Len() > maxNoticeNights || explained.Overlaps(night.SetOf(front)) {
		n.Start = drift{}
	}
	n.Front, n.Seen = front, d.Today
	if n.Start.see(front.From, d.Today) >= needed {
		n.Learned = front.Len()
	}
	return front, night.Span(front.From, n.Learned)
}

// declareLimit takes the host's word that some nights are the site's window or
// notice period, and reports whether they can be.
func (d *decision) declareLimit(nights night.Set) bool {
	l := &d.Limits
	switch {
	case nights.Contains(l.Window.Tail.To - 1):
		l.Window.Edge = nights.Bounds().From
	case l.Notice.Kind == ical.Block && l.Notice.Front.Len() <= maxNoticeNights && l.Notice.Start.Moves > 0 &&
		nights.Equal(night.SetOf(l.Notice.Front).From(d.Today)):
		l.Notice.Learned = l.Notice.Front.Len()
	default:
		return false
	}
	l.WasStay, l.SiteOnly = l.WasStay.Minus(nights), l.SiteOnly.Union(nights)
	return true
}
