package terms

import (
	"fmt"
	"slices"

	"nightbook/master/night"
	"nightbook/master/refusal"
)

// The bounds of a [Cancellation].
const (
	MaxCancellationSteps = 6
	maxWithinDays        = 730
)

// Cancellation is the terms on which a guest may cancel. The dearest step that applies
// sets the fee, and with none it is free. It is stored as JSON.
type Cancellation []CancellationStep

// CancellationStep charges a part of the total from so many days before the date of arrival.
type CancellationStep struct {
	WithinDays int     `json:"within_days"`
	FeePercent Percent `json:"fee_percent"`
}

// CancellationPreset is terms that a host can choose by name.
type CancellationPreset struct {
	Name  string
	Steps Cancellation
}

// CancellationPresets lists the presets, the kindest first.
func CancellationPresets() []CancellationPreset {
	return []CancellationPreset{
		{"flexible", Cancellation{{0, 100}}},
		{"moderate", Cancellation{{7, 50}, {1, 100}}},
		{"strict", Cancellation{{30, 50}, {7, 100}}},
	}
}

// Check refuses steps that are out of bounds, or that contradict each other.
func (c Cancellation) Check() error {
	if len(c) > MaxCancellationSteps {
		return refusal.BadField("cancellation", "input.too_many", "Most", MaxCancellationSteps)
	}
	for i, step := range c {
		if err := step.FeePercent.Check(CancellationField(i, "fee_percent")); err != nil {
			return err
		}
		switch {
		case step.WithinDays < 0 || step.WithinDays > maxWithinDays:
			return refusal.BadField(CancellationField(i, "within_days"), "input.not_between", "Least", 0, "Most", maxWithinDays)
		case slices.ContainsFunc(c[:i], func(other CancellationStep) bool { return other.WithinDays == step.WithinDays }):
			return refusal.BadField(CancellationField(i, "within_days"), "cancellation.day_repeated")
		}
	}
	for i, step := range c {
		if earlier := c.percentAt(step.WithinDays); earlier > step.FeePercent {
			return refusal.BadField(CancellationField(i, "fee_percent"), "cancellation.fee_falls", "Percent", earlier)
		}
	}
	return nil
}

// CancellationField names a field of a step, as a refusal does.
func CancellationField(step int, name string) string {
	return fmt.Sprintf("cancellation[%d].%s", step, name)
}

func (c Cancellation) percentAt(daysBefore int) Percent {
	var dearest Percent
	for _, step := range c {
		if daysBefore <= step.WithinDays {
			dearest = max(dearest, step.FeePercent)
		}
	}
	return dearest
}

// Fee returns what it costs to cancel a stay of that total on a date.
func (c Cancellation) Fee(total Money, arrival, on night.Night) Money {
	return c.percentAt(arrival.Sub(on)).Of(total)
}

// InOrder returns the steps as a guest meets them, the furthest from arrival first.
func (c Cancellation) InOrder() Cancellation {
	return slices.SortedFunc(slices.Values(c), func(a, b CancellationStep) int { return b.WithinDays - a.WithinDays })
}

// FeePeriod is the days on which cancelling costs the same. It lasts until the next one begins.
type FeePeriod struct {
	From    night.Night
	Percent Percent
}

// Periods returns how the fee rises for one arrival. The first begins today, and the last never ends.
func (c Cancellation) Periods(arrival, today night.Night) []FeePeriod {
	periods := []FeePeriod{{today, c.percentAt(arrival.Sub(today))}}
	for _, step := range c.InOrder() {
		if step.FeePercent > periods[len(periods)-1].Percent {
			periods = append(periods, FeePeriod{arrival.Add(-step.WithinDays), step.FeePercent})
		}
	}
	return periods
}
