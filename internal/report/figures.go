package report

import (
	"math"

	"nightbook/master/terms"
)

// Figures are what a property, a room or a site did over some nights.
type Figures struct {
	// NightsSold counts each unit that a guest has booked, so a cottage counts once however many rooms it holds.
	NightsSold   int
	NightsPriced int // Those of them whose amount is known.
	// Occupied is how many of the Capacity's room nights had a guest. Here a cottage counts as the rooms inside it.
	Occupied, Capacity int

	Revenue          terms.Money // Of the nights sold, before taxes and commission.
	CancellationFees terms.Money // Before taxes, from guests who were to arrive in the range, and for its nights that a guest left early.
	Taxes            terms.Money // On both.
	Commission       terms.Money
	Owed             terms.Money // Now, by the guests who have a night or a fee in the range, for the whole of their stays.
	NightsPrepaid    int         // Those of NightsSold whose guests have paid a booking app; see [master.Balance.Prepaid].
}

// Occupancy returns Occupied as a percentage of Capacity, to one decimal place.
func (f Figures) Occupancy() float64 {
	if f.Capacity == 0 {
		return 0
	}
	return math.Round(1000*float64(f.Occupied)/float64(f.Capacity)) / 10
}

// AveragePrice returns the revenue of a night whose amount is known, or nil if there is none.
func (f Figures) AveragePrice() *terms.Money {
	if f.NightsPriced == 0 {
		return nil
	}
	return new(f.Revenue.Share(1, int64(f.NightsPriced)))
}

// Unknown reports whether nights were sold, and the amount of none is known.
func (f Figures) Unknown() bool { return f.NightsSold > 0 && f.NightsPriced == 0 }

// addSales adds all but the occupancy, which does not add up over rooms that contain others.
func (f *Figures) addSales(more Figures) {
	f.NightsSold += more.NightsSold
	f.NightsPriced += more.NightsPriced
	f.Revenue += more.Revenue
	f.CancellationFees += more.CancellationFees
	f.Taxes += more.Taxes
	f.Commission += more.Commission
	f.Owed += more.Owed
	f.NightsPrepaid += more.NightsPrepaid
}
