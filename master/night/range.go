package night

import "iter"

// Range is the nights from From up to, but not including, To. For a stay, From
// is the check-in date and To the check-out date.
type Range struct {
	From Night `json:"from"`
	To   Night `json:"to"`
}

// Span returns the range of count nights that begins with from.
func Span(from Night, count int) Range { return Range{from, from.Add(count)} }

// Empty reports whether the range holds no night. A reversed range is empty.
func (r Range) Empty() bool { return r.To <= r.From }

// Len returns the number of nights.
func (r Range) Len() int { return max(0, r.To.Sub(r.From)) }

// Contains reports whether n is one of the nights.
func (r Range) Contains(n Night) bool { return r.From <= n && n < r.To }

// Overlaps reports whether the two ranges share a night.
func (r Range) Overlaps(other Range) bool { return !r.Intersect(other).Empty() }

// Intersect returns the nights in both ranges, or the zero Range if none is.
func (r Range) Intersect(other Range) Range {
	both := Range{max(r.From, other.From), min(r.To, other.To)}
	if both.Empty() {
		return Range{}
	}
	return both
}

// All yields each night in order.
func (r Range) All() iter.Seq[Night] {
	return func(yield func(Night) bool) {
		for n := r.From; n < r.To; n++ {
			if !yield(n) {
				return
			}
		}
	}
}

// String returns the range as "2027-03-10 to 2027-03-12".
func (r Range) String() string { return r.From.String() + " to " + r.To.String() }
