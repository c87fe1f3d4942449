package ical

import "slices"

// utcNames are the zones that are UTC by name. London in winter is not one.
var utcNames = []string{"UTC", "Etc/UTC", "GMT", "Etc/GMT"}

// utcDates turns a span from midnight UTC to a later midnight UTC into those dates,
// and returns any other as it is. Programs that keep dates as instants write them
// so, and west of Greenwich the conversion would move the stay a night earlier.
func utcDates(start, end moment) (from, to moment) {
	if !start.isUTC() || !end.isUTC() {
		return start, end
	}
	first, last := wallTime(start.unix()), wallTime(end.unix())
	if last.clock() >= day-minute {
		last = midnightOf(last.date().Add(1))
	}
	if first.clock() != 0 || last.clock() != 0 || last <= first {
		return start, end
	}
	return moment{wall: first, isDate: true}, moment{wall: last, isDate: true}
}

func (m moment) isUTC() bool {
	if named, ok := m.zone.(ianaZone); ok {
		return slices.Contains(utcNames, named.String())
	}
	return m.zone == fixedZone(0)
}
