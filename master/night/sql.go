package night

import (
	"database/sql/driver"
	"errors"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5/pgtype"
)

// These methods let pgx carry a Night as a date, a Range as a daterange and a Set
// as a datemultirange.

var errNotNights = errors.New("night: a null or unbounded range has no nights")

// Value implements [driver.Valuer].
func (n Night) Value() (driver.Value, error) { return n.utc(), nil }

// Scan implements [database/sql.Scanner].
func (n *Night) Scan(src any) error {
	t, ok := src.(time.Time)
	if !ok {
		return fmt.Errorf("night: cannot scan %T as a date", src)
	}
	*n = Date(t.Date())
	return nil
}

// Optional is a Night that is stored as NULL when it is zero.
type Optional Night

// Value implements [driver.Valuer].
func (o Optional) Value() (driver.Value, error) {
	if o == 0 {
		return nil, nil
	}
	return Night(o).Value()
}

// Scan implements [database/sql.Scanner].
func (o *Optional) Scan(src any) error {
	if src == nil {
		*o = 0
		return nil
	}
	return (*Night)(o).Scan(src)
}

// IsNull implements [pgtype.RangeValuer].
func (Range) IsNull() bool { return false }

// BoundTypes implements [pgtype.RangeValuer].
func (Range) BoundTypes() (lower, upper pgtype.BoundType) { return pgtype.Inclusive, pgtype.Exclusive }

// Bounds implements [pgtype.RangeValuer].
func (r Range) Bounds() (lower, upper any) { return r.From, max(r.From, r.To) }

// ScanNull implements [pgtype.RangeScanner].
func (*Range) ScanNull() error { return errNotNights }

// ScanBounds implements [pgtype.RangeScanner].
func (r *Range) ScanBounds() (lower, upper any) { return &r.From, &r.To }

// SetBoundTypes implements [pgtype.RangeScanner]. The server makes every bounded daterange half-open.
func (r *Range) SetBoundTypes(lower, upper pgtype.BoundType) error {
	if lower == pgtype.Unbounded || upper == pgtype.Unbounded {
		return errNotNights
	}
	if lower == pgtype.Empty {
		*r = Range{}
	}
	return nil
}

// Value implements [driver.Valuer], for pgx alone. A Set cannot be a
// [pgtype.MultirangeGetter] itself, since its Len counts nights.
func (s Set) Value() (driver.Value, error) { return append(pgtype.Multirange[Range]{}, s.runs...), nil }

// ScanNull implements [pgtype.MultirangeSetter].
func (*Set) ScanNull() error { return errNotNights }

// SetLen implements [pgtype.MultirangeSetter]. The server sorts and joins ranges as a Set does.
func (s *Set) SetLen(runs int) error {
	*s = Set{}
	if runs > 0 {
		s.runs = make([]Range, runs)
	}
	return nil
}

// ScanIndex implements [pgtype.MultirangeSetter].
func (s *Set) ScanIndex(i int) any { return &s.runs[i] }

// ScanIndexType implements [pgtype.MultirangeSetter].
func (*Set) ScanIndexType() any { return new(Range) }
