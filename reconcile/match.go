package reconcile

import (
	"slices"
	"time"

	"nightbook/ical"
	"nightbook/master/ground"
	"nightbook/master/night"
)

// farthestEast is where each day begins first.
var farthestEast = time.FixedZone("", 14*60*60)

// slot is one entry while its nights are being shared out among the stays.
type slot struct {
	ical.Entry

	free   night.Set // Not yet any stay's.
	owners []int     // Stays that have some of its nights, or are anchored to it.
}

// matching pairs the remembered stays with the feed's entries, night by night,
// so that identity survives new UIDs, merges and splits.
type matching struct {
	*decision

	slots   []slot
	found   []night.Set // For each stay, the nights that the feed shows for it.
	primary []*slot     // For each stay, the entry that best describes it.
}

// match brings the stays into line with the feed. Echoes make no stay.
func (d *decision) match(r reading, echoes night.Set) {
	m := matching{d, make([]slot, len(r.entries)), make([]night.Set, len(d.Stays)), make([]*slot, len(d.Stays))}
	for i, e := range r.entries {
		m.slots[i] = slot{Entry: e, free: night.SetOf(e.Nights).From(d.tonight)}
	}
	m.byName(r)
	m.byNights()
	for i := range m.slots {
		sl := &m.slots[i]
		if sl.Kind != ical.Booking {
			sl.free = sl.free.Minus(echoes)
		}
		for _, run := range sl.free.Runs() {
			owner := m.ownerOf(sl, run)
			s, nights := &d.Stays[owner], night.SetOf(run)
			s.Nights, m.found[owner] = s.Nights.Union(nights), m.found[owner].Union(nights)
		}
	}
	for i := range d.Stays {
		m.update(i, r)
	}
}

// byName anchors stays to entries by reservation code, or else by UID.
func (m *matching) byName(r reading) {
	entries := r.entries
	byCode := uniqueBy(entries, func(e ical.Entry) string { return e.Code })
	byUID := uniqueBy(entries, func(e ical.Entry) string { return e.UID })
	holders := make(map[string]int, len(m.Stays))
	for i := range m.Stays {
		holders[m.Stays[i].UID]++
	}
	for i := range m.Stays {
		s := &m.Stays[i]
		if s.Nights.Empty() && (m.opened[s.Ref] != nil || m.detached[s.Ref]) {
			continue
		}
		j, ok := byCode[s.Code]
		if !ok && holders[s.UID] == 1 { // The UID of a merged range names none of its stays.
			j, ok = byUID[s.UID]
			ok = ok && !codesDiffer(s, &m.slots[j]) && (s.Nights.Overlaps(m.slots[j].free) || movedTo(s, entries[j], r))
		}
		if ok {
			m.assign(i, &m.slots[j])
		}
	}
}

// movedTo reports whether an entry with a stay's UID, and none of its nights, is
// that stay on new dates. A label changes only in place, as when a request is
// accepted. And if the old nights are still closed, the UID belonged to a merged
// range that has since come apart. A stay that has ended can only be prolonged.
func movedTo(s *stay, e ical.Entry, r reading) bool {
	if s.Nights.Empty() {
		return s.Label == e.Kind && e.Nights.Contains(s.Dates.To-1)
	}
	return s.Label == e.Kind && (!notBooking(s) || !r.nonBooking.Overlaps(s.Nights))
}

func codesDiffer(s *stay, sl *slot) bool { return s.Code != "" && sl.Code != "" && s.Code != sl.Code }

// byNights gives stays the nights that they still lack from any entry of their
// kind, trying first for one with exactly their dates.
func (m *matching) byNights() {
	var needy []int
	for i := range m.Stays {
		s, anchor := &m.Stays[i], m.primary[i]
		// An anchored stay whose entry has moved, or is one reservation, is complete.
		complete := anchor != nil && (s.Code != "" || !s.Nights.Covers(m.coming(anchor.Nights)))
		if !complete && !m.renamed[s.Ref] && !m.found[i].Equal(s.Nights) {
			needy = append(needy, i)
		}
	}
	if len(needy) == 0 {
		return
	}
	m.freedLast(needy)
	// Only entries with nights to spare are searched, and each drops out once spent.
	byDates := map[night.Range][]*slot{}
	var open []*slot
	for j := range m.slots {
		if sl := &m.slots[j]; !sl.free.Empty() {
			dates := sl.free.From(m.today).Bounds()
			byDates[dates], open = append(byDates[dates], sl), append(open, sl)
		}
	}
	for _, i := range needy {
		dates := m.Stays[i].present().From(m.today).Bounds()
		byDates[dates] = m.draw(i, byDates[dates])
	}
	for _, i := range needy {
		open = m.draw(i, open)
	}
}

// draw lets a stay take what it lacks from the slots, and returns them less the
// spent ones at the front.
func (m *matching) draw(i int, slots []*slot) []*slot {
	for len(slots) > 0 && slots[0].free.Empty() {
		slots = slots[1:]
	}
	s := &m.Stays[i]
	lacking := s.Nights.Minus(m.found[i])
	bounds := lacking.Bounds()
	for _, sl := range slots {
		if lacking.Empty() {
			break
		}
		if sl.Nights.Overlaps(bounds) && sl.Kind == s.Label && !codesDiffer(s, sl) && sl.free.Overlaps(lacking) {
			m.assign(i, sl)
			lacking = s.Nights.Minus(m.found[i])
		}
	}
	return slots
}

func (m *matching) assign(i int, sl *slot) {
	share := m.Stays[i].Nights.Minus(m.found[i]).Intersect(sl.free)
	m.found[i], sl.free, sl.owners = m.found[i].Union(share), sl.free.Minus(share), append(sl.owners, i)
	if m.primary[i] == nil {
		m.primary[i] = sl
	}
}

// ownerOf returns the stay that a run of new nights belongs to: the one that it
// prolongs or that moved there, or else a new one. A run that joins two stays
// is a third guest between them, and one before a booking window is no part of it. An entry with a code is all one stay.
func (m *matching) ownerOf(sl *slot, run night.Range) int {
	if i := slices.IndexFunc(sl.owners, func(i int) bool { return sl.Code != "" && m.Stays[i].Code == sl.Code }); i >= 0 {
		return sl.owners[i]
	}
	candidates := slices.DeleteFunc(slices.Clone(sl.owners), func(i int) bool {
		return !m.found[i].Contains(run.From-1) && !m.found[i].Contains(run.To)
	})
	if len(candidates) == 0 {
		candidates = slices.DeleteFunc(slices.Clone(sl.owners), func(i int) bool { return !m.found[i].Empty() })
	}
	isWindow := func(i int) bool { return m.found[i].Intersect(m.beyondWindow()).Contains(run.To) }
	if len(candidates) == 1 && !m.hostDecided(&m.Stays[candidates[0]]) && !isWindow(candidates[0]) {
		return candidates[0]
	}
	m.LastRef++
	m.Stays = append(m.Stays, stay{Ref: m.LastRef, Label: sl.Kind})
	m.found, m.primary = append(m.found, night.Set{}), append(m.primary, sl)
	return len(m.Stays) - 1
}

// update copies what the feed says onto a stay, and notes what it lacks.
func (m *matching) update(i int, r reading) {
	s, found, sl := &m.Stays[i], m.found[i], m.primary[i]
	// A site to the east drops tonight from a stay in progress before our midnight.
	if night.At(m.Now, farthestEast) > m.today && s.Dates.From < m.today && s.kind() != ical.Block && s.present().Contains(m.today) &&
		found.Contains(m.today+1) && found.Bounds().To == s.Dates.To {
		found = found.Union(night.Collect(m.today))
	}
	// The night in progress may leave the feed at midnight. It is missing only if it was before, and the stay is not back.
	passing := s.Nights.Before(m.today)
	if found.Empty() {
		passing = passing.Minus(s.missing())
	}
	m.noteAbsence(s, s.Nights.Minus(found).Minus(passing), r)
	if found.Empty() {
		return
	}
	if sl.Kind == ical.Booking && s.Label != ical.Booking && s.Said != ground.IsGuest {
		s.Said = "" // The site now says that it is a guest.
	}
	s.Label, s.Summary = sl.Kind, sl.Summary
	s.rename(sl.UID)
	if sl.Code != "" {
		s.Code, s.Link = sl.Code, sl.Link
	}
	if sl.Code != "" || sl.Guest != (ical.Guest{}) {
		m.described[s.Ref] = sl.Entry
	}
	checkIn := s.Dates.From
	// An unlabelled entry may begin with the echo of the preparation nights before its guest.
	if s.Dates.Empty() || checkIn > m.tonight || checkIn == m.tonight && !notBooking(s) {
		checkIn = sl.Nights.From
	}
	s.Dates = found.Union(passing).Bounds()
	// A stay in progress keeps its check-in, though the site restarts it nightly.
	if s.Dates.From == m.tonight && checkIn < m.tonight {
		s.Dates.From = checkIn
	}
}

// renamesToChurn is on how many polls in a row a stay's UID must change before it
// is taken to mean nothing.
const renamesToChurn = 2

// rename follows the stay's UID, unless that is new on every fetch. Storing such
// a UID would make every poll a write.
func (s *stay) rename(uid string) {
	switch {
	case s.Renames == renamesToChurn:
	case s.UID == "" || s.UID == uid:
		s.UID, s.Renames = uid, 0
	default:
		s.UID, s.Renames = uid, s.Renames+1
		if s.Renames == renamesToChurn {
			s.UID = ""
		}
	}
}

func (d *decision) coming(dates night.Range) night.Range {
	return night.Range{From: max(dates.From, d.tonight), To: dates.To}
}
