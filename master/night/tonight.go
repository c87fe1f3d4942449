package night

import "time"

const noon = 12

// Tonight returns the earliest night that still needs a bed: until noon, the one
// that began yesterday.
func Tonight(t time.Time, zone *time.Location) Night {
	if t.In(zone).Hour() < noon {
		return At(t, zone) - 1
	}
	return At(t, zone)
}

// NextMidnightOrNoon returns when [At] or [Tonight] next changes: the coming midnight or noon.
func NextMidnightOrNoon(t time.Time, zone *time.Location) time.Time {
	if local := t.In(zone); local.Hour() < noon {
		return time.Date(local.Year(), local.Month(), local.Day(), noon, 0, 0, 0, zone)
	}
	return At(t, zone).Add(1).Start(zone)
}
