package locale

import (
	"regexp"
	"strings"
)

var (
	// causes maps a telling part of an English cause to each other language's words for it.
	causes     = byEnglish("causes/")
	statusCode = regexp.MustCompile(` \((HTTP|SMTP) \d+\)`)
)

// Cause translates why a site could not be read or sent to, or a warning about
// its feed. Those are stored in English, and one that the catalogue does not know
// is returned as it is.
func (p Printer) Cause(english string) string {
	known, best := causes()[p.Language], ""
	for phrase := range known {
		if strings.Contains(english, phrase) && (len(phrase) > len(best) || len(phrase) == len(best) && phrase < best) {
			best = phrase
		}
	}
	if best == "" {
		return english
	}
	return known[best] + statusCode.FindString(english)
}
