package export

import (
	"maps"
	"regexp"
	"slices"

	"nightbook/channels"
)

// Records reports whether one of the files that are only for reading draws on a table.
func Records(drivers channels.Registry, table string) bool {
	for _, query := range append(slices.Collect(maps.Values(records)), connectionsRecord(drivers)) {
		if regexp.MustCompile(`(FROM|JOIN) ` + table + `\b`).MatchString(query) {
			return true
		}
	}
	return false
}
