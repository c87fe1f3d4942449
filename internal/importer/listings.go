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

// Listing is a title in a site's download, with the rooms that it was taken for.
type Listing struct {
	Site, Title string
	Subject     string // Of the question whose answer would change it.
	Rooms       []Choice
	Learned     bool // The import remembers it from now on.
}

// Key is that of the answer that changes the listing's rooms.
func (l Listing) Key() string { return AnswerKey(AsksRoom, l.Subject) }

// Values are the answers that would name its rooms.
func (l Listing) Values() (values []string) {
	for _, room := range l.Rooms {
		values = append(values, room.Value)
	}
	return values
}

// listing is a title that is being matched to a room.
type listing struct {
	site, title string
	file        *sheet // Set if the title may mean another room in another file.

	fed, typed []*accountRoom // The rooms in which its codes are here: on stays that the site shows now, and on any others.
	rooms      listingRooms   // Nil until it is matched.
	again      string         // See [Question].
	answered   bool
	putRight   bool // The person has given it other rooms than the remembered ones.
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
	if len(known.rooms) == 0 {
		p.leaveOutReservations()
		return
	}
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

// leaveOutReservations says once for each file that the account has no rooms.
func (p *Plan) leaveOutReservations() {
	told := map[*sheet]bool{}
	for _, res := range p.reservations {
		if !told[res.sheet] {
			_ = p.Report.addProblem(Place{sheet: res.sheet}, refusal.New(refusal.Invalid, "import.no_rooms"))
		}
		p.Report.leaveOut(res.Place)
		told[res.sheet], p.faulty[res.Place], p.Report.NeedsRooms = true, true, true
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

// match finds a listing's rooms: by the person's answer, by what is remembered unless the site's own
// codes contradict it, by those codes, by a room's name, or by the codes of stays that were typed or imported.
func (m *listingMatch) match(l *listing) {
	remembered, wasRemembered := m.known.remembered[titleKey{l.site, NameKey(l.title)}]
	answer := m.answerFor(l)
	named := slices.DeleteFunc(m.known.named(l.title), func(r *accountRoom) bool {
		return len(m.propertiesOf[l.file]) > 0 && !slices.Contains(m.propertiesOf[l.file], r.property)
	})
	trusted := remembered != nil && m.holdsFor(l, remembered)
	byName := false
	switch {
	case answer != nil:
		var mixed bool
		if l.rooms, mixed = m.known.answered(answer); mixed {
			l.again = "mixed"
		}
		l.answered, l.putRight = true, remembered != nil && !slices.Equal(l.rooms, remembered)
	case trusted && remembered.include(l.fed):
		l.rooms = remembered
	case len(l.fed) > 1, trusted:
		l.again = "contradicted"
	case len(l.fed) == 1:
		l.rooms = l.fed
	case len(named) == 1:
		l.rooms, byName = named, true
	case len(l.typed) == 1:
		l.rooms = l.typed
	case l.title == "" && len(m.known.rooms) == 1:
		l.rooms = m.known.rooms
	case remembered != nil:
		l.again = "shared"
	case wasRemembered:
		l.again = "deleted"
	}
	if l.rooms == nil {
		return
	}
	learned := l.title != "" && !slices.Equal(l.rooms, remembered) && !byName
	m.Report.Listings = append(m.Report.Listings, Listing{Site: l.site, Title: l.title, Subject: l.subject(), Rooms: choicesOf(l.rooms), Learned: learned})
}

// answerFor returns the names that the person has given for a listing's rooms, if any.
func (m *listingMatch) answerFor(l *listing) (names []string) {
	for _, subject := range []string{l.title, l.site + ":" + l.title, l.subject()} {
		key := AnswerKey(AsksRoom, subject)
		if given, ok := m.Answers[key]; ok {
			names, m.used[key] = strings.Split(given, "\n"), true
		}
	}
	return names
}

// holdsFor reports whether what is remembered of a title is known not to be about another property's file.
func (m *listingMatch) holdsFor(l *listing, remembered listingRooms) bool {
	switch {
	case l.file == nil:
		return true
	case remembered.areNone():
		return len(m.propertiesOf[l.file]) > 0 && len(l.fed)+len(l.typed) == 0
	}
	return slices.Contains(m.propertiesOf[l.file], remembered[0].property)
}

// roomsOf returns the rooms that one share of a reservation may be in, or nil. The site's calendar knows best where its guest is.
func (m *listingMatch) roomsOf(res *reservation, l *listing) listingRooms {
	stay, here := m.known.onlyRoomOf(res)
	switch {
	case !here || res.Units > 1, slices.Contains(l.rooms, stay.room):
	case stay.fed && l.rooms != nil:
		m.Report.Note(res.Place, "room", "import.note.room_by_code", "Site", m.siteName(res.Source), "Room", stay.room.name)
		return listingRooms{stay.room}
	case stay.fed, res.Cancelled:
		return listingRooms{stay.room}
	}
	return l.rooms
}

func (m *listingMatch) place(res *reservation) {
	var placed []Booking
	var property *accountProperty
	ended, units := res.Cancelled || m.isPast(res.Booking), 0
	for _, s := range m.sharesOf(res) {
		l := m.listingOf(res, s.title)
		units += s.units
		switch rooms := m.roomsOf(res, l); {
		case rooms.areNone(), rooms == nil && res.Cancelled && !res.hasFee():
		case rooms == nil:
			m.ask(res.Place, m.question(l))
		case property != nil && property != rooms[0].property:
			_ = m.Report.addProblem(res.Place, refusal.BadField("room", "import.two_properties"))
			return
		default:
			res.roomPutRight, property = l.putRight, rooms[0].property
			placed = m.withShare(placed, res, l, rooms, s.units)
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

// withShare adds units of a listing to a reservation's bookings. Only the first has its party and amounts. If
// the rooms are too few, the person is asked, and if she has answered, the row is taken as far as it fits.
func (m *listingMatch) withShare(placed []Booking, res *reservation, l *listing, rooms listingRooms, units int) []Booking {
	b := res.Booking
	b.Room, b.listingRooms, b.Units = rooms[0].name, rooms.names(), 0
	if len(placed) > 0 {
		b.Guest.Party, b.details = 0, maps.Clone(b.details)
	}
	i := slices.IndexFunc(placed, func(other Booking) bool { return slices.Equal(other.listingRooms, b.listingRooms) })
	if i < 0 {
		i, placed = len(placed), append(placed, b)
	}
	units += placed[i].Units
	placed[i].Units = min(units, rooms.units())
	switch {
	case units <= rooms.units(), res.Cancelled:
	case l.answered:
		_ = m.Report.addProblem(res.Place, refusal.BadField("units", "import.too_few_rooms", "Given", units, "Has", rooms.units()))
	default:
		l.again = "too_few"
		m.ask(res.Place, m.question(l))
	}
	return placed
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
	likely := slices.Concat(l.rooms, l.fed, l.typed)
	if remembered := m.known.remembered[titleKey{l.site, NameKey(l.title)}]; !remembered.areNone() {
		likely = append(likely, remembered...)
	}
	title := " " + plainWords(l.title) + " "
	for _, room := range m.known.rooms {
		if strings.Contains(title, " "+cmp.Or(room.words, room.name)+" ") {
			likely = append(likely, room)
		}
	}
	return Question{Kind: AsksRoom, Subject: l.subject(), Cell: l.title, Site: l.site, Again: l.again, Choices: choicesOf(likely)}
}
