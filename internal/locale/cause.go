package locale

import (
	_ "embed"
	"regexp"
	"strings"
	"sync"

	"github.com/pelletier/go-toml/v2"
)

//go:embed causes/hi.toml
var hindiCauses []byte

var (
	// causes maps a telling part of an English cause to each other language's words for it.
	causes = sync.OnceValue(func() map[Language]map[string]string {
		var hindi map[string]string
		if err := toml.Unmarshal(hindiCauses, &hindi); err != nil {
			panic(err)
		}
		return map[Language]map[string]string{Hindi: hindi}
	})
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
