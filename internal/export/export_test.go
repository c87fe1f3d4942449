package export

import "regexp"

// Records reports whether one of the files that are only for reading draws on a table.
func Records(table string) bool {
	for _, query := range records {
		if regexp.MustCompile(`(FROM|JOIN) ` + table + `\b`).MatchString(query) {
			return true
		}
	}
	return false
}
