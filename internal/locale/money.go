package locale

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/bojanz/currency"
	cldr "golang.org/x/text/currency"
	"golang.org/x/text/unicode/norm"

	"nightbook/master/terms"
)

func (p Printer) formatter(code string) *currency.Formatter {
	where := currency.Locale{Language: string(p.Language)}
	if code == "INR" {
		where.Territory = "IN" // Rupees are counted in lakhs, in English too.
	}
	return currency.NewFormatter(where)
}

func format(f *currency.Formatter, m terms.Money, code string) string {
	amount, err := currency.NewAmountFromInt64(int64(m), code)
	if err != nil {
		return MissingMark + code + "⟧"
	}
	if amount.Equal(amount.RoundTo(0, currency.RoundDown)) {
		f.MinDigits = 0
	}
	return f.Format(amount)
}

// Money returns an amount with its currency's sign, and without a fraction if it is whole.
func (p Printer) Money(m terms.Money, code string) string { return format(p.formatter(code), m, code) }

// Amount returns an amount without the sign, as [ParseMoney] reads it.
func (p Printer) Amount(m terms.Money, code string) string {
	f := p.formatter(code)
	f.CurrencyDisplay = currency.DisplayNone
	return format(f, m, code)
}

// Sign returns a currency's sign.
func (p Printer) Sign(code string) string {
	sign, _ := currency.GetSymbol(code, p.formatter(code).Locale())
	return sign
}

// typedAmount allows a currency's sign or name, and commas only where they can
// be nothing but grouping: "42,50" may mean forty-two and a half.
var typedAmount = regexp.MustCompile(`^(-?)([^\d-]*)(\d+|\d{1,3}(?:,\d{2,3})*,\d{3})(\.\d+)?([^\d/]*)(?:/-)?$`)

// PointMayGroup reports whether an amount such as "1.500" may well mean fifteen hundred, since its currency has no third decimal place.
func PointMayGroup(text, code string) bool {
	parts := typedAmount.FindStringSubmatch(Digits(text))
	places, _ := currency.GetDigits(code)
	return parts != nil && places < 3 && len(parts[3]) <= 3 && len(parts[4]) == len(".500")
}

// ParseMoney reads an amount as people type it. It refuses one that is finer than the
// currency's minor unit, is marked as another currency, or whose [PointMayGroup].
func ParseMoney(text, code string) (terms.Money, bool) {
	parts := typedAmount.FindStringSubmatch(Digits(text))
	if parts == nil || !canMark(parts[2], code) || !canMark(parts[5], code) || PointMayGroup(text, code) {
		return 0, false
	}
	amount, err := currency.NewAmount(parts[1]+strings.ReplaceAll(parts[3], ",", "")+parts[4], code)
	if err != nil || !amount.Equal(amount.Round()) {
		return 0, false
	}
	minor, err := amount.Int64()
	return terms.Money(minor), err == nil
}

// canMark reports whether what stands beside a number is nothing, or a way to write that currency.
func canMark(mark, code string) bool {
	if mark == "" {
		return true
	}
	marks := []string{code, Printer{Language: English}.Sign(code)}
	if unit, err := cldr.ParseISO(code); err == nil {
		marks = append(marks, fmt.Sprint(cldr.NarrowSymbol(unit))) // At home, a Singapore dollar is "$".
	}
	if code == "INR" || code == "NPR" || code == "LKR" {
		marks = append(marks, "Rs", "Rs.", "रु", "रु.", "रू", "रू.") // After any other mark, a point may be a decimal one.
	}
	mark = norm.NFKC.String(mark)
	return slices.ContainsFunc(marks, func(known string) bool { return strings.EqualFold(mark, known) })
}

// Digits returns a typed number without spaces, and with Devanagari digits as ASCII.
func Digits(text string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case unicode.IsSpace(r):
			return -1
		case r >= '०' && r <= '९':
			return r - '०' + '0'
		}
		return r
	}, text)
}
