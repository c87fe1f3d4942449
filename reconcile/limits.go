package reconcile

import (
	"nightbook/master/ground"
	"nightbook/master/night"
)

const (
	// movesToLearn is on how many days a labelled block must move to be a site's limit.
	movesToLearn = 2
	// forgetAfterDays is how long a limit may go unseen.
	forgetAfterDays = 2
)

// limits are the closures that come from a site's own settings and mean nothing
// to the others: its booking window and its notice period.
type limits struct {
	Window  window    `json:"window,omitzero"`
	Notice  notice    `json:"notice,omitzero"`
	WasStay night.Set `json:"was_stay,omitzero"` // These can never become a limit.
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

// followLimits watches the two ends of the feed. Whatever else the site closes is a stay.
func (d *decision) followLimits(r reading, echoes night.Set) {
	l := &d.Limits
	l.WasStay = l.WasStay.Intersect(d.heldNights(anyStay)).Union(d.leftWindow(r, echoes))
	if r.whole() {
		ends := d.followWindow(r).Union(d.followNotice(r, echoes))
		likelyEchoes := echoes.Union(r.blocks.Intersect(d.echoable))
		l.WasStay = l.WasStay.Union(r.nonBooking.Minus(ends).Minus(d.limitsAndLinks()).Minus(likelyEchoes))
	}
}

// limitsOn returns the limits among the nights of labelled blocks and of unknown entries.
func (d *decision) limitsOn(blocks, unknown night.Set) ground.Findings {
	blocks, unknown = blocks.Minus(d.Limits.WasStay), unknown.Minus(d.Limits.WasStay)
	return d.windowOn(blocks, unknown).Or(d.noticeOn(blocks, unknown))
}
