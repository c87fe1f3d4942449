package master

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"

	"nightbook/master/night"
)

// pastNights is how many nights before today a new room gets, so that a
// corrected time zone still finds a row for today.
const pastNights = 2

// keptNights is how many nights before today keep their rows. Older stays keep their own prices.
const keptNights = 90

// extendHorizon adds the rows that the passing days have brought within reach, and drops
// those long past. Stays already sold for those nights take effect at once.
func (e *Editor) extendHorizon(ctx context.Context) error {
	added := night.Range{From: e.property.Open.To, To: e.today().Add(HorizonDays)}
	if added.Empty() {
		return nil
	}
	open := night.Range{From: max(e.property.Open.From, e.today().Add(-keptNights)), To: added.To}
	e.property.Open, added = open, added.Intersect(open)
	e.queue(`UPDATE properties SET first_night = $2, horizon = $3 WHERE id = $1`, e.property.ID, open.From, open.To)
	e.keepPastPrices(open.From)
	e.queue(`DELETE FROM nights WHERE room_id = ANY($1) AND night < $2`, e.rooms.ids(), open.From)
	e.queue(`DELETE FROM allotments WHERE property_id = $1 AND upper(nights) < $2`, e.property.ID, e.today())
	e.openNights(e.rooms.ids(), added)
	return e.settle(ctx, change{rooms: e.rooms.ids(), nights: night.SetOf(added)})
}

func (e *Editor) openNights(rooms []RoomID, nights night.Range) {
	e.queue(`
		INSERT INTO nights (property_id, room_id, night, units, price, min_stay, version, rate_version, closed)
		SELECT r.property_id, r.id, $2::date + day, r.units, r.price, r.min_stay, $4, $4, $5
		FROM rooms r, generate_series(0, $3::int - 1) day WHERE r.id = ANY($1)`,
		rooms, nights.From, nights.Len(), e.property.Version, e.property.Retired)
}

// endsByItself holds for an alert that closes with its nights. A feed ends its own questions.
const endsByItself = `(answers = '{}' OR stay_id IS NOT NULL)`

// RollForward does what the passing of time asks of the property. [Lock] has already
// ended lapsed holds and rolled the horizon; this closes the untouched cases and the
// alerts whose nights have passed, and takes the near cases out of their reviews.
func (e *Editor) RollForward(ctx context.Context) error {
	e.queue(`UPDATE alerts SET closed_at = $2 WHERE property_id = $1 AND closed_at IS NULL AND upper(nights) <= $3 AND `+endsByItself,
		e.property.ID, e.now, e.tonight())
	return e.refreshCases(ctx, nil)
}

// DueToRollForward returns the properties whose horizon is behind, or that have an alert or an
// untouched case whose nights have passed, or a reviewed case that is near. Each wants [Editor.RollForward].
func DueToRollForward(ctx context.Context, q Querier) ([]PropertyID, error) {
	dates, err := localDates(ctx, q)
	if err != nil {
		return nil, err
	}
	return collect(ctx, q, scanValue[PropertyID], `
		SELECT p.id FROM properties p
		JOIN unnest($1::text[], $2::date[], $3::date[]) z (timezone, today, tonight) USING (timezone)
		WHERE p.deleted_at IS NULL AND (p.horizon < z.today + $4::int OR EXISTS (
			SELECT FROM cases c WHERE c.property_id = p.id AND c.closed_at IS NULL AND (
				c.touched_at IS NULL AND lower(c.nights) < z.tonight
				OR c.review_id IS NOT NULL AND NOT c.ended AND lower(c.nights) <= z.today + $5::int))
			OR EXISTS (
				SELECT FROM alerts a WHERE a.property_id = p.id AND a.closed_at IS NULL AND upper(a.nights) <= z.tonight AND `+endsByItself+`))`,
		dates.zones, dates.todays, dates.tonights, HorizonDays, nearDays)
}

// zoneDates is the date in each zone that a property uses, as parallel arrays.
type zoneDates struct {
	zones            []string
	todays, tonights []night.Night
	clocks           []string // As HH:MM.
}

func localDates(ctx context.Context, q Querier) (zoneDates, error) {
	var d zoneDates
	batch := &pgx.Batch{}
	d.load(batch)
	err := q.SendBatch(ctx, batch).Close()
	return d, err
}

// load queues the read that fills d. The dates are worked out here, because the
// database server may not know every zone name that we do.
func (d *zoneDates) load(batch *pgx.Batch) {
	batch.Queue(`SELECT nightbook_now(), ARRAY(SELECT DISTINCT timezone FROM properties)`).QueryRow(func(row pgx.Row) error {
		var now time.Time
		if err := row.Scan(&now, &d.zones); err != nil {
			return err
		}
		for _, name := range d.zones {
			zone, err := LoadZone(name)
			if err != nil {
				return err
			}
			p := Property{Zone: zone}
			d.todays, d.tonights = append(d.todays, p.Today(now)), append(d.tonights, p.Tonight(now))
			d.clocks = append(d.clocks, now.In(zone).Format("15:04"))
		}
		return nil
	})
}

// WithLapsedHolds returns the properties that have a hold that has run out. Readers
// already ignore such holds, so ending them only corrects the counts and raises the version.
func WithLapsedHolds(ctx context.Context, q Querier) ([]PropertyID, error) {
	return collect(ctx, q, scanValue[PropertyID],
		`SELECT DISTINCT property_id FROM stays WHERE state = 'held' AND expires_at <= nightbook_now()`)
}
