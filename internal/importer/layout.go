package importer

import (
	"cmp"
	"slices"
	"strings"

	"nightbook/internal/locale"
)

// Layout is the shape of one of a site's downloads.
type Layout struct {
	ID, Site string

	name, where map[locale.Language]string
	signs       []string            // Headings, as keys, that tell it from other files.
	columns     map[string][]string // The headings of each field, the best first.
	known       map[string]bool     // Every heading, as a key, that it reads or has no use for.
	statuses    vocabulary[status]
	feeStatuses vocabulary[status]   // Those of cancelled rows whose payout is still paid.
	types       vocabulary[lineType] // Empty unless a stay's money comes in several lines.
	usualDates  DateOrder

	phonesHaveCountry, onePropertyAFile, monthlyInstalments bool
}

// Name returns what the download is called.
func (l *Layout) Name(in locale.Language) string { return cmp.Or(l.name[in], l.name[locale.English]) }

// Where says where a host finds the download, if that is known.
func (l *Layout) Where(in locale.Language) string {
	return cmp.Or(l.where[in], l.where[locale.English])
}

// Layouts is a set of layouts, with the statuses of every file. The zero value is empty.
type Layouts struct {
	All []*Layout

	statuses vocabulary[status]
}

// signsNeeded is how many of a layout's signs a file must have.
const signsNeeded = 2

// headingKey is [fold] for a layout, where "Commission %" is not "Commission".
func headingKey(heading string) string {
	if strings.Contains(heading, "%") {
		return fold(heading) + "%"
	}
	return fold(heading)
}

func (ls Layouts) knows(heading string) bool {
	key := headingKey(heading)
	return slices.ContainsFunc(ls.All, func(l *Layout) bool { return l.known[key] })
}

// recognise returns the layout whose signs are among the headings, or nil. Of several, it is
// the one that knows most of the headings, and then the last, which is the operator's.
func (ls Layouts) recognise(headings []string) (best *Layout) {
	for _, l := range ls.All {
		signs := 0
		for _, sign := range l.signs {
			if indexOfHeading(headings, sign) >= 0 {
				signs++
			}
		}
		if signs >= signsNeeded && (best == nil || len(l.unknown(headings)) <= len(best.unknown(headings))) {
			best = l
		}
	}
	return best
}

func indexOfHeading(headings []string, key string) int {
	return slices.IndexFunc(headings, func(heading string) bool { return headingKey(heading) == key })
}

// unknown returns the headings that the layout does not list.
func (l *Layout) unknown(headings []string) []string {
	return slices.DeleteFunc(slices.Clone(headings), func(heading string) bool { return heading == "" || l.known[headingKey(heading)] })
}

// missing returns the heading of a column that the rows cannot be read without, or "".
func (l *Layout) missing(fields map[string]int) string {
	needed := []string{"reference", "check_in", "status", "type"}
	if _, ok := fields["nights"]; !ok {
		needed = append(needed, "check_out")
	}
	for _, field := range needed {
		if _, ok := fields[field]; !ok && len(l.columns[field]) > 0 {
			return l.columns[field][0]
		}
	}
	return ""
}
