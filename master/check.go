package master

import (
	"net/mail"
	"strings"
	"unicode"
	"unicode/utf8"

	"nightbook/master/refusal"
	"nightbook/master/terms"
)

const (
	maxNameLength = 200
	maxNoteLength = 2000
	maxPrice      = terms.Money(1_000_000_000_000) // Leaves room to sum every night of every unit.
)

// CheckName refuses a required line of text that is blank or unfit to store.
func CheckName(field, text string) error {
	if strings.TrimSpace(text) == "" {
		return refusal.BadField(field, "input.empty")
	}
	return CheckLine(field, text)
}

// CheckLine refuses an optional line of text that is unfit to store.
func CheckLine(field, text string) error { return checkText(field, text, maxNameLength) }

// CheckNote refuses several lines of text that are unfit to store.
func CheckNote(text string) error {
	return checkText("note", asOneLine.Replace(text), maxNoteLength)
}

var asOneLine = strings.NewReplacer("\n", " ", "\r", " ", "\t", " ")

func checkText(field, text string, maxLength int) error {
	switch {
	case !utf8.ValidString(text), strings.ContainsFunc(text, unicode.IsControl):
		return refusal.BadField(field, "input.not_plain_text")
	case utf8.RuneCountInString(text) > maxLength:
		return refusal.BadField(field, "input.too_long", "Most", maxLength)
	}
	return nil
}

// checkEmail refuses anything but one bare address, or none.
func checkEmail(field, text string) error {
	if text == "" {
		return nil
	}
	if parsed, err := mail.ParseAddress(text); err != nil || parsed.Address != text {
		return refusal.BadField(field, "input.not_an_email")
	}
	return CheckLine(field, text)
}

func checkBetween[N ~int | ~int64 | ~float64](field string, value, least, most N) error {
	if value >= least && value <= most {
		return nil
	}
	return refusal.BadField(field, "input.not_between", "Least", least, "Most", most)
}

func checkIfSet[N ~int | ~int64](field string, value *N, least, most N) error {
	if value == nil {
		return nil
	}
	return checkBetween(field, *value, least, most)
}
