package master

import (
	"slices"

	"nightbook/master/terms"
)

// PricedWith returns the stays that a total for the stay's whole group is spread over: those whose
// guests owe a total, and not a fee. If the stay is not one of them, it returns [Stay.InAllRooms].
func (s Stay) PricedWith(group []Stay) []Stay {
	owesNoTotal := func(other Stay) bool { return !other.Live() || other.NoShow }
	if owesNoTotal(s) {
		return s.InAllRooms(group)
	}
	return slices.DeleteFunc(slices.Clone(group), owesNoTotal)
}

// TotalOfStays adds up the totals of some stays.
func TotalOfStays(stays []Stay) terms.Money { return terms.Sum(totalsOf(stays)) }
