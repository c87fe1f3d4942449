package master

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/google/uuid"

	"nightbook/master/night"
	"nightbook/master/refusal"
	"nightbook/master/terms"
)

// PastStay is a guest who has come and gone without being entered.
type PastStay struct {
	StayDetails

	Room   RoomID
	Dates  night.Range
	Units  int
	Source string       // Direct, or the site that sold it.
	Code   string       // The site's reservation code, or the host's own reference.
	Total  *terms.Money // What the guest was charged, taxes included. Nil if it is not known.
	// Method, if set, records that they paid all of it that way when they left.
	Method PaymentMethod
	// Unpaid says that they owe it. With neither, they may have paid unknown to us.
	Unpaid bool
}

// AddPast records a stay that is over, for the books. No rule of sale applies and no seller hears of it,
// except that a stay which ends today takes the night in progress until noon. It is refused if other guests had its beds.
func (e *Editor) AddPast(ctx context.Context, past PastStay) (Stay, error) {
	room, err := e.rooms.get(past.Room)
	if err != nil {
		return Stay{}, err
	}
	if err := cmp.Or(e.property.CheckActive(), past.checkFor(room, e.today())); err != nil {
		return Stay{}, err
	}
	full, sleepers, err := e.sleptByOthers(ctx, room, night.SetOf(past.Dates), past.Units)
	if err != nil {
		return Stay{}, err
	}
	if !full.Empty() {
		return Stay{}, refuseOverlap(room, full, sleepers).At("check_in")
	}
	stay := Stay{
		ID: NewID[Stay](), Property: e.property.ID, Room: room.ID, Kind: Booking, State: Confirmed, Dates: past.Dates,
		Nights: night.SetOf(past.Dates), Units: past.Units, StayDetails: past.StayDetails, Source: past.Source, Created: e.now, Reference: past.Code,
	}
	if past.Source != Direct {
		stay.SoldRoom, stay.Code, stay.Reference = room.ID, past.Code, ""
	}
	if past.Total != nil {
		stay.Quote = new(e.Tariff(room.ID).Agreed(*past.Total, past.Dates.Len(), stay.Party()))
	}
	stay.saidUnpaid = past.Unpaid
	e.save(stay)
	e.recordStay(stay, ActionEnteredLate, refusal.Message{})
	c := changeOf(stay)
	c.keepGuests = true
	err = e.settle(ctx, c)
	if refused, ok := errors.AsType[*refusal.Error](err); ok && refused.Code == refusal.HasStays { // A hold or an entry has the night in progress.
		return Stay{}, refuseOverlap(room, refused.Nights, refused.Stays).At("check_in")
	}
	if err != nil || past.Method == "" || *past.Total == 0 {
		return stay, err
	}
	_, err = e.RecordPayment(ctx, stay.ID, NewPayment{Amount: *past.Total, Method: past.Method, Date: past.Dates.To})
	return stay, err
}

func (p PastStay) checkFor(room Room, today night.Night) error {
	switch {
	case p.Dates.Empty():
		return refusal.BadField("check_out", "stay.check_out_is_no_night")
	case p.Dates.To > today:
		return refusal.BadField("check_out", "past_stay.not_over", "Today", today)
	case p.Dates.From < today.Add(-HorizonDays):
		return refusal.BadField("check_in", "past_stay.too_long_ago")
	case p.Method != "" && p.Total == nil:
		return refusal.BadField("total", "past_stay.paid_needs_total")
	}
	return cmp.Or(checkBetween("units", p.Units, 1, room.Units), checkIfSet("total", p.Total, 0, maxPrice), CheckLine("code", p.Code), p.check())
}

// sleptByOthers returns those of some past nights on which guests left the room too few units, and those guests.
//
// It goes by the stays, since old nights have no rows. Blocks are not in the way, nor are entries
// that may be blocks: hosts close nights by hand for the very guests whom they forget to enter.
func (e *Editor) sleptByOthers(ctx context.Context, room Room, nights night.Set, units int) (night.Set, []uuid.UUID, error) {
	others, err := Occupants(ctx, e.tx, e.property.ID, nights.Bounds())
	if err != nil {
		return night.Set{}, nil, err
	}
	var full []night.Night
	var inTheWay []uuid.UUID
	for _, part := range room.parts {
		for n := range nights.All() {
			taken := e.rooms.takes(room.ID, part, units)
			var sleepers []uuid.UUID
			for _, o := range others {
				if in := o.RoomOn(n); !o.Unsure && o.Sleeps.Contains(n) && slices.Contains(e.rooms[in].parts, part) {
					taken, sleepers = taken+e.rooms.takes(in, part, o.Units), append(sleepers, uuid.UUID(o.ID))
				}
			}
			if taken > e.rooms[part].Units {
				full = append(full, n)
				inTheWay = append(inTheWay, slices.DeleteFunc(sleepers, func(id uuid.UUID) bool { return slices.Contains(inTheWay, id) })...)
			}
		}
	}
	return night.Collect(full...), inTheWay, nil
}

func refuseOverlap(room Room, nights night.Set, stays []uuid.UUID) *refusal.Error {
	refused := refusal.New(refusal.NightsTaken, "past_stay.had_guest", "Room", room.Name, "Nights", nights)
	refused.Nights, refused.Stays = nights, stays
	return refused
}
