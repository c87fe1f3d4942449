package master

import (
	"reflect"

	"time"

	"github.com/jackc/pgx/v5"

	"nightbook/master/night"
)

// firstPayments has the moment, in its own zone, at which each property began to record the money
// that it takes. One that has not begun is absent. Until then, its guests paid unknown to us.
type firstPayments map[PropertyID]time.Time

// queueFirstPayments returns those of some stays' properties, which are filled in when the batch is sent.
// What a site or a booking app took says nothing of the host's own habits.
func queueFirstPayments(batch *pgx.Batch, stays []StayID) firstPayments {
	first := firstPayments{}
	batch.Queue(`
		SELECT p.id, p.timezone, y.recorded_at FROM properties p, LATERAL (
			SELECT y.recorded_at FROM payments y JOIN stays s ON s.id = y.stay_id
			WHERE y.property_id = p.id AND y.method <> $2 AND s.app = '' ORDER BY y.recorded_at LIMIT 1) y
		WHERE p.id IN (SELECT property_id FROM stays WHERE id = ANY((SELECT $1::uuid[])::uuid[]))`,
		stays, ThroughSite).Query(func(rows pgx.Rows) error {
		var property PropertyID
		var timezone string
		var at time.Time
		_, err := pgx.ForEachRow(rows, []any{&property, &timezone, &at}, func() error {
			zone, err := LoadZone(timezone)
			if err != nil {
				return err
			}
			first[property] = at.In(zone)
			return nil
		})
		return err
	})
	return first
}

// wouldShowPayment reports whether we would expect to know if a stay's guest had paid. A site or
// a booking app may have taken the money itself, unless the stay has amounts that say who does.
func (f firstPayments) wouldShowPayment(s Stay) bool {
	typedCommission := s.Commission != nil && !reflect.DeepEqual(s.Commission, s.fromDownload.Filled.Commission)
	if s.saidUnpaid || s.Payout != nil || s.PaidToApp != nil || typedCommission || s.CancellationFee != nil && *s.CancellationFee > 0 {
		return true
	}
	first, begun := f[s.Property]
	if !begun || s.Source != Direct || s.App != "" || !s.Replaces.IsZero() {
		return false
	}
	return s.StayedDates().To >= night.At(first, first.Location()) || !s.Created.Before(first)
}
