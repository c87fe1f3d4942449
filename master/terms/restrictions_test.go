package terms_test

import (
	"errors"
	"slices"
	"testing"
	"time"

	"nightbook/master/night"
	"nightbook/master/refusal"
	"nightbook/master/terms"
)

var (
	friday = night.Date(2027, 3, 5)
	rates  = terms.Rates{friday: {Price: 1000, MinStay: 2}, friday + 1: {Price: 2500, MinStay: 1}, friday + 2: {MinStay: 3}}
)

func rulesOf(broken terms.Breaches) (rules []terms.Rule) {
	for _, b := range broken {
		rules = append(rules, b.Rule)
	}
	return rules
}

func TestAChangeIsHeldOnlyToWhatItMakesWorse(t *testing.T) {
	strict := terms.Restrictions{FirstArrival: friday + 5, Arrival: terms.Rate{MinStay: 3, MaxStay: 4, ClosedToArrival: true}}
	for name, c := range map[string]struct {
		was, dates night.Range
		tonight    night.Night
		want       []terms.Rule
	}{
		"in progress, and one night more": {night.Span(friday, 1), night.Span(friday, 2), friday + 1, nil},
		"in progress, and past the most":  {night.Span(friday, 3), night.Span(friday, 5), friday + 1, []terms.Rule{terms.MaxStayRule}},
		"in progress, and leaving early":  {night.Span(friday, 4), night.Span(friday, 2), friday + 1, nil},
		"shorter before it begins":        {night.Span(friday, 4), night.Span(friday, 2), friday - 1, []terms.Rule{terms.MinStayRule}},
		"too long, but less so":           {night.Span(friday, 9), night.Span(friday, 8), friday - 1, nil},
		"a day later":                     {night.Span(friday, 3), night.Span(friday+1, 3), friday - 1, []terms.Rule{terms.ArrivalRule}},
		"a day sooner":                    {night.Span(friday+1, 3), night.Span(friday, 3), friday - 1, []terms.Rule{terms.NoticeRule, terms.ArrivalRule}},
	} {
		if got := rulesOf(strict.CheckChange(c.was, c.dates, c.tonight)); !slices.Equal(got, c.want) {
			t.Errorf("%s: got %v, want %v", name, got, c.want)
		}
	}
}

func TestAWaiverOfTheMinimumStayWaivesNothingElse(t *testing.T) {
	short := terms.Restrictions{Arrival: terms.Rate{MinStay: 2}}
	both := terms.Restrictions{Arrival: short.Arrival, Departure: terms.Rate{ClosedToDeparture: true}}
	for i, c := range []struct {
		terms.Restrictions
		waive terms.Waiver
		want  refusal.Code
	}{
		{short, terms.WaiveNothing, refusal.MinimumStay}, {short, terms.WaiveMinStay, ""},
		{both, terms.WaiveNothing, refusal.Restricted}, {both, terms.WaiveMinStay, refusal.Restricted}, {both, terms.WaiveAll, ""},
	} {
		if got := refusal.CodeOf(c.Check(night.Span(friday, 1)).Refuse(c.waive)); got != c.want {
			t.Errorf("%d: got %q, want %q", i, got, c.want)
		}
	}
}

func TestTheFirstArrivalMovesAtTheCutOff(t *testing.T) {
	at := func(hours float64) time.Time {
		return friday.Start(time.UTC).Add(time.Duration(hours * float64(time.Hour)))
	}
	for _, c := range []struct {
		notice     terms.Notice
		now, moves float64 // Hours from Friday's start.
		first      night.Night
	}{
		{terms.Notice{Days: 2}, 0.5, 24, friday + 2},
		{terms.Notice{CutOff: "18:00"}, 0.5, 18, friday},
		{terms.Notice{CutOff: "18:00"}, 18, 42, friday + 1},
		{terms.Notice{Days: 1, CutOff: "18:00"}, 19, 42, friday + 2},
		{terms.Notice{CutOff: "01:00"}, 0.5, 1, friday - 1},
		{terms.Notice{CutOff: "01:00"}, 23, 25, friday},
		{terms.Notice{CutOff: "00:00"}, 0, 24, friday},
	} {
		first, moves := c.notice.FirstArrival(at(c.now), time.UTC), c.notice.MovesAt(at(c.now), time.UTC)
		if first != c.first || !moves.Equal(at(c.moves)) {
			t.Errorf("%+v at hour %v: %s, until %s", c.notice, c.now, first, moves)
		}
	}
}

func TestAnAdjustedPriceStaysWholeIfItWas(t *testing.T) {
	for _, c := range []struct {
		by          terms.Adjustment
		price, want terms.Money
	}{
		{terms.Adjustment{Percent: 10}, 2499_00, 2749_00}, {terms.Adjustment{Percent: -12.5}, 1001_00, 876_00},
		{terms.Adjustment{Percent: 10}, 89_50, 98_45}, {terms.Adjustment{Amount: -50}, 89_00, 88_50},
	} {
		if got := c.by.Apply(c.price, 100); got != c.want {
			t.Errorf("%+v of %d: got %d, want %d", c.by, c.price, got, c.want)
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
