package importer

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"nightbook/master/refusal"
)

// NoRoom is the answer that a listing is none of the account's rooms.
const NoRoom = "none"

// Listing is a title in a site's download, with the room that it was taken for.
type Listing struct {
	Site, Title string
	Subject     string // Of the question whose answer would change it.
	Room        Choice
	Learned     bool // The import remembers it from now on.
}

// Key is that of the answer that changes the listing's room.
func (l Listing) Key() string { return AnswerKey(AsksRoom, l.Subject) }

// listing is a title that is being matched to a room.
type listing struct {
	site, title string
	file        *sheet // Set if the title may mean another room in another file.

	fed, typed []*accountRoom // The rooms in which its codes are here: on stays that the site shows now, and on any others.
	room       *accountRoom   // Nil until it is matched.
	again      string         // See [Question].
	putRight   bool           // The person has given it another room than the remembered one.
}

func (l *listing) subject() string {
	if l.file != nil {
		return strings.TrimSuffix(l.file.name+":"+l.title, ":")
	}
	return l.site + ":" + l.title
}

// listingMatch places the downloads' reservations in an account's rooms.
type listingMatch struct {
	*Plan

	known    accountRooms
	listings map[string]*listing // By the key of their answer.
	ordered  []*listing
	used     map[string]bool // The keys of the answers that name a listing.
	// propertiesOf has, for each file, the properties in which its codes are here.
	propertiesOf map[*sheet][]*accountProperty
}

// placeReservations hands each reservation to the property of its room, and asks about the listings that have none.
func (p *Plan) placeReservations(known accountRooms) {
	m := listingMatch{Plan: p, known: known, listings: map[string]*listing{}, used: map[string]bool{}, propertiesOf: map[*sheet][]*accountProperty{}}
	for _, res := range p.reservations {
		m.gatherCodes(res)
	}
	for _, l := range m.ordered {
		m.match(l)
	}
	for _, res := range p.reservations {
		m.place(res)
	}
	for _, planned := range p.Properties {
		groupRooms(planned.Bookings)
	}
	for _, key := range slices.Sorted(maps.Keys(p.Answers)) {
		if title, ofRoom := strings.CutPrefix(key, AnswerKey(AsksRoom, "")); ofRoom && !m.used[key] {
			p.Report.Note(Place{sheet: p.reservations[0].sheet}, "", "import.note.no_such_listing", "Title", title)
		}
	}
	if len(p.Report.Listings)+len(p.questions.List) > 0 {
		p.Report.RoomChoices = choicesOf(known.rooms)
		p.questions.Rooms = p.Report.RoomChoices
	}
}

func (m *listingMatch) sharesOf(res *reservation) []share {
	return res.shares(func(title string) bool {
		_, remembered := m.known.remembered[titleKey{res.Source, NameKey(title)}]
		return remembered || len(m.known.named(title)) > 0
	})
}

// listingOf returns the listing that a title stands for. A site that gives a file for each property
// may use one title in several, and a file with no titles says nothing of any other.
func (m *listingMatch) listingOf(res *reservation, title string) *listing {
	l := &listing{site: res.Source, title: title}
	if title == "" || res.sheet.layout.onePropertyAFile && m.known.inSeveralProperties() {
		l.file = res.sheet
	}
	key := AnswerKey(AsksRoom, l.subject())
	if m.listings[key] == nil {
		m.listings[key], m.ordered = l, append(m.ordered, l)
	}
	return m.listings[key]
}

// gatherCodes notes where a reservation is here already. One of several rooms shows nothing of a listing.
func (m *listingMatch) gatherCodes(res *reservation) {
	for _, s := range m.sharesOf(res) {
		m.listingOf(res, s.title)
	}
	for _, s := range m.known.staysOf(res) {
		if known := m.propertiesOf[res.sheet]; !slices.Contains(known, s.room.property) {
			m.propertiesOf[res.sheet] = append(known, s.room.property)
		}
	}
	stay, here := m.known.onlyRoomOf(res)
	if !here || res.Units > 1 {
		return
	}
	l := m.listingOf(res, res.Room)
	rooms := &l.typed
	if stay.fed && !m.isPast(res.Booking) { // The title may have been another room's then.
		rooms = &l.fed
	}
	if !slices.Contains(*rooms, stay.room) {
		*rooms = append(*rooms, stay.room)
	}
}

// match finds a listing's room: by the person's answer, by what is remembered unless the site's own
// codes contradict it, by those codes, by a room's name, or by the codes of stays that were typed or imported.
func (m *listingMatch) match(l *listing) {
	remembered, wasRemembered := m.known.remembered[titleKey{l.site, NameKey(l.title)}]
	answer, answered := m.answerFor(l)
	named := slices.DeleteFunc(m.known.named(l.title), func(r *accountRoom) bool {
		return len(m.propertiesOf[l.file]) > 0 && !slices.Contains(m.propertiesOf[l.file], r.property)
	})
	trusted := remembered != nil && m.holdsFor(l, remembered)
	byName := false
	switch {
	case answered:
		l.room, l.putRight = answer, remembered != nil && answer != remembered
	case len(l.fed) > 1, len(l.fed) == 1 && trusted && remembered != l.fed[0]:
		l.again = "contradicted"
	case len(l.fed) == 1:
		l.room = l.fed[0]
	case trusted:
		l.room = remembered
	case len(named) == 1:
		l.room, byName = named[0], true
	case len(l.typed) == 1:
		l.room = l.typed[0]
	case l.title == "" && len(m.known.rooms) == 1:
		l.room = m.known.rooms[0]
	case remembered != nil:
		l.again = "shared"
	case wasRemembered:
		l.again = "deleted"
	}
	if l.room == nil {
		return
	}
	learned := l.title != "" && l.room != remembered && !byName
	m.Report.Listings = append(m.Report.Listings, Listing{Site: l.site, Title: l.title, Subject: l.subject(), Room: l.room.choice(), Learned: learned})
}

// answerFor returns the room that the person has given for a listing. It is nil if she has named none of the account's.
func (m *listingMatch) answerFor(l *listing) (room *accountRoom, answered bool) {
	for _, subject := range []string{l.title, l.site + ":" + l.title, l.subject()} {
		key := AnswerKey(AsksRoom, subject)
		if given, ok := m.Answers[key]; ok {
			room, answered, m.used[key] = m.known.chosen(given), true, true
		}
	}
	return room, answered
}

// holdsFor reports whether what is remembered of a title is known not to be about another property's file.
func (m *listingMatch) holdsFor(l *listing, remembered *accountRoom) bool {
	switch {
	case l.file == nil:
		return true
	case remembered == noRoom:
		return len(m.propertiesOf[l.file]) > 0 && len(l.fed)+len(l.typed) == 0
	}
	return slices.Contains(m.propertiesOf[l.file], remembered.property)
}

// roomOf returns the room of one share of a reservation, or nil. The site's calendar knows best where its guest is.
func (m *listingMatch) roomOf(res *reservation, l *listing) *accountRoom {
	stay, here := m.known.onlyRoomOf(res)
	switch {
	case !here || res.Units > 1:
	case stay.fed && l.room != nil && l.room != stay.room:
		m.Report.Note(res.Place, "room", "import.note.room_by_code", "Site", m.siteName(res.Source), "Room", stay.room.name)
		return stay.room
	case stay.fed, res.Cancelled:
		return stay.room
	}
	return l.room
}

func (m *listingMatch) place(res *reservation) {
	var placed []Booking
	var property *accountProperty
	ended, units := res.Cancelled || m.isPast(res.Booking), 0
	for _, s := range m.sharesOf(res) {
		l := m.listingOf(res, s.title)
		units += s.units
		switch room := m.roomOf(res, l); {
		case room == noRoom, room == nil && res.Cancelled:
		case room == nil && len(m.known.rooms) == 0:
			_ = m.Report.addProblem(res.Place, refusal.BadField("room", "import.no_rooms"))
			return
		case room == nil:
			m.ask(res.Place, m.question(l))
		case property != nil && property != room.property:
			_ = m.Report.addProblem(res.Place, refusal.BadField("room", "import.two_properties"))
			return
		default:
			res.roomPutRight = l.putRight
			property, placed = room.property, withShare(placed, res.Booking, room.name, s.units)
		}
	}
	if !ended {
		m.noteStaysElsewhere(res, property)
	}
	switch {
	case len(placed) > 0:
		m.handOver(res, property, placed, units)
	case res.Cancelled:
		m.Report.skipBooking(res.Place, IsCancelled)
	case ended:
		m.Report.skipBooking(res.Place, IsPast)
	default:
		m.Report.passOver(res.Place, IsOtherRoom)
	}
}

// withShare adds units of a room to a reservation's bookings. Only the first has its party and amounts.
func withShare(placed []Booking, b Booking, room string, units int) []Booking {
	if i := slices.IndexFunc(placed, func(other Booking) bool { return other.Room == room }); i >= 0 {
		placed[i].Units += units
		return placed
	}
	b.Room, b.Units = room, units
	if len(placed) > 0 {
		b.Guest.Party, b.details = 0, maps.Clone(b.details)
	}
	return append(placed, b)
}

func (m *listingMatch) handOver(res *reservation, property *accountProperty, placed []Booking, units int) {
	if !res.Cancelled {
		m.addAmounts(res, property.currency)
		if units < res.Units {
			m.Report.Note(res.Place, "units", "import.note.rooms_unnamed", "Given", res.Units, "Named", units)
		}
	}
	if property.planned == nil {
		property.planned = m.propertyNamed(res.Place, "", property.name)
	}
	m.addRow(property.planned, res.Place)
	property.planned.Bookings = append(property.planned.Bookings, placed...)
}

// noteStaysElsewhere is for a listing whose room has been put right: an import moves no stay out of its property.
func (m *listingMatch) noteStaysElsewhere(res *reservation, property *accountProperty) {
	for _, stay := range m.known.staysOf(res) {
		if stay.room.property != property {
			m.Report.Note(res.Place, "room", "import.note.also_here", "Room", stay.room.name, "Property", stay.room.property.name)
		}
	}
}

// question puts first the rooms that the codes or the memory point to, and those that the title mentions.
func (m *listingMatch) question(l *listing) Question {
	likely := slices.Concat(l.fed, l.typed)
	if remembered := m.known.remembered[titleKey{l.site, NameKey(l.title)}]; remembered != nil && remembered != noRoom {
		likely = append(likely, remembered)
	}
	title := " " + plainWords(l.title) + " "
	for _, room := range m.known.rooms {
		if strings.Contains(title, " "+cmp.Or(room.words, room.name)+" ") {
			likely = append(likely, room)
		}
	}
	return Question{Kind: AsksRoom, Subject: l.subject(), Cell: l.title, Site: l.site, Again: l.again, Choices: choicesOf(likely)}
}
