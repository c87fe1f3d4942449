package terms_test

import (
	"errors"
	"testing"

	"nightbook/master/night"
	"nightbook/master/refusal"
	"nightbook/master/terms"
)

var (
	friday = night.Date(2027, 3, 5)
	rates  = terms.Rates{friday: {Price: 1000, MinStay: 2}, friday + 1: {Price: 2500, MinStay: 1}, friday + 2: {MinStay: 3}}
)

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
