package night

import (
	"cmp"
	"encoding/json"
	"iter"
	"math"
	"slices"
	"sort"
	"strings"
)

// Set is any collection of nights. The zero Set is empty, and no operation
// changes a Set in place. Costs grow with the number of runs, not of nights.
type Set struct {
	runs []Range // Sorted, not empty, and never touching; nil if there is none.
}

// SetOf returns the nights in any of the ranges.
func SetOf(ranges ...Range) Set { return joined(slices.Clone(ranges)) }

// joined is SetOf for a slice that it may keep and reorder.
func joined(ranges []Range) Set {
	slices.SortFunc(ranges, func(a, b Range) int { return cmp.Compare(a.From, b.From) })
	runs := ranges[:0]
	for _, r := range ranges {
		switch last := len(runs) - 1; {
		case r.Empty():
		case last >= 0 && r.From <= runs[last].To:
			runs[last].To = max(runs[last].To, r.To)
		default:
			runs = append(runs, r)
		}
	}
	if len(runs) == 0 {
		return Set{}
	}
	return Set{runs}
}

// Collect returns the set of the given nights.
func Collect(nights ...Night) Set {
	ranges := make([]Range, len(nights))
	for i, n := range nights {
		ranges[i] = Span(n, 1)
	}
	return joined(ranges)
}

// Runs returns the longest unbroken ranges, in order. The caller must not
// modify the slice.
func (s Set) Runs() []Range { return slices.Clip(s.runs) }

// All yields each night in order.
func (s Set) All() iter.Seq[Night] {
	return func(yield func(Night) bool) {
		for _, r := range s.runs {
			for n := range r.All() {
				if !yield(n) {
					return
				}
			}
		}
	}
}

// Empty reports whether the set holds no night.
func (s Set) Empty() bool { return len(s.runs) == 0 }

// IsZero is Empty under the name that JSON's omitzero option looks for.
func (s Set) IsZero() bool { return s.Empty() }

// Len returns the number of nights.
func (s Set) Len() int {
	total := 0
	for _, r := range s.runs {
		total += r.Len()
	}
	return total
}

// Bounds returns the shortest range that holds the whole set.
func (s Set) Bounds() Range {
	if s.Empty() {
		return Range{}
	}
	return Range{s.runs[0].From, s.runs[len(s.runs)-1].To}
}

// Equal reports whether both sets hold the same nights.
func (s Set) Equal(other Set) bool { return slices.Equal(s.runs, other.runs) }

// Contains reports whether n is in the set.
func (s Set) Contains(n Night) bool { return s.Covers(Span(n, 1)) }

// Covers reports whether every night of r is in the set.
func (s Set) Covers(r Range) bool {
	touched := s.touching(r)
	return r.Empty() || len(touched) == 1 && touched[0].From <= r.From && r.To <= touched[0].To
}

// Overlaps reports whether the two sets share a night.
func (s Set) Overlaps(other Set) bool {
	return slices.ContainsFunc(s.runs, func(r Range) bool { return len(other.touching(r)) > 0 })
}

// Union returns the nights in either set.
func (s Set) Union(other Set) Set {
	switch {
	case s.Empty():
		return other
	case other.Empty():
		return s
	}
	return joined(slices.Concat(s.runs, other.runs))
}

// Intersect returns the nights in both sets.
func (s Set) Intersect(other Set) Set {
	var runs []Range
	for _, r := range s.runs {
		for _, o := range other.touching(r) {
			runs = append(runs, r.Intersect(o))
		}
	}
	return Set{runs}
}

// Minus returns the nights of s that are not in other.
func (s Set) Minus(other Set) Set {
	if !s.Overlaps(other) {
		return s
	}
	var runs []Range
	for _, r := range s.runs {
		for _, cut := range other.touching(r) {
			if r.From < cut.From {
				runs = append(runs, Range{r.From, cut.From})
			}
			r.From = cut.To
		}
		if !r.Empty() {
			runs = append(runs, r)
		}
	}
	return Set{runs}
}

// Within returns the nights of s that are in r.
func (s Set) Within(r Range) Set {
	if b := s.Bounds(); r.From <= b.From && b.To <= r.To {
		return s
	}
	return SetOf(r).Intersect(s)
}

// From returns the nights of s from first onwards.
func (s Set) From(first Night) Set { return s.Within(Range{first, math.MaxInt32}) }

// Before returns the nights of s that are earlier than n.
func (s Set) Before(n Night) Set { return s.Within(Range{math.MinInt32, n}) }

// Widen returns the nights of s, with so many more before and after each run.
func (s Set) Widen(before, after int) Set {
	if before == 0 && after == 0 {
		return s
	}
	runs := make([]Range, len(s.runs))
	for i, r := range s.runs {
		runs[i] = Range{r.From.Add(-before), r.To.Add(after)}
	}
	return joined(runs)
}

// touching returns the runs that share a night with r.
func (s Set) touching(r Range) []Range {
	first := sort.Search(len(s.runs), func(i int) bool { return s.runs[i].To > r.From })
	end := first
	for end < len(s.runs) && s.runs[end].From < r.To {
		end++
	}
	return s.runs[first:end]
}

// String lists the runs, separated by commas.
func (s Set) String() string {
	parts := make([]string, len(s.runs))
	for i, r := range s.runs {
		parts[i] = r.String()
	}
	return strings.Join(parts, ", ")
}

// MarshalJSON writes the runs as a list of ranges.
func (s Set) MarshalJSON() ([]byte, error) {
	if s.Empty() {
		return []byte("[]"), nil
	}
	return json.Marshal(s.runs)
}

// UnmarshalJSON reads a list of ranges.
func (s *Set) UnmarshalJSON(data []byte) error {
	var ranges []Range
	err := json.Unmarshal(data, &ranges)
	*s = joined(ranges)
	return err
}
