// Package sim runs the real calendar, poller and publisher on PostgreSQL against
// pretend sites and a push partner, on a controlled clock and from a seed.
//
// The sites keep the truth. The audits compare it with what nightbook shows
// outwardly: availability, published feeds, cases and alerts.
package sim

import (
	"fmt"
	"slices"
	"time"
)

// Scenario is the conditions under which a house trades.
type Scenario struct {
	Name string
	// Faults is how long the sites' faults may last. The zero value is no faults.
	Faults FaultLengths
	// Lag is the most that a site's export runs behind its calendar. Each draws its own.
	Lag time.Duration
	// Days has the house sell mostly to same-day guests, for that long. Zero is one busy evening.
	Days int
	// HalfListed has a site link the cottage to one of its rooms, and not list the other.
	HalfListed bool
	// AlwaysImports has every host import a spreadsheet, and not just a few.
	AlwaysImports bool
	// SkipsSetUp has the host answer nothing when connecting a listing.
	SkipsSetUp bool
	// Leftover has sites still importing each other's feeds.
	Leftover bool
	// Mirroring has the host block every sale by hand on the other sites.
	Mirroring bool
	// Prepares gives the rooms preparation nights. Some guests do not come or leave early, and some parties take two rooms.
	Prepares bool
	// Partner adds a push partner with these faults. The zero value is no partner.
	Partner PartnerFaults
	// Promises are the figures that must stay at zero.
	Promises []Figure
	// HiddenUnderPercent bounds a sweep's hidden share of double sales. Zero is no bound.
	HiddenUnderPercent float64
	// MostWakingPerHostMonth bounds a sweep's [Tally.WakingPerHostMonth]. Zero is no bound.
	MostWakingPerHostMonth float64
	// EveryPoll also makes the polls that would find nothing new. It is slow, and should change no other figure.
	EveryPoll bool
}

// Scenarios returns the documented scenarios.
func Scenarios() []Scenario {
	always := []Figure{Reopened, TurnedAway}
	settled := slices.Concat(always, []Figure{SoldOnSale, ClosedWithoutCause})
	prompt := slices.Concat(settled, []Figure{Hidden, FalseEcho})
	return []Scenario{
		{Name: "prompt", Promises: prompt, MostWakingPerHostMonth: 0.2},
		{
			Name: "faults", Faults: FaultLengths{Misleading: 10 * time.Minute, Empty: 3 * time.Hour, Refused: 2 * time.Hour},
			Promises: settled, HiddenUnderPercent: 1,
		},
		{Name: "late", Lag: 20 * time.Minute, Promises: always, HiddenUnderPercent: 2},
		{Name: "leftover", Leftover: true, Promises: always},
		{Name: "mirrored", Mirroring: true, Promises: always},
		{Name: "half-listed", HalfListed: true, Promises: always},
		{
			Name: "push", Partner: PartnerFaults{Outage: 90 * time.Minute, Delay: 30 * time.Minute},
			Promises: slices.Concat(prompt, []Figure{PartnerDrift, LostBookings, SurplusBookings}),
		},
		{Name: "prepared", Prepares: true, Promises: slices.Concat(prompt, []Figure{GapOnSale, FalseNoShow})},
		{Name: "fortnight", Days: 14, Promises: prompt},
	}
}

// Exceeded describes the bounds that a whole sweep's tally passes.
func (s Scenario) Exceeded(total Tally) []string {
	var exceeded []string
	if share := total.HiddenPercent(); s.HiddenUnderPercent > 0 && share >= s.HiddenUnderPercent {
		exceeded = append(exceeded, fmt.Sprintf("%.2f%% of double sales are hidden, which must be under %g%%", share, s.HiddenUnderPercent))
	}
	if rate := total.WakingPerHostMonth(); s.MostWakingPerHostMonth > 0 && rate > s.MostWakingPerHostMonth {
		exceeded = append(exceeded, fmt.Sprintf("%.3f false cases and questions a host-month wake somebody, which must be at most %g", rate, s.MostWakingPerHostMonth))
	}
	return exceeded
}

// Broken returns the promises that a tally breaks.
func (s Scenario) Broken(t Tally) []Figure {
	return slices.DeleteFunc(slices.Clone(s.Promises), func(f Figure) bool { return t[f] == 0 })
}
