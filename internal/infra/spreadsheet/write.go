package spreadsheet

import (
	"encoding/csv"
	"io"
	"regexp"

	"github.com/bojanz/currency"
)

// Where the separator is a semicolon, a spreadsheet begins a cell after each one.
var (
	risky   = regexp.MustCompile(`^()(\s*[-=+@'0-9])|(;)([\s"]*[-=+@'])`)
	guarded = regexp.MustCompile(`^()'(\s*[-=+@'0-9])|(;)'([\s"]*[-=+@'])`)
)

// Text keeps a spreadsheet from taking people's words for a formula or a number,
// with an apostrophe that [Read] takes off again.
func Text(words string) string { return risky.ReplaceAllString(words, "$1$3'$2$4") }

// Write writes rows as CSV. People's words must have been through [Text].
func Write(w io.Writer, rows [][]string) error {
	if _, err := io.WriteString(w, "\ufeff"); err != nil { // Without it, spreadsheets guess the encoding.
		return err
	}
	out := csv.NewWriter(w)
	out.UseCRLF = true
	return out.WriteAll(rows)
}

// YesNo returns the cell for a flag.
func YesNo(yes bool) string {
	if yes {
		return "yes"
	}
	return "no"
}

// Amount returns the cell for an amount in a currency's minor unit, as a number of the major one. The code must be valid.
func Amount(minor int64, code string) string {
	amount, _ := currency.NewAmountFromInt64(minor, code)
	return amount.Number()
}
