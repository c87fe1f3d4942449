package importer

import (
	"context"
	"reflect"
	"slices"

	"github.com/jackc/pgx/v5"

	"nightbook/master"
	"nightbook/master/refusal"
)

func (m *propertyImport) roomNamed(field, name string) (master.Room, error) {
	named := slices.DeleteFunc(slices.Clone(m.rooms), func(r master.Room) bool { return !sameName(r.Name, name) })
	switch len(named) {
	case 0:
		return master.Room{}, refusal.New(refusal.NotFound, "import.unknown_room", "Property", m.property.Name, "Room", name).At(field)
	case 1:
		return named[0], nil
	}
	return master.Room{}, refusal.BadField(field, "import.ambiguous_name", "Name", name)
}

// importRooms adds each room after those that it contains.
func (m *propertyImport) importRooms(ctx context.Context) error {
	for waiting := slices.Clone(m.planned.Rooms); len(waiting) > 0; {
		next := max(0, slices.IndexFunc(waiting, func(outer *Room) bool {
			return !slices.ContainsFunc(outer.Contains, func(name string) bool {
				return slices.ContainsFunc(waiting, func(r *Room) bool { return sameName(r.Name, name) })
			})
		}))
		r := waiting[next]
		waiting = slices.Delete(waiting, next, next+1)
		err := m.rowWithDetails(ctx, r.Place, &m.report.Rooms, r.details, func(_ pgx.Tx, e *master.Editor, said details) (Outcome, error) {
			return m.importRoom(ctx, e, r, said)
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func (m *propertyImport) importRoom(ctx context.Context, e *master.Editor, r *Room, said details) (Outcome, error) {
	room, err := m.roomNamed("room", r.Name)
	if err != nil && refusal.CodeOf(err) != refusal.NotFound {
		return 0, err
	}
	d, err := r.applyTo(room.RoomDetails, m.property.Currency)
	if err != nil {
		return 0, err
	}
	setRoomTerms(m.reader(said), &d)
	var contains []master.RoomID
	for _, name := range r.Contains {
		inner, err := m.roomNamed("contains", name)
		if err != nil {
			return 0, err
		}
		contains = append(contains, inner.ID)
		d.Contains = contains
	}
	if !room.ID.IsZero() {
		if !reflect.DeepEqual(d, room.RoomDetails) {
			m.report.Note(r.Place, "", "import.note.differs", "Room", room.Name)
		}
		return Known, nil
	}
	if room, err = e.AddRoom(ctx, d); err != nil {
		return 0, err
	}
	m.rooms = append(m.rooms, room)
	return Added, nil
}
