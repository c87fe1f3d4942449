package master

// nightsToAgreeOn returns how many nights a total would be for if it were agreed now.
func (s Stay) nightsToAgreeOn() int {
	if s.LeftOn != 0 {
		return s.StayedDates().Len()
	}
	return s.Dates.Len()
}

// NightsCharged returns how many nights the guest pays for: all that they booked, unless
// they left early and their total is for the nights that they stayed.
func (s Stay) NightsCharged() int {
	if s.Quote != nil && len(s.Quote.Prices) == s.nightsToAgreeOn() {
		return s.nightsToAgreeOn()
	}
	return s.Dates.Len()
}

// StaleTotal is a total that was set for another number of nights than its guest now
// has, as when a site has changed their dates.
type StaleTotal struct{ Priced, Now int }

// FindStaleTotal looks at one guest's stays in all their rooms, and returns nil if their total fits.
func FindStaleTotal(parts []Stay) *StaleTotal {
	var nights StaleTotal
	for _, s := range parts {
		if s.Quote != nil && s.Live() && !s.NoShow {
			nights.Priced += len(s.Quote.Prices)
			nights.Now += s.NightsCharged()
		}
	}
	if nights.Priced == 0 || nights.Priced == nights.Now {
		return nil
	}
	return &nights
}
