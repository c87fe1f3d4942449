package web

import (
	"cmp"

	"nightbook/master"
	"nightbook/master/refusal"
)

// place is a room and its property, for pages that list things from several.
type place struct {
	Room     master.Room
	Property master.Property
}

// places remembers what a visit has looked up.
type places struct {
	rooms      map[master.RoomID]master.Room
	properties map[master.PropertyID]master.Property
	roomNames  map[master.RoomID]string // Of the page's property.
}

// add spares a page that names many rooms a query for each.
func (known *places) add(properties []master.Property, rooms []master.Room) {
	for _, p := range properties {
		remember(&known.properties, p.ID, p)
	}
	for _, r := range rooms {
		remember(&known.rooms, r.ID, r)
	}
}

func remember[T any](cache *map[master.ID[T]]T, id master.ID[T], object T) {
	if *cache == nil {
		*cache = map[master.ID[T]]T{}
	}
	(*cache)[id] = object
}

// preloadPlaces looks up at once the places of a list's items.
func preloadPlaces[T any](v *visit, items []T, roomOf func(T) master.RoomID) error {
	var ids []master.RoomID
	for _, item := range items {
		if _, known := v.known.rooms[roomOf(item)]; !known {
			ids = append(ids, roomOf(item))
		}
	}
	if ids == nil {
		return nil
	}
	properties, rooms, err := v.server.app.PropertiesAndRooms(v.ctx, v.who, ids)
	v.known.add(properties, rooms)
	return err
}

// lookUp returns an object from the cache, or else gets it. One that has been deleted is zero.
func lookUp[T any](cache *map[master.ID[T]]T, id master.ID[T], get func() (T, error)) (T, error) {
	object, known := (*cache)[id]
	if known || id.IsZero() {
		return object, nil
	}
	object, err := get()
	if err != nil && refusal.CodeOf(err) != refusal.NotFound {
		return object, err
	}
	remember(cache, id, object)
	return object, nil
}

// place returns a property and one of its rooms. Either id may be zero.
func (v *visit) place(property master.PropertyID, room master.RoomID) (p place, err error) {
	a := v.server.app
	if p.Property, err = lookUp(&v.known.properties, property, func() (master.Property, error) { return a.Property(v.ctx, v.who, property) }); err != nil {
		return p, err
	}
	p.Room, err = lookUp(&v.known.rooms, room, func() (master.Room, error) { return a.Room(v.ctx, v.who, room) })
	if !room.IsZero() {
		p.Room.Name = cmp.Or(p.Room.Name, v.T("room.removed"))
	}
	return p, err
}

// roomName names a room of the page's property, even one that has been deleted.
func (v *visit) roomName(id master.RoomID) (name string, err error) {
	if v.known.roomNames == nil {
		v.known.roomNames, err = v.server.app.RoomNames(v.ctx, v.who, v.here.ID)
	}
	return v.known.roomNames[id], err
}

// room returns the room that the path names as {room}, and enters its property.
func (v *visit) room() (place, error) {
	room, err := v.server.app.Room(v.ctx, v.who, pathID[master.Room](v, "room"))
	if err != nil {
		return place{}, err
	}
	p, err := v.enterProperty(room.Property)
	return place{room, p}, err
}

func (v *visit) rooms(property master.PropertyID) ([]master.Room, error) {
	return v.server.app.Rooms(v.ctx, v.who, property, master.Page[master.Room]{})
}

func roomChoices(rooms []master.Room) (choices []choice) {
	for _, r := range rooms {
		choices = append(choices, choice{Value: r.ID.String(), Label: r.Name})
	}
	return choices
}
