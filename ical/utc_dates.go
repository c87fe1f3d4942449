package ical

import (
	"slices"
	"time"
)

// utcNames are the zones that are UTC by name. London in winter is not one.
var utcNames = []string{"UTC", "Etc/UTC", "GMT", "Etc/GMT"}

// utcDates turns a span from midnight UTC to a later midnight UTC into those dates,
// and returns any other as it is. Programs that keep dates as instants write them
// so, and west of Greenwich the conversion would move the stay a night earlier.
func utcDates(start, end moment) (from, to moment) {
	first, startsInUTC := start.inUTC()
	last, endsInUTC := end.inUTC()
	if !startsInUTC || !endsInUTC || start.isDate && end.isDate {
		return start, end
	}
	if last.clock() >= day-minute {
		last = midnightOf(last.date().Add(1))
	}
	if first.clock() != 0 || last.clock() != 0 || last <= first {
		return start, end
	}
	return moment{wall: first, isDate: true}, moment{wall: last, isDate: true}
}

// inUTC returns the clock of a time that is written in UTC. A date may stand beside one, and is its midnight.
func (m moment) inUTC() (wallTime, bool) {
	if m.isDate {
		return m.in(time.UTC), true
	}
	return wallTime(m.unix()), m.isUTC()
}

func (m moment) isUTC() bool {
	if named, ok := m.zone.(ianaZone); ok {
		return slices.Contains(utcNames, named.String())
	}
	return m.zone == fixedZone(0)
}
