package phone

import (
	_ "embed" // For zones.
	"strings"
	"sync"
)

//go:embed zones.txt
var zones string

var countries = sync.OnceValue(func() map[string]Country {
	byZone := map[string]Country{}
	for line := range strings.Lines(zones) {
		if strings.HasPrefix(line, "#") {
			continue
		}
		fields := strings.Fields(line)
		for _, zone := range fields[1:] {
			byZone[zone] = Country(fields[0])
		}
	}
	return byZone
})

// CountryAt returns the country of an IANA time zone, if it has one.
func CountryAt(zone string) Country { return countries()[zone] }
