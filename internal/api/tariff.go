package api

import (
	"nightbook/master"
	"nightbook/master/terms"
)

// RoomTariff is a room's price for extra guests. It is exported so that bodies can embed it.
type RoomTariff struct {
	IncludedGuests  *int         `json:"included_guests,omitempty" doc:"How many people the price of one unit covers. 0, the default, is everybody."`
	ExtraGuestPrice *terms.Money `json:"extra_guest_price,omitempty" doc:"For each further guest, each night. It needs included_guests."`
}

func (t RoomTariff) tariffOver(tariff master.RoomTariff) master.RoomTariff {
	set(&tariff.IncludedGuests, t.IncludedGuests)
	set(&tariff.ExtraGuestPrice, t.ExtraGuestPrice)
	return tariff
}

func roomTariffOf(t master.RoomTariff) RoomTariff {
	return RoomTariff{&t.IncludedGuests, &t.ExtraGuestPrice}
}

type taxJSON struct {
	Name    string        `json:"name" example:"GST"`
	Percent terms.Percent `json:"percent" doc:"From 0 to 100, with two decimals at most."`
	Above   terms.Money   `json:"above,omitempty" doc:"Only on nights when one unit costs more than this, with extra guests and after any discount."`
	UpTo    terms.Money   `json:"up_to,omitempty" doc:"Only on nights when it costs this or less."`
}

type discountJSON struct {
	Nights  int           `json:"nights" doc:"For a stay of at least so many."`
	Percent terms.Percent `json:"percent" doc:"Off the nights and the extra guests."`
}

// PropertyTariff is a property's taxes and discounts. It is exported so that bodies can embed it.
type PropertyTariff struct {
	Taxes         *[]taxJSON      `json:"taxes,omitempty" doc:"Added to the price. A list replaces the last, for new holds and bookings only."`
	StayDiscounts *[]discountJSON `json:"stay_discounts,omitempty" doc:"The best that applies is given. A list replaces the last."`
}

func (t PropertyTariff) tariffOver(tariff master.PropertyTariff) master.PropertyTariff {
	if t.Taxes != nil {
		tariff.Taxes = each(*t.Taxes, func(tax taxJSON) terms.Tax { return terms.Tax(tax) })
	}
	if t.StayDiscounts != nil {
		tariff.StayDiscounts = each(*t.StayDiscounts, func(d discountJSON) terms.Discount { return terms.Discount(d) })
	}
	return tariff
}

func propertyTariffOf(t master.PropertyTariff) PropertyTariff {
	return PropertyTariff{
		Taxes:         new(each(t.Taxes, func(tax terms.Tax) taxJSON { return taxJSON(tax) })),
		StayDiscounts: new(each(t.StayDiscounts, func(d terms.Discount) discountJSON { return discountJSON(d) })),
	}
}
