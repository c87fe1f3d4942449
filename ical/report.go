package ical

import (
	"cmp"
	"slices"

	"nightbook/master/refusal"
)

const maxWarnings = 20

// report collects the warnings about one feed.
type report struct {
	partial  bool
	warnings []Warning
	omitted  int
	// firstOmitted is the line of the first warning that there was no room for.
	firstOmitted int
}

// warn records something odd that cannot have hidden a night.
func (r *report) warn(line int, cause refusal.Message) {
	switch w := (Warning{line, cause}); {
	case slices.ContainsFunc(r.warnings, w.equal):
	case len(r.warnings) < maxWarnings:
		r.warnings = append(r.warnings, w)
	default:
		r.omitted++
		r.firstOmitted = cmp.Or(r.firstOmitted, line)
	}
}

// warnPartial records something that may have hidden a night, which makes the feed partial.
func (r *report) warnPartial(line int, cause refusal.Message) {
	r.partial = true
	r.warn(line, cause)
}

func (r *report) sorted() []Warning {
	slices.SortStableFunc(r.warnings, func(a, b Warning) int { return cmp.Compare(a.Line, b.Line) })
	if r.omitted == 0 {
		return r.warnings
	}
	return append(r.warnings, Warning{r.firstOmitted, refusal.NewMessage("warning.more", "Omitted", r.omitted)})
}
