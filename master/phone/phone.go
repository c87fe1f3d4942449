// Package phone reads phone numbers as people type them.
package phone

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"
	"unicode"

	"github.com/nyaruka/phonenumbers"
)

// Country is an ISO 3166 code such as IN. It is empty if unknown.
type Country string

// Number is one phone number.
type Number struct {
	// Dial is its digits, after a plus and its country's code if that is known.
	Dial string
	// Spaced is the same, grouped for reading.
	Spaced  string
	Country Country
	// Assumed says that it was typed without its country.
	Assumed bool
}

// A number is among these many digits, with its prefixes.
const leastDigits, mostDigits = 6, 17

var (
	// run is digits with nothing between them that would part two numbers, except spaces.
	run = regexp.MustCompile(`(?:[+＋]\p{Zs}*)?[\p{Nd}(][\p{Nd}\p{Pd}\p{Zs}\p{Cf}().]*`)
	gap = regexp.MustCompile(`[\p{Zs}\p{Pd}]+`)
)

// digitsOf adds Devanagari to the scripts whose digits the library reads.
func digitsOf(text string) string {
	return phonenumbers.NormalizeDigitsOnly(strings.Map(func(r rune) rune {
		if r >= '०' && r <= '९' {
			return r - '०' + '0'
		}
		return r
	}, text))
}

// Find returns the numbers in a text, which may hold several, and words too. One that does
// not name its country is taken to be from home, if it is long enough to be a number there.
func Find(text string, home Country) (found []Number) {
	for _, digits := range run.FindAllString(text, -1) {
		found = append(found, split(gap.Split(strings.TrimSpace(digits), -1), home)...)
	}
	return found
}

// split reads groups of digits as one number, or else as several in a row.
func split(groups []string, home Country) []Number {
	whole, valid := read(strings.Join(groups, ""), home)
	for i := 1; i < len(groups) && !valid; i++ {
		if first, ok := read(strings.Join(groups[:i], ""), home); ok {
			return append([]Number{first}, split(groups[i:], home)...)
		}
	}
	if whole.Dial == "" {
		return nil
	}
	return []Number{whole}
}

// read returns the number, and whether it is a valid one. It is zero if there is none to dial.
func read(text string, home Country) (Number, bool) {
	digits := digitsOf(text)
	if len(digits) < leastDigits || len(digits) > mostDigits {
		return Number{}, false
	}
	abroad, dialledOut := strings.CutPrefix(digits, "00")
	named := dialledOut || strings.ContainsAny(text, "+＋")
	if named {
		digits = "+" + abroad
	}
	parsed, err := phonenumbers.Parse(digits, string(home))
	if err != nil {
		return Number{Dial: digits, Spaced: digits}, false
	}
	valid := phonenumbers.IsValidNumber(parsed)
	if !named && phonenumbers.IsPossibleNumberWithReason(parsed) != phonenumbers.IS_POSSIBLE {
		return Number{Dial: digits, Spaced: digits}, false
	}
	country := cmp.Or(phonenumbers.GetRegionCodeForNumber(parsed), phonenumbers.GetRegionCodeForCountryCode(int(parsed.GetCountryCode())))
	return Number{
		Dial: phonenumbers.Format(parsed, phonenumbers.E164), Spaced: phonenumbers.Format(parsed, phonenumbers.INTERNATIONAL),
		Country: Country(country), Assumed: !named,
	}, valid
}

// First is the first number that [Find] finds, or zero.
func First(text string, home Country) Number {
	if found := Find(text, home); len(found) > 0 {
		return found[0]
	}
	return Number{}
}

// Sought returns runs of digits, any of which a typed number has if it is the one in a
// search. There are none if the search is for something other than a number.
func Sought(search string) []string {
	digits := digitsOf(search)
	if digits == "" || strings.ContainsFunc(search, unicode.IsLetter) {
		return nil
	}
	sought := []string{digits}
	if national := strings.TrimLeft(digits, "0"); len(national) >= leastDigits {
		sought = append(sought, national)
	}
	parsed, err := phonenumbers.Parse("+"+strings.TrimLeft(digits, "0"), "")
	if err == nil && (phonenumbers.IsValidNumber(parsed) || strings.Contains(search, "+") && len(digits) > leastDigits) {
		sought = append(sought, strconv.FormatUint(parsed.GetNationalNumber(), 10))
	}
	return sought
}

// WithPlus gives its plus to a number that is written as its country's code and its digits. Any other text stays as it is.
func WithPlus(text string) string {
	if strings.ContainsFunc(text, func(r rune) bool { return r != ' ' && (r < '0' || r > '9') }) || strings.HasPrefix(text, "0") {
		return text
	}
	if _, valid := read("+"+text, ""); valid {
		return "+" + text
	}
	return text
}
