package importer

import (
	"cmp"
	"slices"
	"strings"

	"nightbook/channels"
	"nightbook/channels/feed"
	"nightbook/ical"
	"nightbook/master"
	"nightbook/master/refusal"
)

// defaultSleeps and defaultGrade are for a room whose row does not say.
const defaultSleeps, defaultGrade = 2, 3

// Room is a room with its links, from one row or several. A zero value was not given.
type Room struct {
	Place // Where it is first named.

	Name                          string
	Price                         Amount
	Sleeps, Units, MinStay, Grade int
	Features, Contains            []string
	Feeds                         []Feed

	details details
}

// Feed is a room's listing on a site.
type Feed struct {
	Place
	feed.Options

	Field    string // The column that has its link.
	Site     string
	Identity string // Of its link; empty if it has none.
	ByHand   bool
}

// applyTo returns base with what the sheet says in place of its own, but for the contents.
func (r *Room) applyTo(base master.RoomDetails, currency string) (d master.RoomDetails, err error) {
	d = base
	d.Name, d.Sleeps, d.Units = cmp.Or(base.Name, r.Name), cmp.Or(r.Sleeps, base.Sleeps, defaultSleeps), cmp.Or(r.Units, base.Units, 1)
	d.MinStay, d.Grade = cmp.Or(r.MinStay, base.MinStay, 1), cmp.Or(r.Grade, base.Grade, defaultGrade)
	if r.Features != nil {
		d.Features = r.Features
	}
	if r.Price.Given() {
		d.Price, err = r.Price.In(currency)
	} else if base.Name == "" {
		err = refusal.BadField("price", "sheet.price_needed")
	}
	return d, err
}

// readRooms takes a blank property or room for the one above, as merged cells are saved.
func (p *Plan) readRooms(s *sheet) {
	var account, property, room string
	for r := range s.all() {
		feeds := p.readFeeds(r)
		if name := r.name("property"); name != "" {
			if !sameName(name, property) {
				room = ""
			}
			account, property = r.name("account"), name
		}
		if name := r.name("room"); name != "" || len(feeds) == 0 {
			room = name
		}
		if property == "" {
			r.require("property")
		} else if room == "" && (len(feeds) > 0 || r.value("timezone") == "") {
			r.require("room")
		}
		house := master.PropertyDetails{
			Town: r.name("town"), Phone: r.identifier("phone", &p.Report), Timezone: r.value("timezone"), Currency: strings.ToUpper(r.value("currency")),
			Latitude: r.decimal("latitude"), Longitude: r.decimal("longitude"),
			TakesRescues: orZero(r.flag("takes_rescues")), RefuseUnchecked: orZero(r.flag("refuse_unchecked")), KeptFromApps: orZero(r.flag("kept_from_apps")),
		}
		said := Room{
			Place: r.Place, Name: room, Price: r.amount("price"), Sleeps: r.positive("sleeps"), Units: r.positive("units"),
			MinStay: r.positive("min_stay"), Grade: r.positive("grade"), Features: r.list("features"), Contains: r.list("contains"),
			details: details{},
		}
		if !r.valid(&p.Report) {
			continue
		}
		planned := p.property(r.Place, account, property)
		if planned.mergeDetails(r, house); !r.valid(&p.Report) {
			continue
		}
		planned.details.merge(r.details(propertyDetailColumns), &p.Report)
		if room == "" {
			continue
		}
		if listed := planned.room(r, said); r.valid(&p.Report) {
			listed.details.merge(r.details(roomDetailColumns), &p.Report)
			p.addFeeds(listed, feeds)
		}
	}
}

func (r *row) positive(field string) int {
	n := r.count(field)
	if n != nil && *n == 0 {
		r.fault(refusal.BadField(field, "sheet.not_positive"))
	}
	return orZero(n)
}

// agree fills in what was not known, and faults a row that says otherwise.
func agree[T comparable](r *row, first Place, field string, known *T, said T) {
	var none T
	if *known = cmp.Or(*known, said); said != none && said != *known {
		r.fault(refusal.BadField(field, "sheet.differs_from_row", "Row", first.Row))
	}
}

func (p *Property) mergeDetails(r *row, said master.PropertyDetails) {
	p.Listed = true
	if sameName(p.Town, said.Town) {
		said.Town = p.Town
	}
	agree(r, p.Place, "town", &p.Town, said.Town)
	agree(r, p.Place, "timezone", &p.Timezone, said.Timezone)
	agree(r, p.Place, "currency", &p.Currency, said.Currency)
	p.Phone, p.Latitude, p.Longitude = cmp.Or(p.Phone, said.Phone), cmp.Or(p.Latitude, said.Latitude), cmp.Or(p.Longitude, said.Longitude)
	p.TakesRescues, p.RefuseUnchecked = p.TakesRescues || said.TakesRescues, p.RefuseUnchecked || said.RefuseUnchecked
	p.KeptFromApps = p.KeptFromApps || said.KeptFromApps
}

func (p *Property) room(r *row, said Room) *Room {
	i := slices.IndexFunc(p.Rooms, func(room *Room) bool { return sameName(room.Name, said.Name) })
	if i < 0 {
		p.Rooms = append(p.Rooms, &said)
		return &said
	}
	room := p.Rooms[i]
	if room.Price.equals(said.Price) {
		said.Price = room.Price
	}
	agree(r, room.Place, "price", &room.Price.cell, said.Price.cell)
	agree(r, room.Place, "sleeps", &room.Sleeps, said.Sleeps)
	agree(r, room.Place, "units", &room.Units, said.Units)
	agree(r, room.Place, "min_stay", &room.MinStay, said.MinStay)
	agree(r, room.Place, "grade", &room.Grade, said.Grade)
	if room.Features == nil {
		room.Features = said.Features
	}
	if room.Contains == nil {
		room.Contains = said.Contains
	}
	return room
}

// readFeeds returns the row's links. A bad one is left out, and the room is not.
func (p *Plan) readFeeds(r *row) (feeds []Feed) {
	base := Feed{Place: r.Place, ByHand: orZero(r.flag("by_hand"))}
	base.IgnoreBlocks, base.EndIsLastNight = r.flag("ignore_blocks"), r.flag("end_is_last_night")
	add := func(field, site string) {
		f := base
		f.Field, f.Site = field, site
		if pasted := r.value(field); pasted != "" {
			f.ImportURL = &pasted
		}
		feeds = append(feeds, f)
	}
	if r.value(linkField) != "" || r.value("site") != "" && len(r.sheet.sites) == 0 {
		add(linkField, p.site(r))
	}
	for _, site := range r.sheet.sites {
		if r.value(siteField(site)) != "" {
			add(siteField(site), site)
		}
	}
	return feeds
}

// site reads a site that we know by its name, and makes an id for any other.
func (p *Plan) site(r *row) string {
	name := r.value("site")
	if r.sheet.exported && channels.CheckSite(name) == nil {
		return name
	}
	id, seen := p.siteIDs[name]
	if !seen {
		id = siteID(p.sites, name)
		p.siteIDs[name] = id
	}
	return id
}

func siteID(sites *ical.Sites, name string) string {
	if id, ok := siteNamed(sites, name); ok || name == "" {
		return id
	}
	if id := strings.ToLower(strings.Join(strings.Fields(name), "-")); channels.CheckSite(id) == nil {
		return id
	}
	return OtherSite
}

// OtherSite is the id of any calendar that we know nothing about.
const OtherSite = "other"

func (p *Plan) addFeeds(room *Room, feeds []Feed) {
	for _, f := range feeds {
		if err := p.identify(&f, room); err != nil {
			_ = p.Report.addProblem(f.Place, f.blameColumn(err))
		} else if !slices.ContainsFunc(room.Feeds, func(other Feed) bool { return other.Identity == f.Identity && other.Site == f.Site }) {
			room.Feeds = append(room.Feeds, f)
		}
	}
}

// identify reads a feed's link, which may also say what its site is.
func (p *Plan) identify(f *Feed, room *Room) error {
	if f.ImportURL == nil {
		return nil
	}
	link, err := feed.ParseLink(*f.ImportURL)
	if err != nil {
		return err
	}
	owner, known := link.Site(p.sites)
	if named, profiled := p.sites.Get(f.Site); known && profiled && !owner.Personal && f.Site != OtherSite && owner.ID != f.Site {
		return refusal.BadField(linkField, "sheet.link_of_other_site", "LinkSite", owner.Name, "Site", named.Name)
	}
	f.Site, f.Identity = cmp.Or(f.Site, owner.ID), link.Identity()
	if first := p.links[f.Identity]; first != nil && first != room {
		return refusal.BadField(linkField, "sheet.link_repeated", "Row", first.Row)
	}
	p.links[f.Identity] = room
	return nil
}

// blameColumn points a refusal of the link at the column that it came from.
func (f Feed) blameColumn(err error) error { return renameField(err, linkField, f.Field) }
