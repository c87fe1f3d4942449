package reconcile

import (
	"slices"
	"time"

	"nightbook/ical"
	"nightbook/master/ground"
	"nightbook/master/night"
)

const (
	// movesToAsk is on how many days an unlabelled entry must move for the host to be
	// asked. Any number of one-night guests looks the same, so it is never a ground.
	movesToAsk = 6
	// lastLook is how long before midnight an unlabelled site with a notice period is read.
	lastLook = 20 * time.Second
)

// notice is the closure at the near end whose two ends both move.
type notice struct {
	Front   night.Range `json:"front,omitzero"` // As last seen.
	Seen    night.Night `json:"seen,omitzero"`
	Kind    ical.Kind   `json:"kind,omitzero"`
	Start   drift       `json:"start,omitzero"`
	Learned int         `json:"learned,omitzero"` // The length of a labelled block that has been seen to move.
	// Unsold nights were known to be unsold as the notice period reached them.
	Unsold night.Set `json:"barred,omitzero"`
}

// noticeDays is the length of the notice period, as said or else as learned.
func (d *decision) noticeDays() int {
	if said := d.Options.NoticeDays; said != nil {
		return *said
	}
	return d.Limits.Notice.Learned
}

// followNotice returns the closure at the feed's near end, or as much of it as can be a notice period.
func (d *decision) followNotice(r reading, echoes night.Set) night.Set {
	n := &d.Limits.Notice
	d.noteUnsold(r, echoes)
	i := slices.IndexFunc(r.entries, func(e ical.Entry) bool {
		return e.Kind != ical.Booking && e.Nights.From <= d.today+1 && e.Nights.To > d.today
	})
	if i < 0 || r.entries[i].Nights.Len() < n.Learned {
		if d.today.Sub(n.Seen) > forgetAfterDays {
			*n = notice{Unsold: n.Unsold}
		}
		return night.SetOf(night.Span(d.today, valueOf(d.Options.NoticeDays)))
	}
	front, kind := r.entries[i].Nights, r.entries[i].Kind
	if kind != n.Kind {
		*n = notice{Kind: kind, Unsold: n.Unsold}
	}
	if front.Len() != n.Front.Len() || front.Len() > MaxNoticeDays || echoes.Overlaps(night.SetOf(front)) {
		n.Start = drift{}
	}
	n.Front, n.Seen = front, d.today
	if n.Start.see(front.From, d.today) >= movesToLearn && kind == ical.Block {
		n.Learned = front.Len()
	}
	if d.noticeDays() > 0 {
		return night.SetOf(d.noticeNights())
	}
	return night.SetOf(front)
}

// noticeNights returns the nights that the period covers, the one in progress
// included. A labelled block shows on which day the site counts from.
func (d *decision) noticeNights() night.Range {
	first := d.today
	if n := d.Limits.Notice; n.Kind == ical.Block && n.Front.From == d.today+1 && n.Front.Len() == d.noticeDays() {
		first++
	}
	return night.Range{From: d.tonight, To: first.Add(d.noticeDays())}
}

// noteUnsold notes the nights that the notice period has closed, where a site does
// not label guests. Such a night was given to it, was only a link, or was seen open at the last moment
// at which it could be sold. Any other may have a guest, as may a longer new entry.
func (d *decision) noteUnsold(r reading, echoes night.Set) {
	days := valueOf(d.Options.NoticeDays)
	if days == 0 {
		return
	}
	n, period := &d.Limits.Notice, night.Span(d.today, days)
	n.Unsold = n.Unsold.Minus(n.Unsold.From(d.today).Minus(r.shown).Intersect(d.missingNights())) // Two polls have shown them open.
	n.Unsold = n.Unsold.Union(echoes.Intersect(d.Echo.given()).Union(d.plainLinks()).Within(period))
	fresh := r.nonBooking.Minus(d.heldNights(anyStay)).Minus(echoes).Minus(d.Echo.Nights)
	for at := range fresh.Within(period).All() {
		sinceClosing := r.Previous.Sub(at.Add(1 - days).Start(d.Zone))
		if watched := -2*lastLook <= sinceClosing && sinceClosing <= d.EchoGrace; watched && !r.reappeared && !fresh.Contains(period.To) {
			n.Unsold = n.Unsold.Union(night.Collect(at))
		}
	}
	if n.Kind == ical.Block {
		return
	}
	// A night that had gone, and is back as the period reaches it, may be either. The host is asked.
	reached := night.Collect(period.To - 1)
	d.Limits.WasStay = d.Limits.WasStay.Minus(reached.Intersect(d.missingNights()).Intersect(r.nonBooking))
	d.due(d.today.Add(1).Start(d.Zone).Add(-lastLook))
}

// noticeOn returns the nights that the site's notice period closes.
func (d *decision) noticeOn(blocks, unknown night.Set) ground.Findings {
	switch {
	case d.noticeDays() == 0:
		return nil
	case d.Options.NoticeDays == nil:
		return ground.Findings{ground.MovingNotice: blocks.Within(d.noticeNights())}
	}
	return ground.Findings{ground.SaidNotice: blocks.Union(unknown.Intersect(d.Limits.Notice.Unsold)).Within(d.noticeNights())}
}

// possibleNotice returns the unlabelled nights that may be the notice period: those
// that it reached unwatched, or a closure that keeps moving where none has been said.
func (d *decision) possibleNotice() night.Set {
	n := d.Limits.Notice
	possible := night.Span(d.today, valueOf(d.Options.NoticeDays))
	if d.Options.NoticeDays == nil && n.Start.Moves >= movesToAsk {
		possible = n.Front
	}
	unknown := d.heldNights(func(s *stay) bool { return d.undecided(s) && s.Label == ical.Unknown })
	return unknown.Within(possible).Intersect(d.claimedNights()).Minus(d.Limits.WasStay).Minus(d.missingNights())
}
