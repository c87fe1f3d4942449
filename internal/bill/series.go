package bill

import (
	"context"
	"fmt"
	"regexp"
	"strconv"

	"github.com/jackc/pgx/v5"

	"nightbook/master"
)

// Series is 0 for plain bills. Each property under a GSTIN has another, so that none waits for,
// or leaves a gap in, the numbers of the rest.
type Series int

// String returns what the series' numbers begin with: B, T, T2 and so on.
func (s Series) String() string {
	switch s {
	case 0:
		return "B"
	case 1:
		return "T"
	}
	return "T" + strconv.Itoa(int(s))
}

var taxSeries = regexp.MustCompile(`^[Tt](\d{0,3})(/[\d/-]*)?$`)

// ParseSeries reads a series of tax invoices, or the number of one of them.
func ParseSeries(text string) (_ Series, ok bool) {
	parts := taxSeries.FindStringSubmatch(text)
	if parts == nil {
		return 0, false
	}
	n, _ := strconv.Atoi(parts[1]) // The first has no digits.
	return Series(max(1, n)), true
}

// lastSeriesSQL is the last series that the property $1 or the GSTIN $2 has used, here or elsewhere.
const lastSeriesSQL = `greatest(0,
	(SELECT max(series) FROM bills WHERE property_id = $1 OR gstin = $2 AND gstin <> ''),
	(SELECT max(used_series) FROM bill_issuers WHERE property_id = $1 OR gstin = $2 AND gstin <> ''))`

// LastSeries returns the last series of tax invoices that a property or its GSTIN has used, or 0 if they have used none.
func LastSeries(ctx context.Context, q master.Querier, property master.PropertyID, gstin string) (last Series, _ error) {
	if err := q.QueryRow(ctx, `SELECT `+lastSeriesSQL, property, gstin).Scan(&last); err != nil {
		return 0, fmt.Errorf("read the last series of property %s: %w", property, err)
	}
	return last, nil
}

// MarkSeriesUsed records the [LastSeries] of the installation that a property has come from. Its invoices
// begin a later series, so no number comes twice, even if that installation has issued more since.
func MarkSeriesUsed(ctx context.Context, tx pgx.Tx, property master.PropertyID, last Series) error {
	_, err := tx.Exec(ctx, `
		INSERT INTO bill_issuers (property_id, used_series) VALUES ($1, $2)
		ON CONFLICT (property_id) DO UPDATE SET used_series = greatest(bill_issuers.used_series, $2)`, property, int(last))
	if err != nil {
		return fmt.Errorf("record the series that property %s has used: %w", property, err)
	}
	return nil
}
