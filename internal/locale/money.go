package locale

import (
	"regexp"
	"strings"
	"unicode"

	"github.com/bojanz/currency"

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
var typedAmount = regexp.MustCompile(`^(-?)(?:\p{Sc}|(?i:rs\.?)|रु\.?)?(\d+|\d{1,3}(?:,\d{2,3})*,\d{3})(\.\d+)?(?:/-)?$`)

// ParseMoney reads an amount as people type it. It refuses one that is finer
// than the currency's minor unit.
func ParseMoney(text, code string) (terms.Money, bool) {
	parts := typedAmount.FindStringSubmatch(Digits(text))
	if parts == nil {
		return 0, false
	}
	amount, err := currency.NewAmount(parts[1]+strings.ReplaceAll(parts[2], ",", "")+parts[3], code)
	if err != nil || !amount.Equal(amount.Round()) {
		return 0, false
	}
	minor, err := amount.Int64()
	return terms.Money(minor), err == nil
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
