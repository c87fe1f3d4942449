package rescue

import (
	"cmp"
	"context"
	"slices"

	"nightbook/master"
	"nightbook/master/night"
	"nightbook/master/terms"
)

// OptionOrder is how [Options] are sorted among those that suit the guest equally.
type OptionOrder string

// The orders.
const (
	Nearest   OptionOrder = "nearest"
	BestValue OptionOrder = "value" // By extra cost and distance together.
)

// kmPerNight is the distance that weighs as much as paying for one more of the guest's own nights.
// It is in nights, and not money, so that it holds in every currency.
const kmPerNight = 40

// ExtraCost returns what the move to the room would cost, or nil if that is not known.
// In the same house no money changes hands, and a cheaper room saves nothing.
func (o Option) ExtraCost() *terms.Money {
	switch {
	case o.SameHouse:
		return new(terms.Money(0))
	case o.Difference == nil, o.Unpriced:
		return nil
	}
	return new(max(0, *o.Difference))
}

// byValue sorts options by extra cost and distance together. Whatever they cost, it keeps
// behind the rest those that suit the guest less, and those whose host is in the way.
func (f *finder) byValue(options []Option) []Option {
	perKM := float64(f.party.worth(f.Property, f.party.Dates)) / float64(f.party.Dates.Len()) / kmPerNight
	weight := func(o Option) float64 {
		return float64(*cmp.Or(o.ExtraCost(), new(terms.Money))) + perKM**cmp.Or(o.DistanceKM, new(float64))
	}
	drawbacks := func(o Option) []bool {
		return []bool{o.HostDeclined, o.AskHost(), o.Lesser, o.Partial, !o.SameHouse, o.ExtraCost() == nil}
	}
	return slices.SortedStableFunc(slices.Values(options), func(a, b Option) int {
		return cmp.Or(slices.CompareFunc(drawbacks(a), drawbacks(b), falseFirst), cmp.Compare(weight(a), weight(b)))
	})
}

func falseFirst(a, b bool) int {
	switch {
	case a == b:
		return 0
	case b:
		return -1
	}
	return 1
}

// declinedRooms returns every room of a house that has turned down a guest of this case, and
// each room that its host has refused to another case for some of those nights.
func declinedRooms(ctx context.Context, q master.Querier, id master.CaseID, dates night.Range) (rooms []master.RoomID, err error) {
	err = q.QueryRow(ctx, `
		SELECT ARRAY(
			SELECT r.id FROM offers o JOIN rooms r ON r.property_id = o.host_property_id WHERE o.host_declined AND o.case_id = $1
			UNION SELECT h.room_id FROM offers o JOIN stays h ON h.id = o.hold_id WHERE o.host_declined AND h.check_in < $3 AND h.check_out > $2)`,
		id, dates.From, dates.To).Scan(&rooms)
	return rooms, err
}
