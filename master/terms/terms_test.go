package terms_test

import (
	"errors"
	"slices"
	"testing"

	"nightbook/master/night"
	"nightbook/master/refusal"
	"nightbook/master/terms"
)

var (
	friday = night.Date(2027, 3, 5)
	rates  = terms.Rates{friday: {Price: 1000, MinStay: 2}, friday + 1: {Price: 2500, MinStay: 1}, friday + 2: {MinStay: 3}}
)

func TestAQuoteAddsUpItsNightsForEachUnit(t *testing.T) {
	quote := rates.Quote(night.Span(friday, 2))
	if !slices.Equal(quote, terms.Quote{1000, 2500}) || quote.Total(3) != 10500 {
		t.Errorf("got %v, and %d for three units", quote, quote.Total(3))
	}
}

func TestAnAgreedPriceLosesNothingToRounding(t *testing.T) {
	if quote := terms.Agreed(1001, night.Span(friday, 3)); !slices.Equal(quote, terms.Quote{335, 333, 333}) {
		t.Errorf("got %v", quote)
	}
}

func TestOnlyTheFirstNightSetsTheMinimumStay(t *testing.T) {
	for dates, want := range map[night.Range]refusal.Code{
		night.Span(friday, 1): refusal.MinimumStay, night.Span(friday, 2): "", night.Span(friday+1, 2): "",
	} {
		if got := refusal.CodeOf(rates.CheckMinStay(dates)); got != want {
			t.Errorf("%s: got %q, want %q", dates, got, want)
		}
	}
}

func TestNightsWithNoPriceAreNamed(t *testing.T) {
	refused, ok := errors.AsType[*refusal.Error](rates.CheckPriced("Pine"))
	if !ok || !refused.Nights.Equal(night.Collect(friday+2)) {
		t.Errorf("got %v", refused)
	}
	if err := (terms.Rates{friday: rates[friday]}).CheckPriced("Pine"); err != nil {
		t.Error(err)
	}
}
