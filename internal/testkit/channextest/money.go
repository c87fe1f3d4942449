package channextest

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

var decimal = regexp.MustCompile(`^\d+(\.\d+)?$`)

// digits returns the length of the fraction in the property's currency.
func (p *property) digits() int {
	switch p.Currency {
	case "CLP", "ISK", "JPY", "KRW", "PYG", "UGX", "VND", "XAF", "XOF":
		return 0
	case "BHD", "IQD", "JOD", "KWD", "LYD", "OMR", "TND":
		return 3
	}
	return 2
}

// major writes minor units as a decimal in major units.
func (p *property) major(minor int64) string {
	text := fmt.Sprintf("%0*d", p.digits()+1, minor)
	point := len(text) - p.digits()
	return strings.TrimSuffix(text[:point]+"."+text[point:], ".")
}

// minor reads a decimal in major units. It refuses to round.
func (p *property) minor(text string) (int64, bool) {
	whole, fraction, _ := strings.Cut(text, ".")
	fraction = strings.TrimRight(fraction, "0")
	if !decimal.MatchString(text) || len(fraction) > p.digits() {
		return 0, false
	}
	n, err := strconv.ParseInt(whole+fraction+strings.Repeat("0", p.digits()-len(fraction)), 10, 64)
	return n, err == nil
}

// inBand moves a price between the property's lowest and highest.
func (p *property) inBand(price int64) int64 {
	if p.MaxPrice > 0 {
		price = min(price, p.MaxPrice)
	}
	return max(price, p.MinPrice)
}

// bound writes one end of the price band.
func (p *property) bound(minor int64) any {
	if minor == 0 {
		return nil
	}
	return p.major(minor)
}
