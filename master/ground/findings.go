package ground

import (
	"iter"
	"maps"
	"slices"

	"nightbook/master/night"
)

// Findings says which rule decided each of some nights. No night is under two
// rules, and no method changes its receiver.
type Findings map[Rule]night.Set

// With adds a rule for those of the nights that have none yet.
func (f Findings) With(rule Rule, nights night.Set) Findings {
	if nights = nights.Minus(f.Nights()); nights.Empty() {
		return f
	}
	more := Findings{}
	maps.Copy(more, f)
	more[rule] = f[rule].Union(nights)
	return more
}

// Or adds other's rules for the nights that have none yet.
func (f Findings) Or(other Findings) Findings {
	for rule, nights := range other {
		f = f.With(rule, nights)
	}
	return f
}

// Within returns the findings on some nights.
func (f Findings) Within(nights night.Set) Findings {
	var within Findings
	for rule, decided := range f {
		within = within.With(rule, decided.Intersect(nights))
	}
	return within
}

// Nights returns every night that has a rule.
func (f Findings) Nights() night.Set {
	var all night.Set
	for _, nights := range f {
		all = all.Union(nights)
	}
	return all
}

// On returns the rule that decided a night, if any.
func (f Findings) On(n night.Night) Rule {
	for rule, nights := range f {
		if nights.Contains(n) {
			return rule
		}
	}
	return ""
}

// All yields the rules in a fixed order.
func (f Findings) All() iter.Seq2[Rule, night.Set] {
	return func(yield func(Rule, night.Set) bool) {
		for _, rule := range slices.Sorted(maps.Keys(f)) {
			if !yield(rule, f[rule]) {
				return
			}
		}
	}
}
