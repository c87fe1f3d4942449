package locale

import (
	"golang.org/x/text/language"
	"golang.org/x/text/language/display"

	"nightbook/master/phone"
)

// Country returns a country's name.
func (p Printer) Country(code phone.Country) string {
	region, err := language.ParseRegion(string(code))
	if err != nil {
		return string(code)
	}
	return display.Regions(language.Make(string(p.Language))).Name(region)
}
