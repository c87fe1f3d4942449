package reconcile

import (
	"cmp"
	"slices"

	"nightbook/ical"
	"nightbook/master"
	"nightbook/master/ground"
	"nightbook/master/night"
)

// ExpectedStay is a stay that a file says this site has in the room, and that has no entry yet.
type ExpectedStay struct {
	ID    master.StayID
	Kind  ical.Kind
	Dates night.Range
}

// findExpected gives each expected stay its nights, if entries with no code have them all. The site
// may have run it together with its neighbours. An entry with a code is the calendar's to adopt.
func (d *decision) findExpected() {
	entries := len(d.Stays)
	for _, x := range d.Expected {
		shares := d.sharesOf(x, entries)
		if len(shares) == 0 {
			continue
		}
		first := d.Stays[shares[0].stay]
		d.LastRef++
		found := stay{Ref: d.LastRef, Label: first.Label, UID: first.UID, Summary: first.Summary, Dates: x.Dates, Nights: night.SetOf(d.coming(x.Dates))}
		if notBooking(&found) {
			found.Said = map[ical.Kind]ground.Answer{ical.Booking: ground.IsGuest, ical.Block: ground.IsBlock}[x.Kind]
		}
		for _, share := range shares {
			s := &d.Stays[share.stay]
			if d.open(s, share.nights, ground.Replaced); !s.Nights.Empty() {
				d.fitDates(s)
			}
		}
		d.Stays, d.found[found.Ref] = append(d.Stays, found), x.ID
		d.Remnants = d.Remnants.Minus(found.Nights)
		d.Echo.forgetLags(found.Nights)
	}
}

// share is the nights that one of the stays would give up.
type share struct {
	stay   int
	nights night.Set
}

// sharesOf returns how the first stays can make up an expected one, or nothing if they cannot.
func (d *decision) sharesOf(x ExpectedStay, entries int) (shares []share) {
	wanted := night.SetOf(d.coming(x.Dates))
	needed := wanted.From(min(d.today, x.Dates.To-1)) // The night in progress may have left the feed.
	var offered []int
	for i := range entries {
		if s := &d.Stays[i]; d.mayGiveTo(s, x) && s.present().Overlaps(needed) {
			offered = append(offered, i)
		}
	}
	misfit := func(i int) [2]int {
		has := d.Stays[i].present()
		return [2]int{needed.Minus(has).Len(), has.Minus(wanted).Len()}
	}
	slices.SortStableFunc(offered, func(a, b int) int { return cmp.Or(misfit(a)[0]-misfit(b)[0], misfit(a)[1]-misfit(b)[1]) })
	for _, i := range offered {
		s := &d.Stays[i]
		nights := s.present().Intersect(wanted)
		if !nights.Overlaps(needed) || !notBooking(s) && misfit(i) != [2]int{} { // A labelled booking is one whole stay.
			continue
		}
		shares, wanted = append(shares, share{i, nights}), wanted.Minus(nights)
		if !wanted.Overlaps(needed) {
			return shares
		}
	}
	return nil
}

// mayGiveTo reports whether nothing says that a stay is somebody else than an expected one.
func (d *decision) mayGiveTo(s *stay, x ExpectedStay) bool {
	_, edited := d.Edits[cmp.Or(d.splitFrom[s.Ref], s.Ref)]
	return !edited && mayBeAnybody(s) && (x.Kind == ical.Booking || s.Said == "" && notBooking(s))
}

func mayBeAnybody(s *stay) bool { return s.Code == "" && s.Label != ical.Block }

// unshown returns the nights of expected guests that a whole poll could have shown, and has no nameless entry for.
func (d *decision) unshown() map[master.StayID]night.Set {
	if len(d.Expected) == 0 {
		return nil
	}
	shown := d.heldNights(mayBeAnybody).Union(d.Echo.Nights)
	reach := night.Range{From: d.today, To: d.today.Add(d.Site.HorizonDays)}
	unshown := map[master.StayID]night.Set{}
	for _, x := range d.Expected {
		tooFar := d.Site.GuestHorizonDays > 0 && x.Dates.From >= d.today.Add(d.Site.GuestHorizonDays)
		if nights := night.SetOf(x.Dates).Within(reach).Minus(shown); !nights.Empty() && !tooFar && x.Kind != ical.Block {
			unshown[x.ID] = nights
		}
	}
	return unshown
}

// Disown forgets whose a stay was, once the calendar has taken its guest off the connection.
// What the feed still shows of it stays closed, as a new stay of nobody's.
func (m Memory) Disown(l Listing, c Calendar, ref Ref) Plan {
	d := m.decide(l, c)
	i := d.find(ref)
	if i < 0 {
		return d.plan()
	}
	s := &d.Stays[i]
	rest := stay{Label: s.Label, UID: s.UID, Summary: s.Summary, Nights: s.present()}
	s.Slept = night.Set{}
	s.keep(night.Set{})
	if !rest.Nights.Empty() {
		d.LastRef++
		rest.Ref, rest.Dates = d.LastRef, rest.Nights.Bounds()
		d.Stays = append(d.Stays, rest)
	}
	return d.plan()
}
