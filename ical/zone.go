package ical

import (
	"strings"
	"time"
	_ "time/tzdata" // Small images have no zone files.
	"unicode"

	ics "github.com/arran4/golang-ical"
)

// maxZoneNames bounds the names that one feed may have looked up, which is slow.
const maxZoneNames = 200

// zone turns readings of its clock into instants.
type zone interface {
	unix(wallTime) int64
}

// fixedZone is a constant number of seconds east of UTC.
type fixedZone int

func (z fixedZone) unix(w wallTime) int64 { return int64(w) - int64(z) }

// ianaZone is a zone from the time zone database.
type ianaZone struct{ *time.Location }

func (z ianaZone) unix(w wallTime) int64 {
	year, month, date := w.utc().Date()
	return time.Date(year, month, date, 0, 0, int(w.clock()), 0, z.Location).Unix()
}

// zoneNamed returns the zone that a calendar means by name, or nil. A name that
// the database knows outranks the calendar's own definition, which may be stale
// or, like OwnerRez's, wrong.
func (r *reader) zoneNamed(cal *calendar, name string) zone {
	known, seen := r.knownZones[name]
	if !seen && len(r.knownZones) < maxZoneNames {
		if location := lookUpZone(name); location != nil {
			known = ianaZone{location}
		}
		if r.knownZones == nil {
			r.knownZones = make(map[string]zone)
		}
		r.knownZones[name] = known
	}
	if known != nil {
		return known
	}
	if defined := cal.zones[strings.ToLower(name)]; defined != nil && defined.prepare(r.Window, &r.budget) {
		return defined
	}
	return nil
}

// lookUpZone finds a Windows zone name, or the IANA name that name ends in, as
// in Mozilla's /mozilla.org/20070129_1/Europe/Rome.
func lookUpZone(name string) *time.Location {
	const maxSegments = 3 // America/Argentina/Salta
	for _, spelling := range []string{name, titleCase(name), strings.ToUpper(name)} {
		if location := ics.WindowsTimezoneToIANA(spelling); location != nil {
			return location
		}
		segments := strings.Split(spelling, "/")
		for i := max(0, len(segments)-maxSegments); i < len(segments); i++ {
			candidate := strings.Join(segments[i:], "/")
			// These would be UTC and the server's own zone.
			if candidate == "" || candidate == "Local" || strings.EqualFold(segments[len(segments)-1], "localtime") {
				continue
			}
			if location, err := time.LoadLocation(candidate); err == nil {
				return location
			}
		}
	}
	return nil
}

// titleCase turns america/new_york into America/New_York.
func titleCase(name string) string {
	inWord := false
	return strings.Map(func(c rune) rune {
		first := !inWord
		inWord = unicode.IsLetter(c)
		if first {
			return unicode.ToUpper(c)
		}
		return unicode.ToLower(c)
	}, name)
}
