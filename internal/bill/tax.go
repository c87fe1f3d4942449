package bill

import (
	"slices"
	"strings"

	"nightbook/master/terms"
)

// Tax is one tax at one rate, over all of a bill's items.
type Tax struct {
	Name    string        `json:"name"`
	Percent terms.Percent `json:"percent"`
	Taxable terms.Money   `json:"taxable"` // What it is charged on.
	Amount  terms.Money   `json:"amount"`
}

// unionTerritories are the GST codes of those with no legislature, whose half is called UTGST.
var unionTerritories = []string{"04", "25", "26", "31", "35", "38", "97"}

// IsGST goes by the name that the host gave a tax.
func IsGST(name string) bool {
	return strings.Contains(lettersOf(name), "GST") || strings.Contains(name, "जीएसटी")
}

// isHalfOfGST reports whether the host has entered GST's two halves as taxes of their own.
func isHalfOfGST(name string) bool {
	return slices.ContainsFunc([]string{"CGST", "SGST", "UTGST", "CENTRALGST", "STATEGST", "सीजीएसटी", "एसजीएसटी"},
		func(half string) bool { return strings.HasPrefix(lettersOf(name), half) })
}

func lettersOf(name string) string {
	return strings.ToUpper(strings.NewReplacer(".", "", " ", "").Replace(name))
}

func onlyGST(taxes []terms.Tax) []terms.Tax {
	return slices.DeleteFunc(slices.Clone(taxes), func(t terms.Tax) bool { return !IsGST(t.Name) })
}

// addTax counts a line of a quote with any other of its name and rate.
func (c *Content) addTax(line terms.Line) {
	i := slices.IndexFunc(c.Taxes, func(t Tax) bool { return t.Name == line.Name && t.Percent == line.Percent })
	if i < 0 {
		i, c.Taxes = len(c.Taxes), append(c.Taxes, Tax{Name: line.Name, Percent: line.Percent})
	}
	c.Taxes[i].Taxable += line.Taxable
	c.Taxes[i].Amount += line.Amount
}

// splitGST divides GST into the centre's half and the state's, since a room is supplied where
// it stands. The halves are equal, so an odd paisa goes to Rounding.
func (c *Content) splitGST() {
	local := "SGST"
	if slices.Contains(unionTerritories, c.Issuer.StateCode()) {
		local = "UTGST"
	}
	var split []Tax
	for _, t := range c.Taxes {
		if !IsGST(t.Name) || isHalfOfGST(t.Name) {
			split = append(split, t)
			continue
		}
		split = append(split, Tax{"CGST", t.Percent / 2, t.Taxable, t.Amount / 2}, Tax{local, t.Percent / 2, t.Taxable, t.Amount / 2})
		c.Rounding += t.Amount % 2
	}
	c.Taxes = split
}
