// Package sim runs the real calendar, poller and publisher on PostgreSQL against
// pretend sites and a push partner, on a controlled clock and from a seed.
//
// The sites keep the truth. The audits compare it with what nightbook shows
// outwardly: availability, published feeds, cases and alerts.
package sim

import (
	"slices"
	"time"
)

// Scenario is the conditions under which a house trades for one night.
type Scenario struct {
	Name string
	// Faults is how long the sites' faults may last. The zero value is no faults.
	Faults FaultLengths
	// Lag is how far each site's export runs behind its calendar.
	Lag time.Duration
	// Leftover has sites still importing each other's feeds.
	Leftover bool
	// Mirroring has the host block every sale by hand on the other sites.
	Mirroring bool
	// Partner adds a push partner with these faults. The zero value is no partner.
	Partner PartnerFaults
	// Promises are the figures that must stay at zero.
	Promises []Figure
}

// Scenarios returns the documented scenarios.
func Scenarios() []Scenario {
	safe := []Figure{Reopened, SoldOnSale, ClosedWithoutCause}
	return []Scenario{
		{Name: "prompt", Promises: slices.Concat(safe, []Figure{Hidden, FalseEcho})},
		{Name: "faults", Promises: safe, Faults: FaultLengths{Misleading: 10 * time.Minute, Empty: 3 * time.Hour, Refused: 2 * time.Hour}},
		{Name: "late", Lag: 10 * time.Minute},
		{Name: "leftover", Leftover: true},
		{Name: "mirrored", Mirroring: true},
		{
			Name: "push", Partner: PartnerFaults{Outage: 90 * time.Minute, Delay: 30 * time.Minute},
			Promises: slices.Concat(safe, []Figure{Hidden, FalseEcho, PartnerDrift, LostBookings, SurplusBookings}),
		},
	}
}

// Broken returns the promises that a tally breaks.
func (s Scenario) Broken(t Tally) []Figure {
	return slices.DeleteFunc(slices.Clone(s.Promises), func(f Figure) bool { return t[f] == 0 })
}
