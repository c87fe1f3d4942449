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

// Pressing returns the nights that are likeliest to be sold twice, because they
// are near. It does so for one property, or for all if that is zero.
func Pressing(ctx context.Context, q master.Querier, property master.PropertyID) (map[master.PropertyID]night.Set, error) {
	rows, _ := q.Query(ctx, `SELECT id, timezone, nightbook_now() FROM properties WHERE deleted_at IS NULL AND ($1::uuid IS NULL OR id = $1)`,
		pgx.QueryExecModeCacheDescribe, property)
	all := map[master.PropertyID]night.Set{}
	var timezone string
	var now time.Time
	_, err := pgx.ForEachRow(rows, []any{&property, &timezone, &now}, func() error {
		zone, err := master.LoadZone(timezone)
		if err == nil {
			all[property] = night.SetOf(night.Span(night.At(now, zone), nearNights))
		}
		return err
	})
	return all, err
}
