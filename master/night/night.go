// Package night counts time the way a guest house does: in nights, not
// instants. A night is the civil date on which it begins, in the property's own
// zone, and every range is half-open.
package night

import (
	"fmt"
	"time"
)

const secondsPerDay = 24 * 60 * 60

// Night is a civil date, held as days since 1970-01-01. Nights compare with the
// ordinary operators.
type Night int32

// Date returns the night of a calendar date, normalised as by [time.Date].
func Date(year int, month time.Month, day int) Night {
	return Night(time.Date(year, month, day, 0, 0, 0, 0, time.UTC).Unix() / secondsPerDay) //nolint:gosec // Fits for five million years.
}

// At returns the date that a wall clock in zone shows at instant t.
func At(t time.Time, zone *time.Location) Night {
	return Date(t.In(zone).Date())
}

// Parse reads a date written as YYYY-MM-DD.
func Parse(text string) (Night, error) {
	// By hand, since time.Parse would be a tenth of the cost of serving a feed.
	if len(text) == len(time.DateOnly) && text[4] == '-' && text[7] == '-' {
		year, month, day := number(text[:4]), time.Month(number(text[5:7])), number(text[8:])
		const everyMonthHas = 28
		if year >= 0 && month >= time.January && month <= time.December && day >= 1 {
			if n := Date(year, month, day); day <= everyMonthHas || n < Date(year, month+1, 1) {
				return n, nil
			}
		}
	}
	return 0, fmt.Errorf("%q is not a date in the form YYYY-MM-DD", text)
}

// number reads decimal digits, and gives -1 for anything else.
func number(digits string) (n int) {
	for _, c := range []byte(digits) {
		if c < '0' || c > '9' {
			return -1
		}
		n = 10*n + int(c-'0')
	}
	return n
}

// Add returns the night that many days later, or earlier if days is negative.
func (n Night) Add(days int) Night { return n + Night(days) } //nolint:gosec // Callers bound their spans.

// Sub returns the number of days from earlier to n.
func (n Night) Sub(earlier Night) int { return int(n - earlier) }

// Date returns the calendar date on which the night begins.
func (n Night) Date() (year int, month time.Month, day int) { return n.utc().Date() }

// Weekday returns the day of the week on which the night begins.
func (n Night) Weekday() time.Weekday { return n.utc().Weekday() }

// Start returns the midnight at which the date begins in zone.
func (n Night) Start(zone *time.Location) time.Time {
	year, month, day := n.Date()
	return time.Date(year, month, day, 0, 0, 0, 0, zone)
}

func (n Night) utc() time.Time { return time.Unix(int64(n)*secondsPerDay, 0).UTC() }

// String returns the date as YYYY-MM-DD.
func (n Night) String() string { return n.utc().Format(time.DateOnly) }

// MarshalText writes the date as YYYY-MM-DD.
func (n Night) MarshalText() ([]byte, error) { return n.utc().AppendFormat(nil, time.DateOnly), nil }

// UnmarshalText reads what [Parse] reads.
func (n *Night) UnmarshalText(text []byte) (err error) {
	*n, err = Parse(string(text))
	return err
}
