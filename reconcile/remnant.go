package reconcile

import "nightbook/master/night"

// masked returns the nights that the site would show closed even if its own closure had gone.
func (d *decision) masked() night.Set { return d.maskedByNotice().Union(d.maskedByEcho()) }

func (d *decision) maskedByNotice() night.Set {
	if d.noticeDays() == 0 {
		return night.Set{}
	}
	return night.SetOf(d.noticeNights()).From(d.today)
}

// maskedByEcho returns the nights that we give for the sake of other beds than the closure
// takes: one room of the whole place, or the room that its guest was moved from.
func (d *decision) maskedByEcho() night.Set {
	if d.Echo.echoing() == NeverEchoes {
		return night.Set{}
	}
	moved := d.heldNights(func(s *stay) bool { return d.Edits[s.Ref].Moved })
	return d.Echo.given().Intersect(d.Inner.Taken.Union(moved)).From(d.today)
}

// noteRemnants notes the masked nights of a closure whose unmasked neighbours have just
// gone, or that had gone and are back with no others.
func (d *decision) noteRemnants(r reading) {
	held, missing := d.heldNights(notBooking), d.missingNights()
	masked := d.masked().Intersect(held).Intersect(r.nonBooking)
	if masked.Empty() || !r.whole() {
		return
	}
	if back := missing.Intersect(r.shown); back.Minus(masked).Empty() {
		d.Remnants = d.Remnants.Union(back)
	}
	d.noteRemnantsBeside(held.From(d.today).Minus(missing).Minus(r.shown), masked)
}

// noteRemnantsBeside notes each masked run that is next to nights which have gone.
func (d *decision) noteRemnantsBeside(gone, masked night.Set) {
	for _, run := range masked.Runs() {
		if gone.Contains(run.From-1) || gone.Contains(run.To) {
			d.Remnants = d.Remnants.Union(night.SetOf(run))
		}
	}
}

// noteHiddenEchoes notes the closures that may have lasted only as echoes of nights that we
// have just withdrawn, where the notice period would hide their end.
func (d *decision) noteHiddenEchoes() {
	if d.Echo.echoing() == NeverEchoes {
		return
	}
	withdrawn := nightsOf(d.Echo.Withdrawn, always).Intersect(d.maskedByNotice())
	d.Remnants = d.Remnants.Union(withdrawn.Intersect(d.heldNights(d.undecided)))
}

// possiblyGone returns the remnants that no other question covers: those behind the
// notice period first, since they have another answer.
func (d *decision) possiblyGone() night.Set {
	nights := d.Remnants.Intersect(d.heldNights(notBooking)).Minus(d.missingNights())
	if nights.Empty() {
		return nights
	}
	nights = nights.Minus(d.possibleNotice()).Minus(d.possibleEchoes())
	if near := nights.Intersect(d.maskedByNotice()); !near.Empty() {
		return near
	}
	return nights
}
