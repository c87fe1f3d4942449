package importer

import (
	"regexp"
	"strconv"
	"strings"
	"unicode"

	"github.com/bojanz/currency"
	"golang.org/x/text/unicode/norm"

	"nightbook/internal/locale"
	"nightbook/master/refusal"
	"nightbook/master/terms"
)

var (
	noFraction   = regexp.MustCompile(`[.,]0{1,2}$`)
	signedAmount = regexp.MustCompile(`^(\D*?)(-?\d(?:[\d.,'’]*\d)?)(\D*)$`)
	decimalComma = regexp.MustCompile(`^(\d+|\d{1,3}(\.\d{3})+),\d{1,2}$`)
	dotThousands = regexp.MustCompile(`^\d{1,3}\.\d{3}$`)
)

func digits(cell string) string { return locale.Digits(norm.NFKC.String(cell)) }

// Amount is money as a cell has it. It means nothing until the currency is known.
type Amount struct{ field, cell string }

func (r *row) amount(field string) Amount { return Amount{field, r.value(field)} }

// Given reports whether the cell had anything in it.
func (a Amount) Given() bool { return a.cell != "" }

// In reads the amount, and refuses one that is marked as another currency.
func (a Amount) In(code string) (terms.Money, error) {
	if !a.Given() {
		return 0, nil
	}
	if parts := signedAmount.FindStringSubmatch(strings.TrimSuffix(digits(a.cell), "/-")); parts != nil {
		number := strings.NewReplacer("'", "", "’", "").Replace(parts[2])
		if places, _ := currency.GetDigits(code); places < 3 && dotThousands.MatchString(number) {
			return 0, refusal.BadField(a.field, "sheet.ambiguous_point", "Cell", a.cell)
		}
		if decimalComma.MatchString(number) {
			number = strings.NewReplacer(".", "", ",", ".").Replace(number)
		}
		// Windows saves a question mark in place of ₹.
		if money, ok := locale.ParseMoney(strings.Trim(parts[1]+number+parts[3], "?"), code); ok && money >= 0 {
			return money, nil
		}
	}
	return 0, refusal.BadField(a.field, "sheet.not_an_amount", "Cell", a.cell, "Currency", code)
}

// equals reports whether two cells are one amount, however each is written.
func (a Amount) equals(other Amount) bool { return a.bare() == other.bare() }

// bare returns the amount's digits and point.
func (a Amount) bare() string {
	return strings.Map(func(r rune) rune {
		if unicode.IsDigit(r) || r == '.' {
			return r
		}
		return -1
	}, strings.TrimLeftFunc(noFraction.ReplaceAllString(digits(a.cell), ""), func(r rune) bool { return !unicode.IsDigit(r) }))
}

var currencyInHeading = regexp.MustCompile(`[(\[](?:in )?([A-Z]{3}|\p{Sc})[)\]]`)

// currency returns what the row or the column's heading says that an amount is in, or "".
func (r *row) currency(field string) string {
	if said := r.value("currency"); said != "" && r.sheet.kind == ofBookings {
		return said
	}
	found := currencyInHeading.FindStringSubmatch(r.sheet.heading(field))
	if found == nil || unicode.IsLetter([]rune(found[1])[0]) && !currency.IsValid(found[1]) {
		return ""
	}
	return found[1]
}

// checkCurrency refuses a cell whose row or heading names another currency.
func (c cell) checkCurrency(code string) error {
	if _, same := locale.ParseMoney("1"+strings.Trim(c.currency, "?"), code); !same {
		return refusal.BadField(c.field, "sheet.other_currency", "Given", c.currency, "Currency", code)
	}
	return nil
}

var (
	scientific = regexp.MustCompile(`^(\d)(?:[.,](\d+))?[eE]\+(\d{1,2})$`)
	asNumber   = regexp.MustCompile(`^(\d+|\d{1,3}(,\d{2,3})*,\d{3})(\.0+)?$`)
	// A phone may be typed in threes, but a booking's number is not.
	inThousands      = regexp.MustCompile(`^\d{1,3}([ '’]\d{3}){2,}$`)
	pointedThousands = regexp.MustCompile(`^\d{1,3}(\.\d{3}){2,}$`)
	calculated       = regexp.MustCompile(`^(-\d+|#+|#[A-Z/0]+[?!])$`)
)

// identifier reads a phone number or a booking's number, which a spreadsheet may
// have taken for a quantity or a sum. If digits are lost it says so and returns
// nothing: the rest of the row is worth more.
func (r *row) identifier(field string, report *Report) string {
	cell := strings.TrimPrefix(norm.NFKC.String(r.value(field)), "=")
	if field == "reference" && inThousands.MatchString(cell) || pointedThousands.MatchString(cell) {
		return strings.NewReplacer(".", "", " ", "", "'", "", "’", "").Replace(cell)
	}
	parts := scientific.FindStringSubmatch(cell)
	if parts != nil {
		if exponent, _ := strconv.Atoi(parts[3]); exponent == len(parts[2]) {
			return parts[1] + parts[2]
		}
	}
	if parts != nil || calculated.MatchString(cell) {
		report.Note(r.Place, field, "import.note.mangled", "Cell", cell)
		return ""
	}
	if number := asNumber.FindStringSubmatch(cell); number != nil {
		return strings.ReplaceAll(number[1], ",", "")
	}
	return cell
}
