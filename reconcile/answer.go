package reconcile

import (
	"nightbook/ical"
	"nightbook/master/ground"
	"nightbook/master/night"
	"nightbook/master/refusal"
)

// Ruling is the host's word on some of a stay's nights. It lapses when they leave
// the feed, and never covers nights that join them later.
type Ruling struct {
	Ref    Ref
	Answer ground.Answer
	Nights night.Range // Empty means all of them.
}

// Answers returns what the host can say of a stay that would change something.
func (m Memory) Answers(ref Ref, tonight night.Night) (answers []ground.Answer) {
	s := m.s.from(tonight)
	i := s.find(ref)
	if i < 0 || !notBooking(&s.Stays[i]) {
		return nil
	}
	st := &s.Stays[i]
	for _, a := range []struct {
		ground.Answer

		fits bool
	}{
		{ground.IsGuest, st.Said != ground.IsGuest},
		{ground.IsBlock, st.kind() != ical.Block || !st.Claimed.Equal(st.Nights)},
		{ground.SiteOnly, !st.Claimed.Empty()},
		{ground.IsEcho, st.Nights.Overlaps(s.Echo.given())},
		{ground.Apart, st.Nights.Len() > 1},
	} {
		if a.fits {
			answers = append(answers, a.Answer)
		}
	}
	return answers
}

// ApplyRuling applies a ruling. Nights that are only part of a stay become a stay of their
// own; the Ref returned is the one that has them. The error is fit to show.
func (m Memory) ApplyRuling(l Listing, c Calendar, ruling Ruling) (Plan, Ref, error) {
	d := m.decide(l, c)
	i := d.find(ruling.Ref)
	if i < 0 {
		return Plan{}, 0, refusal.New(refusal.Conflict, "feed_stay.no_nights_left")
	}
	if all := ruling.Nights.Empty() || d.Stays[i].Nights.Minus(night.SetOf(ruling.Nights)).Empty(); all && ruling.Answer == ground.IsGuest {
		d.splitOff(i, d.beyondWindow())
	}
	s := &d.Stays[i]
	nights := s.Nights
	if !ruling.Nights.Empty() {
		nights = nights.Within(ruling.Nights)
	}
	if nights.Empty() {
		return Plan{}, 0, refusal.New(refusal.Conflict, "feed_stay.no_such_nights", "Dates", ruling.Nights)
	}
	if s.Label == ical.Booking && ruling.Answer != ground.IsGuest && ruling.Answer != ground.Release {
		return Plan{}, 0, refusal.New(refusal.Conflict, "feed_stay.site_says_guest")
	}
	ref := s.Ref
	switch ruling.Answer {
	case ground.Release:
		if !s.missing().Overlaps(nights) {
			return Plan{}, 0, refusal.New(refusal.Conflict, "feed_stay.still_closed")
		}
		d.open(s, s.missing().Intersect(nights), ground.SaidFree)
	case ground.IsEcho:
		d.sayEcho(s, nights)
		d.Echo.HostSet = Echoes
	case ground.Unsure:
		s.Said, d.Limits.WasStay = "", d.Limits.WasStay.Union(nights)
	case ground.SiteOnly, ground.IsGuest, ground.IsBlock, ground.Apart:
		ref = d.say(i, nights, ruling.Answer)
	default:
		return Plan{}, 0, refusal.New(refusal.Conflict, "feed_stay.unknown_answer", "Answer", ruling.Answer)
	}
	return d.plan(), ref, nil
}

// say records a word on some of a stay's nights, and returns the stay that then has them.
// A word on the feed's far end covers the nights that the site adds there daily.
func (d *decision) say(i int, nights night.Set, answer ground.Answer) Ref {
	s, w := &d.Stays[i], &d.Limits.Window
	if atFarEnd := d.undecided(s) && nights.Contains(w.Tail.To-1); atFarEnd && answer == ground.SiteOnly {
		w.Said, w.Edge, d.Limits.WasStay = answer, nights.Bounds().From, d.Limits.WasStay.Minus(nights)
		w.Distance = min(w.Distance, w.Edge.Sub(d.today))
		return s.Ref
	} else if atFarEnd && answer == ground.IsBlock {
		w.Said = answer
	}
	if !nights.Equal(s.Nights) {
		s = d.split(i, nights)
	}
	if answer != ground.Apart {
		s.Said, d.Remnants = answer, d.Remnants.Minus(nights)
		d.Echo.forgetLags(nights)
	}
	return s.Ref
}

func (d *decision) sayEcho(s *stay, nights night.Set) {
	e, shown := &d.Echo, nights.Minus(s.missing())
	if e.HostConfirmed.Empty() {
		e.HostSetBefore = e.HostSet
	}
	e.Nights, e.HostConfirmed = e.Nights.Union(shown), e.HostConfirmed.Union(shown)
	e.Withdrawn, e.Orphaned = without(e.Withdrawn, nights), without(e.Orphaned, nights)
	d.open(s, nights, ground.SaidEcho)
	d.noteRemnantsBeside(nights, d.masked().Intersect(d.heldNights(notBooking)))
}

// UndoEcho takes back the host's word that some nights are an echo. They are the site's own again.
func (m Memory) UndoEcho(l Listing, c Calendar, nights night.Set) Plan {
	d := m.decide(l, c)
	for _, run := range nights.Intersect(d.Echo.HostConfirmed).Runs() {
		d.LastRef++
		d.Stays = append(d.Stays, stay{Ref: d.LastRef, Label: ical.Unknown, Dates: run, Nights: night.SetOf(run)})
		d.Echo.Nights = d.Echo.Nights.Minus(night.SetOf(run))
	}
	if e := &d.Echo; !e.HostConfirmed.Empty() && !e.HostConfirmed.Overlaps(e.Nights) {
		e.HostSet = e.HostSetBefore
	}
	return d.plan()
}

// Answer applies one of the answers that a question offers. An answer
// about one of the [ListingOptions] is kept, so that it is not asked again.
func (m Memory) Answer(l Listing, c Calendar, topic Topic, answer ground.Answer) Plan {
	d := m.decide(l, c)
	nights := d.Asked[topic].From(d.tonight)
	if answer == ground.Release {
		d.releaseNow(nights)
		return d.plan()
	}
	d.learnOption(topic, nights, answer == ground.SiteOnly)
	d.findSiteOnly()
	if answer == ground.SiteOnly {
		nights = nights.Minus(d.limitsAndLinks())
	}
	for i := range len(d.Stays) {
		s := &d.Stays[i]
		asked := d.undecided(s) || topic == MaybeGone && notBooking(s)
		switch own := s.Nights.Intersect(nights); {
		case own.Empty() || !asked:
		case answer == ground.IsEcho:
			d.sayEcho(s, own)
		case topic == MaybeEcho: // A guest is not cut in three around the nights that were asked about.
			d.say(i, s.Claimed, answer)
		default:
			d.say(i, own, answer)
		}
	}
	return d.plan()
}

// learnOption takes from an answer what it says of the listing.
func (d *decision) learnOption(topic Topic, nights night.Set, confirmed bool) {
	o, l := &d.Options, &d.Limits
	lengthOr0 := func(days int) *int {
		if confirmed {
			return &days
		}
		return new(0)
	}
	switch topic {
	case NoticePeriod:
		if o.NoticeDays == nil {
			o.NoticeDays = lengthOr0(l.Notice.Front.Len())
		}
		if confirmed {
			l.Notice.Unsold = l.Notice.Unsold.Union(nights)
		}
	case LinkedRoom:
		if confirmed {
			o.LinksRooms = &confirmed
		}
	case SiteLimit:
		if !d.SiteOnly[ground.MovingWindow].Empty() && confirmed {
			l.Window.Said = ground.SiteOnly
		} else if !d.SiteOnly[ground.MovingWindow].Empty() {
			o.WindowDays = new(0)
		}
		if !d.SiteOnly[ground.MovingNotice].Empty() {
			o.NoticeDays = lengthOr0(l.Notice.Learned)
		}
	}
}

// ReleaseNow takes the host's word that what has left the feed is gone, and that
// the echoes of withdrawn closures hide no sale. Within narrows it to some nights.
func (m Memory) ReleaseNow(l Listing, c Calendar, within night.Range) Plan {
	d := m.decide(l, c)
	nights := d.missingNights().Union(d.Echo.Nights)
	if !within.Empty() {
		nights = nights.Within(within)
	}
	d.releaseNow(nights)
	echoes := nights.Intersect(d.Echo.Nights)
	d.Echo.HostReleased = d.Echo.HostReleased.Union(echoes.Minus(d.closedOf(echoes)))
	return d.plan()
}

func (d *decision) releaseNow(nights night.Set) {
	for i := range d.Stays {
		d.open(&d.Stays[i], d.Stays[i].missing().Intersect(nights), ground.SaidFree)
	}
}

// Refresh works out the claims again after the listing has changed.
func (m Memory) Refresh(l Listing, c Calendar) Plan { return m.decide(l, c).plan() }
