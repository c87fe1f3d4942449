package channels

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"

	"nightbook/master"
	"nightbook/master/night"
)

// nearNights is how many nights, from today, count as near.
const nearNights = 7

// HighRiskNights returns the properties' nights that are likeliest to be sold twice, because they
// are near or in a festival.
func HighRiskNights(ctx context.Context, q master.Querier, properties ...master.PropertyID) (map[master.PropertyID]night.Set, error) {
	rows, _ := q.Query(ctx, `
		SELECT id, timezone, nightbook_now(), (SELECT coalesce(range_agg(nights), '{}') FROM festivals WHERE property_id = p.id AND ended_at IS NULL)
		FROM properties p WHERE deleted_at IS NULL AND id = ANY($1)`, pgx.QueryExecModeCacheDescribe, properties)
	all := map[master.PropertyID]night.Set{}
	var property master.PropertyID
	var festivals night.Set
	var timezone string
	var now time.Time
	_, err := pgx.ForEachRow(rows, []any{&property, &timezone, &now, &festivals}, func() error {
		zone, err := master.LoadZone(timezone)
		if err != nil {
			return err
		}
		today := night.At(now, zone)
		all[property] = festivals.From(today).Union(night.SetOf(night.Range{From: night.Tonight(now, zone), To: today.Add(nearNights)}))
		return nil
	})
	return all, err
}
