package ical

import (
	"cmp"
	"slices"
	"sort"
	"strings"
	"time"

	"nightbook/master/night"
)

// definedZone is a zone known only from a VTIMEZONE. Its clock changes are
// worked out on first use, and only for the years around the window.
type definedZone struct {
	observances []component
	prepared    bool
	changes     []clockChange // In order; none if the definition is unusable.
}

type clockChange struct {
	at            wallTime
	before, after fixedZone
}

func (z *definedZone) unix(w wallTime) int64 {
	passed := sort.Search(len(z.changes), func(i int) bool { return z.changes[i].at > w })
	if passed == 0 {
		return z.changes[0].before.unix(w)
	}
	return z.changes[passed-1].after.unix(w)
}

// prepare reports whether the definition is usable.
func (z *definedZone) prepare(window night.Range, b *budget) bool {
	if !z.prepared {
		z.prepared = true
		for _, observance := range z.observances {
			if !z.add(observance, window, b) {
				z.changes = nil
				break
			}
		}
		slices.SortStableFunc(z.changes, func(a, b clockChange) int { return cmp.Compare(a.at, b.at) })
	}
	return len(z.changes) > 0
}

// add lists the changes of one STANDARD or DAYLIGHT part.
func (z *definedZone) add(observance component, window night.Range, b *budget) bool {
	const margin = 2 * 366 * day
	after, hasOffset := parseOffset(observance.value(offsetTo))
	start, hasStart := parseMoment(observance.value(dtStart))
	if !hasOffset || !hasStart {
		return false
	}
	before, ok := parseOffset(observance.value(offsetFrom))
	if !ok {
		before = after
	}
	start.zone = before
	change := func(at wallTime) bool {
		z.changes = append(z.changes, clockChange{at, before, after})
		return true
	}
	change(start.wall)
	for p := range observance.all(rDate) {
		for text := range strings.SplitSeq(p.value, ",") {
			m, ok := parseMoment(text)
			if !ok || !b.spend(occurrenceCost) {
				return false
			}
			change(m.wall)
		}
	}
	for p := range observance.all(rRule) {
		rule, err := parseRule(p.value, start, time.UTC, b)
		if err != nil {
			return false
		}
		// A rule that has ended still matters: its last change may be in force.
		from := min(midnightOf(window.From), rule.last) - margin
		if rule.each(from, midnightOf(window.To)+margin, b, change) != nil {
			return false
		}
	}
	return true
}
