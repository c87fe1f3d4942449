package importer

import (
	"cmp"
	"regexp"
	"strings"

	"github.com/bojanz/currency"

	"nightbook/internal/infra/spreadsheet"
	"nightbook/master/refusal"
	"nightbook/master/terms"
)

var amountFields = []string{"total", "payout", "commission"}

// addAmounts gives a reservation the sums of its rows, in its property's currency. One that
// cannot be read is left empty, with a note.
func (p *Plan) addAmounts(res *reservation, code string) {
	if len(res.moneyRows) == 0 {
		return
	}
	sums, faults := map[string]terms.Money{}, map[string]bool{}
	var noted string
	for _, r := range res.moneyRows {
		amounts, errs := r.amounts(code)
		for _, field := range amountFields {
			sums[field] += amounts[field]
			err := errs[field]
			faults[field] = faults[field] || err != nil
			if err != nil && err.Error() != noted { // Another currency is one fault, in every cell.
				p.Report.noteLeftEmpty(r.Place, err)
				noted = err.Error()
			}
		}
	}
	if min(sums["total"], sums["payout"], sums["commission"]) < 0 || len(res.moneyRows) > 1 && sums["payout"] == 0 && !faults["payout"] {
		p.Report.Note(res.Place, "", "import.note.taken_back")
		return
	}
	for _, field := range amountFields {
		if sums[field] > 0 && !faults[field] { // The sites write zero for what they do not say.
			res.details[field] = cell{Place: res.Place, field: field, text: spreadsheet.Amount(int64(sums[field]), code)}
		}
	}
}

// amounts reads a row's. A line of earnings that gives no total has its payout and commission for one.
func (r *row) amounts(code string) (map[string]terms.Money, map[string]error) {
	amounts, errs := map[string]terms.Money{}, map[string]error{}
	for _, field := range amountFields {
		if r.value(field) != "" {
			amounts[field], errs[field] = r.detail(field).signedAmount(code)
		}
	}
	if amounts["payout"] > 0 && amounts["commission"] < 0 { // Written as what was taken off.
		amounts["commission"] *= -1
	}
	if len(r.sheet.layout.types) > 0 && r.value("total") == "" {
		amounts["total"], errs["total"] = amounts["payout"]+amounts["commission"], cmp.Or(errs["payout"], errs["commission"])
	}
	return amounts, errs
}

var (
	belowZero    = regexp.MustCompile(`^(\D*)[-−](\D*\d.*)$|^\((.*)\)$`)
	longFraction = regexp.MustCompile(`(\d{4}|,\d{3})\.\d{3,}|\d\.\d{4,}`)
)

func (c cell) sitesAmount() (terms.Money, error) { return c.signedAmount(c.property.Currency) }

// signedAmount reads a site's amount, which may be below zero, or be a percentage of another to many places.
func (c cell) signedAmount(code string) (terms.Money, error) {
	if err := c.checkCurrency(code); err != nil {
		return 0, err
	}
	sign, text := terms.Money(1), digits(c.text)
	if belowZero.MatchString(text) {
		sign, text = -1, belowZero.ReplaceAllString(text, "$1$2$3")
	}
	money, err := Amount{c.field, text}.In(code)
	if number := plainNumber.FindString(text); err != nil && longFraction.MatchString(number) {
		if exact, notNumber := currency.NewAmount(strings.ReplaceAll(number, ",", ""), code); notNumber == nil {
			money, err = Amount{c.field, strings.Replace(text, number, exact.Round().Number(), 1)}.In(code)
		}
	}
	if refusal.CodeOf(err) != "" {
		_, err = Amount{c.field, c.text}.In(code) // So that it quotes the cell as it is.
	}
	return sign * money, err
}

var plainNumber = regexp.MustCompile(`\d[\d,]*\.\d+`)
