package importer

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"nightbook/internal/infra/spreadsheet"
	"nightbook/master/terms"
)

// Each kind of list is written and read here, so that the two agree.

// joinItems puts bars between items, and doubles any that are in them.
func joinItems[T any](items []T, format func(T) string) string {
	texts := make([]string, len(items))
	for i, item := range items {
		texts[i] = strings.ReplaceAll(format(item), "|", "||")
	}
	return spreadsheet.Text(strings.Join(texts, " | "))
}

var item = regexp.MustCompile(`(?:\|\||[^|\n])+`)

// readItems undoes [joinItems]. Each item must match the pattern, whose groups parse is given.
func readItems[T any](c cell, pattern *regexp.Regexp, example string, parse func(groups []cell) (T, error)) (items []T, _ error) {
	for _, text := range item.FindAllString(c.text, -1) {
		one := c.part(strings.ReplaceAll(text, "||", "|"))
		match := pattern.FindStringSubmatch(one.text)
		if match == nil {
			return nil, one.refuseUnlike(example)
		}
		var groups []cell
		for _, group := range match[1:] {
			groups = append(groups, c.part(group))
		}
		value, err := parse(groups)
		if err != nil {
			return nil, err
		}
		items = append(items, value)
	}
	return items, nil
}

const percentGroup = `(\d+(?:\.\d+)?) ?%`

// percent reads what [percentGroup] has matched.
func (c cell) percent() terms.Percent {
	n, _ := strconv.ParseFloat(c.text, 64) // One out of range is infinite, and is refused as a rate.
	return terms.Percent(n)
}

func major(amount terms.Money, currency string) string {
	return spreadsheet.Amount(int64(amount), currency)
}

// TaxesCell writes GST 5% up to 7500.00 | GST 18% above 7500.00.
func TaxesCell(taxes []terms.Tax, currency string) string {
	return joinItems(taxes, func(t terms.Tax) string {
		text := fmt.Sprintf("%s %s%%", t.Name, t.Percent)
		if t.Above > 0 {
			text += " above " + major(t.Above, currency)
		}
		if t.UpTo > 0 {
			text += " up to " + major(t.UpTo, currency)
		}
		return text
	})
}

var taxItem = regexp.MustCompile(`(?i)^(.*?[^\s@])[\s@]+` + percentGroup + `(?: +(?:above|over) ([^%]+?))?(?: +(?:and )?up ?to ([^%]+))?$`)

func (c cell) taxes() ([]terms.Tax, error) {
	return readItems(c, taxItem, "GST 5% up to 7500 | GST 18% above 7500", func(g []cell) (terms.Tax, error) {
		above, aboveErr := g[2].amount()
		upTo, upToErr := g[3].amount()
		return terms.Tax{Name: g[0].text, Percent: g[1].percent(), Above: above, UpTo: upTo}, cmp.Or(aboveErr, upToErr)
	})
}

// NoTax says that a total has no tax in it, where an empty cell would say nothing.
const NoTax = "no tax"

// TaxLinesCell writes the taxes in a total: GST 5% of 8000.00 = 400.00.
func TaxLinesCell(q terms.Quote, currency string) string {
	taxes := slices.DeleteFunc(slices.Clone(q.Lines), func(l terms.Line) bool { return l.Kind != terms.TaxLine })
	return joinItems(taxes, func(l terms.Line) string {
		return fmt.Sprintf("%s %s%% of %s = %s", l.Name, l.Percent, major(l.Taxable, currency), major(l.Amount, currency))
	})
}

var taxLineItem = regexp.MustCompile(`(?i)^(.*?[^\s@])[\s@]+` + percentGroup + ` +(?:of|on) ([^%=]+)=([^%=]+)$`)

func (c cell) taxLines() ([]terms.Line, error) {
	if strings.EqualFold(c.text, NoTax) {
		return []terms.Line{}, nil
	}
	return readItems(c, taxLineItem, "GST 5% of 8000 = 400", func(g []cell) (terms.Line, error) {
		taxable, taxableErr := g[2].amount()
		amount, amountErr := g[3].amount()
		return terms.Line{Kind: terms.TaxLine, Name: g[0].text, Percent: g[1].percent(), Taxable: taxable, Amount: amount}, cmp.Or(taxableErr, amountErr)
	})
}

// DiscountsCell writes 10% from 7 nights | 20% from 28 nights.
func DiscountsCell(discounts []terms.Discount) string {
	return joinItems(discounts, func(d terms.Discount) string { return fmt.Sprintf("%s%% from %d nights", d.Percent, d.Nights) })
}

var discountItem = regexp.MustCompile(`(?i)^` + percentGroup + ` +(?:off )?(?:from|for) (\d+)\+? nights?$`)

func (c cell) discounts() ([]terms.Discount, error) {
	return readItems(c, discountItem, "10% from 7 nights", func(g []cell) (terms.Discount, error) {
		nights, err := g[1].count()
		return terms.Discount{Nights: nights, Percent: g[0].percent()}, err
	})
}

// CancellationCell writes 50% within 7 days | 100% within 1 day.
func CancellationCell(steps terms.Cancellation) string {
	return joinItems(steps, func(s terms.CancellationStep) string {
		if s.WithinDays == 1 {
			return fmt.Sprintf("%s%% within 1 day", s.FeePercent)
		}
		return fmt.Sprintf("%s%% within %d days", s.FeePercent, s.WithinDays)
	})
}

var cancellationItem = regexp.MustCompile(`(?i)^` + percentGroup + ` +(?:fee )?within (\d+) days?$`)

// cancellation also reads the name of a preset.
func (c cell) cancellation() (terms.Cancellation, error) {
	if among("free freecancellation", c.text) {
		return nil, nil
	}
	for _, preset := range terms.CancellationPresets() {
		if among(preset.Name, c.text) {
			return preset.Steps, nil
		}
	}
	return readItems(c, cancellationItem, "50% within 7 days | 100% within 1 day", func(g []cell) (terms.CancellationStep, error) {
		days, err := g[1].count()
		return terms.CancellationStep{WithinDays: days, FeePercent: g[0].percent()}, err
	})
}
