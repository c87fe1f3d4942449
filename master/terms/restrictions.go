package terms

import (
	"nightbook/master/night"
	"nightbook/master/refusal"
)

// CheckMinStay refuses a stay that is shorter than its first night demands.
func (r Rates) CheckMinStay(dates night.Range) error {
	if least := r[dates.From].MinStay; dates.Len() < least {
		return refusal.New(refusal.MinimumStay, "stay.below_minimum", "CheckIn", dates.From, "Least", least).At("check_out")
	}
	return nil
}

// CheckPriced refuses the nights that have no price. Only a person may give those away.
func (r Rates) CheckPriced(roomName string) error {
	var unpriced []night.Night
	for n, rate := range r {
		if rate.Price == 0 {
			unpriced = append(unpriced, n)
		}
	}
	if len(unpriced) == 0 {
		return nil
	}
	nights := night.Collect(unpriced...)
	refused := refusal.New(refusal.NightsTaken, "nights.no_price", "Room", roomName, "Nights", nights)
	refused.Nights = nights
	return refused
}
