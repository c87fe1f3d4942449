package master

import (
	"context"
	"maps"
	"slices"

	"github.com/jackc/pgx/v5"

	"nightbook/master/night"
	"nightbook/master/refusal"
)

// setAside is units of a room that only one seller may sell, on every night.
type setAside struct {
	seller Seller
	room   RoomID
	units  int
}

const selectSetAsides = `SELECT seller_id, source, room_id, units FROM reserves WHERE property_id = $1`

func scanSetAside(row pgx.Row) (setAside, error) {
	var r setAside
	err := row.Scan(&r.seller.ID, &r.seller.Site, &r.room, &r.units)
	return r, err
}

// unsold returns what is left of the units set aside, on each of the snapshot's nights. It
// gives way to another seller's allotment.
func (s *snapshot) unsold(r setAside) map[night.Night]int {
	own := slices.DeleteFunc(slices.Clone(s.stays), func(stay Stay) bool { return stay.Connection != r.seller.ID })
	sold := tally(s.rooms.uses(own), s.nights)
	left := make(map[night.Night]int, s.nights.Len())
	for n := range s.nights.All() {
		if !slices.ContainsFunc(s.allotmentsOn(r.room, n), func(a Allotment) bool { return a.LastUnits == 0 && a.Seller.ID != r.seller.ID }) {
			left[n] = max(0, r.units-sold[roomNight{r.room, n}].taken())
		}
	}
	return left
}

// SetAside replaces the units that are kept for a seller, by room. Nobody else is
// offered them, and in those rooms the seller is offered no others.
func (e *Editor) SetAside(ctx context.Context, seller Seller, units map[RoomID]int) error {
	all, err := collect(ctx, e.tx, scanSetAside, selectSetAsides, e.property.ID)
	if err != nil {
		return err
	}
	old, others := map[RoomID]int{}, map[RoomID]int{}
	for _, r := range all {
		if r.seller.ID == seller.ID {
			old[r.room] = r.units
		} else {
			others[r.room] += r.units
		}
	}
	if maps.Equal(old, units) {
		return nil
	}
	e.queue(`DELETE FROM reserves WHERE property_id = $1 AND seller_id = $2`, e.property.ID, seller.ID)
	for id, n := range units {
		room, ok := e.rooms[id]
		switch {
		case !ok || len(room.Contains) > 0:
			return refusal.BadField("set_aside", "set_aside.wrong_room")
		case n < 1 || n > room.Units-others[id]:
			return refusal.BadField("set_aside", "set_aside.too_few_units", "Room", room.Name, "Units", room.Units-others[id])
		}
		e.queue(`INSERT INTO reserves (property_id, room_id, seller_id, source, units) VALUES ($1, $2, $3, $4, $5)`,
			e.property.ID, id, seller.ID, seller.Site, n)
	}
	maps.Copy(old, units)
	for id := range old {
		detail := refusal.NewMessage("history_detail.set_aside", "Units", units[id], "Site", seller.Site)
		e.record(HistoryLine{Action: ActionSetAside, Room: id, Nights: night.SetOf(e.property.Open), Detail: detail})
	}
	return e.settle(ctx, change{rooms: slices.Collect(maps.Keys(old)), nights: night.SetOf(e.property.Open)})
}

// SetAsideFor returns the units that are kept for a seller, by room.
func SetAsideFor(ctx context.Context, q Querier, property PropertyID, seller ConnectionID) (map[RoomID]int, error) {
	all, err := collect(ctx, q, scanSetAside, selectSetAsides+` AND seller_id = $2`, property, seller)
	units := make(map[RoomID]int, len(all))
	for _, r := range all {
		units[r.room] = r.units
	}
	return units, err
}
