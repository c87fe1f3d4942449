package terms_test

import (
	"errors"
	"math"
	"testing"

	"nightbook/master/night"
	"nightbook/master/refusal"
	"nightbook/master/terms"
)

func steps(daysAndPercents ...float64) (c terms.Cancellation) {
	for i := 0; i < len(daysAndPercents); i += 2 {
		c = append(c, terms.CancellationStep{WithinDays: int(daysAndPercents[i]), FeePercent: terms.Percent(daysAndPercents[i+1])})
	}
	return c
}

func TestTheDearestStepThatAppliesSetsTheFee(t *testing.T) {
	arrival := night.Date(2027, 3, 20)
	for daysBefore, want := range map[int]terms.Money{8: 0, 7: 501, 2: 501, 1: 1001, 0: 1001, -3: 1001} {
		if fee := steps(1, 100, 7, 50).Fee(1001, arrival, arrival.Add(-daysBefore)); fee != want {
			t.Errorf("%d days before, the fee is %d, want %d", daysBefore, fee, want)
		}
	}
}

func TestThePeriodsThatAGuestIsToldAreWhatTheyAreCharged(t *testing.T) {
	arrival := night.Date(2027, 3, 20)
	all := []terms.Cancellation{nil, steps(3, 50, 20, 0, 0, 50, 10, 12.5)}
	for _, preset := range terms.CancellationPresets() {
		all = append(all, preset.Steps)
	}
	for _, c := range all {
		if err := c.Check(); err != nil {
			t.Errorf("%v: %v", c, err)
		}
		for today := range night.Span(arrival.Add(-35), 38).All() {
			for day := range night.Span(today, 40).All() {
				var told terms.Percent
				for _, period := range c.Periods(arrival, today) {
					if period.From <= day {
						told = period.Percent
					}
				}
				if fee := c.Fee(8000, arrival, day); fee != told.Of(8000) {
					t.Fatalf("%v: on %s a guest is told %v%% for %s, and charged %d", c, today, told, day, fee)
				}
			}
		}
	}
}

func TestContradictoryTermsNameTheStep(t *testing.T) {
	for _, c := range []struct {
		steps terms.Cancellation
		field string
	}{
		{steps(7, 50, 1, 25), "cancellation[1].fee_percent"},
		{steps(1, 0, 7, 50), "cancellation[0].fee_percent"},
		{steps(7, 50, 7, 60), "cancellation[1].within_days"},
		{steps(-1, 50), "cancellation[0].within_days"},
		{steps(1, 100.5), "cancellation[0].fee_percent"},
		{steps(1, math.NaN()), "cancellation[0].fee_percent"},
		{make(terms.Cancellation, terms.MaxCancellationSteps+1), "cancellation"},
	} {
		if refused, ok := errors.AsType[*refusal.Error](c.steps.Check()); !ok || refused.Field != c.field {
			t.Errorf("%v: got %v, want a refusal of %s", c.steps, refused, c.field)
		}
	}
}
