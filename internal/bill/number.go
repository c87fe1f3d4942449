package bill

import (
	"context"
	"fmt"
	"strconv"
	"time"

	"github.com/jackc/pgx/v5"

	"nightbook/master"
	"nightbook/master/night"
)

// number is a bill's place in one of its property's series.
type number struct {
	series Series
	year   string
	serial int
}

// String gives B/26-27/0001 for a plain bill, and T/26-27/0001, T2/26-27/0001 and so on for tax invoices.
func (n number) String() string {
	return fmt.Sprintf("%s/%s/%04d", n.series, n.year, n.serial)
}

// financialYear is India's, from April to March, for bills in rupees. For others it is the calendar's.
func financialYear(date night.Night, currency string) string {
	year, month, _ := date.Date()
	if currency != rupees {
		return strconv.Itoa(year)
	}
	if month < time.April {
		year--
	}
	return fmt.Sprintf("%02d-%02d", year%100, (year+1)%100)
}

// nextNumber returns the number after the property's last. The caller holds the property's
// lock, and a number is used only by committing its bill, so there are no gaps.
func nextNumber(ctx context.Context, tx pgx.Tx, p master.Property, gstin string, date night.Night) (n number, err error) {
	n.year = financialYear(date, p.Currency)
	if gstin != "" {
		if n.series, err = seriesOf(ctx, tx, p.ID, gstin); err != nil {
			return n, err
		}
	}
	err = tx.QueryRow(ctx, `SELECT coalesce(max(serial), 0) + 1 FROM bills WHERE property_id = $1 AND series = $2 AND year = $3`,
		p.ID, int(n.series), n.year).Scan(&n.serial)
	return n, err
}

// seriesOf returns the property's series under a GSTIN. A new one is used by neither of them.
func seriesOf(ctx context.Context, tx pgx.Tx, property master.PropertyID, gstin string) (series Series, err error) {
	// Two properties may be issuing their first invoices at once.
	if _, err := tx.Exec(ctx, `SELECT pg_advisory_xact_lock(hashtextextended('bill series ' || $1, 0))`, gstin); err != nil {
		return 0, err
	}
	err = tx.QueryRow(ctx, `
		SELECT coalesce((SELECT max(series) FROM bills WHERE property_id = $1 AND gstin = $2), `+lastSeriesSQL+` + 1)`, property, gstin).Scan(&series)
	return series, err
}
