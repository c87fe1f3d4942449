package master

import (
	"context"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"

	"nightbook/master/night"
	"nightbook/master/refusal"
)

// townWords is SQL for the words of a town's name. An index has the same expression.
func townWords(text string) string {
	return `array_remove(regexp_split_to_array(lower(` + text + `), '[ ,.;:/()&-]+'), '')`
}

// inTown is SQL that says whether the property p is in the town that a parameter names.
// "Landour, Mussoorie" is found by either word or both, and itself finds "Landour".
func inTown(typed string) string {
	return `(` + typed + ` = '' OR lower(p.town) = lower(btrim(split_part(` + typed + `, ',', 1))) AND p.town <> ''
		OR ` + townWords(`p.town`) + ` @> nullif(` + townWords(typed) + `, '{}'))`
}

// RefuseUnsellableDates refuses a search whose dates no property in its scope could sell,
// in the words with which a booking would be refused.
func RefuseUnsellableDates(ctx context.Context, q Querier, s Search) error {
	type calendar struct {
		today    night.Night
		sellable night.Range
	}
	now, err := Now(ctx, q)
	if err != nil {
		return err
	}
	calendars, err := list(ctx, q, func(row pgx.Row) (calendar, error) {
		var p Property
		err := row.Scan(&p.Timezone, &p.Open.To)
		if err != nil {
			return calendar{}, err
		}
		if p.Zone, err = LoadZone(p.Timezone); err != nil {
			return calendar{}, err
		}
		return calendar{p.Today(now), night.Range{From: p.Tonight(now), To: p.Open.To}}, nil
	}, `SELECT p.timezone, max(p.horizon) FROM properties p WHERE `+inScope+` GROUP BY 1 ORDER BY 2 DESC, 1`, s.Account, s.Property)
	if err != nil || len(calendars) == 0 {
		return err
	}
	furthest := calendars[0]
	if !slices.ContainsFunc(calendars, func(c calendar) bool { return s.Dates.From >= c.sellable.From }) {
		return refusal.BadField("check_in", "stay.check_in_passed", "Date", s.Dates.From, "Today", furthest.today)
	}
	if s.Dates.To > furthest.sellable.To {
		return refusal.BadField("check_out", "stay.beyond_horizon", "Last", furthest.sellable.To, "Days", HorizonDays)
	}
	return nil
}

// SearchArea is what a search had to choose from, whatever the dates.
type SearchArea struct {
	Properties int
	MostGuests int // That any one of their rooms sleeps; zero if they have none.
}

// DescribeSearchArea describes the properties in a search's scope and town.
func DescribeSearchArea(ctx context.Context, q Querier, s Search) (in SearchArea, err error) {
	err = q.QueryRow(ctx, `
		SELECT count(DISTINCT p.id), coalesce(max(r.sleeps), 0)
		FROM properties p LEFT JOIN rooms r ON r.property_id = p.id AND r.deleted_in IS NULL WHERE `+inScope+` AND `+inTown(`$3`),
		pgx.QueryExecModeCacheDescribe, s.Account, s.Property, strings.TrimSpace(s.Town)).Scan(&in.Properties, &in.MostGuests)
	return in, err
}
