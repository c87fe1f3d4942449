package web

import (
	"slices"
	"strings"

	"nightbook/master"
	"nightbook/master/refusal"
)

type roomView struct {
	place

	Rooms               []master.Room
	Others              []choice // Those that it could contain.
	Features, UnitNames string
	SitesWithoutPrices  []string
	MayForce            bool // The change would leave guests without beds.
}

func (s *server) roomRoutes(r routes) {
	r.get("/properties/{property}/rooms", s.roomsPage)
	r.get("/properties/{property}/rooms/new", managing(s.newRoom))
	r.post("/properties/{property}/rooms/new", s.addRoom, managing(s.newRoom))
	r.get("/rooms/{room}", managing(s.roomPage))
	r.post("/rooms/{room}", s.saveRoom, managing(s.roomPage))
	r.post("/rooms/{room}/delete", s.deleteRoom, managing(s.roomPage))
}

// showRooms renders a page about a property's rooms, or about one of them.
func (s *server) showRooms(v *visit, name string, at place) (err error) {
	view := roomView{place: at, Features: strings.Join(at.Room.Features, ", "), UnitNames: strings.Join(at.Room.UnitNames, ", ")}
	if view.Rooms, err = v.rooms(at.Property.ID); err != nil {
		return err
	}
	view.Others = roomChoices(slices.DeleteFunc(slices.Clone(view.Rooms), func(r master.Room) bool { return r.ID == at.Room.ID }))
	view.MayForce = v.refusal != nil && v.refusal.Code == refusal.HasStays && v.typed.Has("name")
	if view.SitesWithoutPrices, err = s.sitesWithoutPrices(v, at.Property.ID, at.Room.ID); err != nil {
		return err
	}
	return v.render(name, view)
}

func (s *server) roomsPage(v *visit) error {
	p, err := v.property()
	if err != nil {
		return err
	}
	return s.showRooms(v, "rooms", place{Property: p})
}

func (s *server) newRoom(v *visit) error {
	p, err := v.property()
	if err != nil {
		return err
	}
	return s.showRooms(v, "room", place{master.Room{RoomDetails: master.RoomDetails{Sleeps: 2, Units: 1, Grade: 3, MinStay: 1}}, p})
}

func (s *server) roomPage(v *visit) error {
	at, err := v.room()
	if err != nil {
		return err
	}
	return s.showRooms(v, "room", at)
}

func (v *visit) roomDetails(at place) (master.RoomDetails, error) {
	d := master.RoomDetails{
		Name: v.text("name"), Price: v.money("price", at.Property.Currency), Sleeps: v.number("sleeps"), Units: v.number("units"),
		Grade: v.number("grade"), MinStay: v.number("min_stay"), Contains: idFields[master.Room](v, "contains"),
		RoomRestrictions:  v.roomRestrictions(),
		PreparationNights: v.number("preparation_nights"),
	}
	d.IncludedGuests, d.ExtraGuestPrice = v.number("included_guests"), v.money("extra_guest_price", at.Property.Currency)
	d.Features, d.UnitNames = v.commaList("features"), v.commaList("unit_names")
	if err := v.checkRoomName(at, d.Name); err != nil {
		return d, err
	}
	return d, v.valid("name", "price", "sleeps", "units", "min_stay")
}

// checkRoomName notes a new name that a reader would take for another room's.
func (v *visit) checkRoomName(at place, name string) error {
	alike := func(a, b string) bool {
		return strings.EqualFold(strings.Join(strings.Fields(a), " "), strings.Join(strings.Fields(b), " "))
	}
	if name == at.Room.Name {
		return nil
	}
	rooms, err := v.rooms(at.Property.ID)
	if i := slices.IndexFunc(rooms, func(r master.Room) bool { return r.ID != at.Room.ID && alike(r.Name, name) }); i >= 0 {
		_ = v.mistake("name", v.T("room.name_taken", "Name", rooms[i].Name))
	}
	return err
}

func (s *server) addRoom(v *visit) error {
	p, err := v.property()
	if err != nil {
		return err
	}
	d, err := v.roomDetails(place{Property: p})
	if err != nil {
		return err
	}
	if _, err := s.app.AddRoom(v.ctx, v.who, p.ID, d); err != nil {
		return err
	}
	return v.redirect(propertyPath(p.ID)+"/rooms", v.T("room.added", "Name", d.Name))
}

func (s *server) saveRoom(v *visit) error {
	at, err := v.room()
	if err != nil {
		return err
	}
	d, err := v.roomDetails(at)
	if err != nil {
		return err
	}
	if _, err := s.app.UpdateRoom(v.ctx, v.who, at.Room.ID, v.checked("force"), func(old *master.RoomDetails) { *old = d }); err != nil {
		return err
	}
	return v.redirect(propertyPath(at.Property.ID)+"/rooms", v.T("did.save"))
}

func (s *server) deleteRoom(v *visit) error {
	room, err := s.app.DeleteRoom(v.ctx, v.who, pathID[master.Room](v, "room"))
	if err != nil {
		return err
	}
	return v.redirect(propertyPath(room.Property)+"/rooms", v.T("did.delete", "Name", room.Name))
}
