package master

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"nightbook/master/night"
	"nightbook/master/refusal"
	"nightbook/master/terms"
)

const minPercentChange, maxPercentChange terms.Percent = -99, 1000

// RoomsEdit is a [NightsEdit] for several rooms, whose prices may also be set one by one, or be worked out.
type RoomsEdit struct {
	NightsEdit

	Rooms      []RoomID
	RoomPrices map[RoomID]terms.Money // In place of Price, for some of the rooms.
	// CopyLastYear gives each night the price of the same weekday, 52 weeks before.
	CopyLastYear bool
	// Adjust changes each night's price, or the one that is copied to it.
	Adjust terms.Adjustment
}

// RoomEdited is what a [RoomsEdit] did to one room.
type RoomEdited struct {
	Room   Room
	Nights night.Set
	// Unpriced nights keep their price, since there was none to copy or to adjust.
	Unpriced night.Set
}

// WorksOutPrices reports whether the edit copies or adjusts prices.
func (edit RoomsEdit) WorksOutPrices() bool {
	return edit.CopyLastYear || edit.Adjust != terms.Adjustment{}
}

func (edit RoomsEdit) check(rooms layout) error {
	for i, id := range edit.Rooms {
		if _, ok := rooms[id]; !ok {
			return refusal.BadField("rooms", "room.not_in_property")
		}
		if slices.Contains(edit.Rooms[:i], id) {
			return refusal.BadField("rooms", "room.contains_twice", "Room", rooms[id].Name)
		}
	}
	switch {
	case len(edit.Rooms) == 0:
		return refusal.BadField("rooms", "prices.no_room")
	case edit.WorksOutPrices() && (edit.Price != nil || len(edit.RoomPrices) > 0):
		return refusal.BadField("price", "prices.set_and_worked_out")
	case edit.Adjust.Amount != 0 && edit.Adjust.Percent != 0:
		return refusal.BadField("change_percent", "prices.amount_and_percent")
	case !edit.WorksOutPrices() && len(edit.RoomPrices) == 0 && edit.NightValues == NightValues{}:
		return refusal.BadField("price", "nights.nothing_to_change")
	}
	return cmp.Or(checkBetween("change_amount", edit.Adjust.Amount, -maxPrice, maxPrice),
		checkBetween("change_percent", edit.Adjust.Percent, minPercentChange, maxPercentChange))
}

// EditRooms applies an edit to the nights from tonight on, in all its rooms or in none.
func (e *Editor) EditRooms(ctx context.Context, edit RoomsEdit) ([]RoomEdited, error) {
	if err := edit.check(e.rooms); err != nil {
		return nil, err
	}
	nights, err := edit.nights(e.property, e.now)
	if err != nil {
		return nil, err
	}
	var all []NightPatch
	var edited []RoomEdited
	for _, id := range edit.Rooms {
		patches, done, err := e.patchesFor(ctx, e.rooms[id], nights, edit)
		if err != nil {
			return nil, err
		}
		all, edited = append(all, patches...), append(edited, done)
	}
	return edited, e.patch(ctx, all, !edit.Force)
}

// patchesFor returns one room's part of an edit, and records it.
func (e *Editor) patchesFor(ctx context.Context, room Room, nights night.Set, edit RoomsEdit) ([]NightPatch, RoomEdited, error) {
	if price, own := edit.RoomPrices[room.ID]; own {
		edit.Price = &price
	}
	if edit.NightValues != (NightValues{}) {
		if err := edit.NightsEdit.check(room); err != nil {
			return nil, RoomEdited{}, err
		}
	}
	prices, err := e.workOutPrices(ctx, room, nights, edit)
	if err != nil {
		return nil, RoomEdited{}, err
	}
	var patches []NightPatch
	var patched, unpriced []night.Night
	for n := range nights.All() {
		values := edit.NightValues
		if price, known := prices[n]; known {
			values.Price = &price
		} else if edit.WorksOutPrices() {
			unpriced = append(unpriced, n)
		}
		if values != (NightValues{}) {
			patches, patched = append(patches, NightPatch{room.ID, n, values}), append(patched, n)
		}
	}
	done := RoomEdited{room, night.Collect(patched...), night.Collect(unpriced...)}
	if len(patches) > 0 {
		e.record(HistoryLine{Action: ActionNightsEdited, Room: room.ID, Nights: done.Nights, Detail: refusal.Verbatim(edit.String())})
	}
	return patches, done, nil
}

// workOutPrices returns the copied or adjusted price of each night that has one to start from.
func (e *Editor) workOutPrices(ctx context.Context, room Room, nights night.Set, edit RoomsEdit) (map[night.Night]terms.Money, error) {
	prices := map[night.Night]terms.Money{}
	if !edit.WorksOutPrices() {
		return prices, nil
	}
	var back int
	if edit.CopyLastYear {
		back = weeksYear
	}
	known, err := e.knownPrices(ctx, room.ID, night.Span(nights.Bounds().From.Add(-back), nights.Bounds().Len()))
	if err != nil {
		return nil, err
	}
	field := "change_amount"
	if edit.Adjust.Percent != 0 {
		field = "change_percent"
	}
	for n := range nights.All() {
		price, ok := known[n.Add(-back)]
		if !ok {
			continue
		}
		prices[n] = edit.Adjust.Apply(price, majorUnit(e.property.Currency))
		if prices[n] <= 0 || prices[n] > maxPrice {
			return nil, refusal.BadField(field, "prices.out_of_range", "Room", room.Name, "Date", n)
		}
	}
	return prices, nil
}

// String lists what the edit sets.
func (edit RoomsEdit) String() string {
	return strings.TrimSpace(unlessZero("copy_last_year", edit.CopyLastYear) + unlessZero("change_amount", edit.Adjust.Amount) +
		unlessZero("change_percent", edit.Adjust.Percent) + edit.NightValues.String())
}

func unlessZero[T comparable](name string, value T) string {
	var zero T
	if value == zero {
		return ""
	}
	return ifSet(name, &value)
}
