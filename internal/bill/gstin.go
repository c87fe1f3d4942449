package bill

import (
	"regexp"
	"strings"

	"nightbook/master/refusal"
)

// gstinForm is a state's code, the holder's PAN or TAN, a count of its registrations, a letter, and the check digit.
var gstinForm = regexp.MustCompile(`^(0[1-9]|[12]\d|3[0-8]|9[79])[A-Z]{4}[A-Z\d]\d{4}[A-Z][1-9A-Z][A-Z][A-Z\d]$`)

const base36 = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ"

// tidyGSTIN takes out what people add when they type one.
func tidyGSTIN(typed string) string { return strings.ToUpper(strings.Join(strings.Fields(typed), "")) }

// checkGSTIN refuses anything but a well-formed GSTIN, or none. It cannot tell whether one has been issued.
func checkGSTIN(field, gstin string) error {
	switch {
	case gstin == "":
		return nil
	case !gstinForm.MatchString(gstin):
		return refusal.BadField(field, "gstin.bad_form")
	case gstin[14] != checkDigit(gstin[:14]):
		return refusal.BadField(field, "gstin.bad_check_digit")
	}
	return nil
}

// checkDigit is Luhn's, in base 36.
func checkDigit(digits string) byte {
	sum := 0
	for i, digit := range digits {
		product := strings.IndexRune(base36, digit) * (1 + i%2)
		sum += product/36 + product%36
	}
	return base36[(36-sum%36)%36]
}
