package master

import (
	"github.com/jackc/pgx/v5"

	"nightbook/master/night"
)

// firstPayments has the date, in UTC, on which each property began to record the money that it
// takes. One that has not begun is absent. Until then, its guests paid unknown to us.
type firstPayments map[PropertyID]night.Night

// queueFirstPayments returns those of some stays' properties, which are filled in when the batch is sent.
func queueFirstPayments(batch *pgx.Batch, stays []StayID) firstPayments {
	first := firstPayments{}
	batch.Queue(`
		SELECT p.property_id, (y.recorded_at AT TIME ZONE 'UTC')::date
		FROM (SELECT DISTINCT property_id FROM stays WHERE id = ANY((SELECT $1::uuid[])::uuid[])) p, LATERAL (
			SELECT recorded_at FROM payments WHERE property_id = p.property_id AND method <> $2 ORDER BY recorded_at LIMIT 1) y`,
		stays, ThroughSite).Query(func(rows pgx.Rows) error {
		var property PropertyID
		var date night.Night
		_, err := pgx.ForEachRow(rows, []any{&property, &date}, func() error {
			first[property] = date
			return nil
		})
		return err
	})
	return first
}

// wouldShowPayment reports whether we would expect to know if a stay's guest had paid. A site or
// a booking app may have taken the money itself, unless the host has entered amounts that say who does.
func (f firstPayments) wouldShowPayment(s Stay) bool {
	if s.Payout != nil || s.Commission != nil || s.CancellationFee != nil && *s.CancellationFee > 0 {
		return true
	}
	first, begun := f[s.Property]
	return begun && s.Dates.To >= first && s.Source == Direct && s.App == "" && s.Replaces.IsZero()
}
