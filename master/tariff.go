package master

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"nightbook/master/refusal"
	"nightbook/master/terms"
)

const (
	// MaxTariffRows is how many taxes a property may have, and how many discounts.
	MaxTariffRows = 10
	// maxExtraGuestPrice leaves room to sum every night of the largest party.
	maxExtraGuestPrice = maxPrice / 1000
)

// RoomTariff is what a room charges for a larger party.
type RoomTariff struct {
	IncludedGuests  int         // In the price of one unit. Zero is everybody.
	ExtraGuestPrice terms.Money // For each further guest, each night.
}

// PropertyTariff is what a property takes off its prices and adds to them. It is stored as JSON.
type PropertyTariff struct {
	Taxes         []terms.Tax      `json:"taxes,omitempty"`
	StayDiscounts []terms.Discount `json:"stay_discounts,omitempty"`
}

// Tariff returns all that decides a total in one of the property's rooms, beside the nights' prices.
func (t PropertyTariff) Tariff(room Room) terms.Tariff {
	return terms.Tariff{IncludedGuests: room.IncludedGuests, ExtraGuestPrice: room.ExtraGuestPrice, Discounts: t.StayDiscounts, Taxes: t.Taxes}
}

// Tariff returns the present tariff of one of the locked property's rooms. A deleted room has only the property's.
func (e *Editor) Tariff(room RoomID) terms.Tariff { return e.property.Tariff(e.rooms[room]) }

func (t RoomTariff) checkExtraGuests(sleeps int) error {
	switch {
	case t.IncludedGuests > sleeps:
		return refusal.BadField("included_guests", "tariff.included_above_sleeps", "Sleeps", sleeps)
	case t.IncludedGuests == 0 && t.ExtraGuestPrice > 0:
		return refusal.BadField("included_guests", "tariff.included_needed")
	}
	return cmp.Or(checkBetween("included_guests", t.IncludedGuests, 0, sleeps),
		checkBetween("extra_guest_price", t.ExtraGuestPrice, 0, maxExtraGuestPrice))
}

func (t PropertyTariff) checkTaxes() error {
	if len(t.Taxes) > MaxTariffRows {
		return refusal.BadField("taxes", "input.too_many", "Most", MaxTariffRows)
	}
	for i, tax := range t.Taxes {
		row := fmt.Sprintf("taxes[%d].", i)
		err := cmp.Or(CheckName(row+"name", tax.Name), tax.Percent.Check(row+"percent"),
			checkBetween(row+"above", tax.Above, 0, maxPrice), checkBetween(row+"up_to", tax.UpTo, 0, maxPrice))
		if err != nil {
			return err
		}
		if tax.UpTo != 0 && tax.UpTo <= tax.Above {
			return refusal.BadField(row+"up_to", "tariff.bounds_reversed")
		}
		chargedTwice := func(other terms.Tax) bool {
			return strings.EqualFold(strings.TrimSpace(other.Name), strings.TrimSpace(tax.Name)) && other.Overlaps(tax)
		}
		if slices.ContainsFunc(t.Taxes[:i], chargedTwice) {
			return refusal.BadField(row+"name", "tariff.tax_overlaps", "Name", tax.Name)
		}
	}
	for i, tax := range t.Taxes { // The sum rises only where a tax begins.
		if (terms.Tariff{Taxes: t.Taxes}).TaxRateAt(tax.Above+1) > 100 {
			return refusal.BadField(fmt.Sprintf("taxes[%d].percent", i), "tariff.taxes_above_price")
		}
	}
	return nil
}

func (t PropertyTariff) checkDiscounts() error {
	if len(t.StayDiscounts) > MaxTariffRows {
		return refusal.BadField("stay_discounts", "input.too_many", "Most", MaxTariffRows)
	}
	for i, d := range t.StayDiscounts {
		row := fmt.Sprintf("stay_discounts[%d].", i)
		if err := cmp.Or(checkBetween(row+"nights", d.Nights, 1, HorizonDays), d.Percent.Check(row+"percent")); err != nil {
			return err
		}
		if slices.ContainsFunc(t.StayDiscounts[:i], func(other terms.Discount) bool { return other.Nights == d.Nights }) {
			return refusal.BadField(row+"nights", "tariff.discount_repeated", "Nights", d.Nights)
		}
	}
	return nil
}
