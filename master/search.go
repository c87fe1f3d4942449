package master

import (
	"cmp"
	"context"
	"strings"

	"github.com/jackc/pgx/v5"

	"nightbook/master/night"
	"nightbook/master/refusal"
	"nightbook/master/terms"
)

const maxRadiusKM = 1000

// Search looks for a room that a guest could book now.
type Search struct {
	Scope

	Dates     night.Range
	Guests    int
	Town      string
	Latitude  *float64
	Longitude *float64
	RadiusKM  float64     // Around the point, if one is given.
	MaxTotal  terms.Money // Zero is no limit.
	Features  []string
	MinGrade  int
	Units     int // One by default. Guests is then for each unit.
	// Party is how many people the totals are for, if not Guests in every unit. Zero prices no extra guest.
	Party *int
	// Waive and OverrideAllotment mark rather than drop the rooms that only that rule bars, which come last.
	Waive             terms.Waiver
	OverrideAllotment bool
	// RescueFrom makes it a search for a guest of that property. It finds rooms
	// there and where rescues are taken, for last night too until noon, and marks
	// rather than drops those that only a restriction or an allotment bars, which come last.
	RescueFrom PropertyID
	// ForApp leaves out the properties that are kept from booking apps.
	ForApp bool

	Offset, Limit int
}

// Match is a room that a search found.
type Match struct {
	Room         Room
	PropertyName string
	Town         string
	Currency     string
	Phone        string
	Total        terms.Money   // For the party, with discounts and taxes.
	Prices       []terms.Money // Of one unit, for each night.
	Tariff       terms.Tariff
	MinStay      int            // For a stay that begins on that date.
	Broken       terms.Breaches // The restrictions that a host would have to waive.
	Allotted     bool           // A direct stay would have to override an allotment.
	Unpriced     bool           // Some night's price is 0.
	DistanceKM   *float64       // Set when the search gave a point.
}

func (s Search) check() error {
	if s.Dates.Empty() || s.Dates.Len() > HorizonDays {
		return refusal.BadField("check_out", "search.wrong_length", "Most", HorizonDays)
	}
	if s.Latitude != nil {
		if err := checkBetween("radius_km", s.RadiusKM, 0, maxRadiusKM); err != nil {
			return err
		}
	}
	return cmp.Or(checkBetween("guests", s.Guests, 1, maxSleeps), CheckLine("town", s.Town),
		checkPlace(s.Latitude, s.Longitude), checkFeatures(s.Features))
}

// FindRooms returns the rooms that are free throughout and allow such a stay:
// the nearest first, then the cheapest. Those with no price come after.
func FindRooms(ctx context.Context, q Querier, s Search) ([]Match, error) {
	if err := s.check(); err != nil {
		return nil, err
	}
	dates, recounted, err := readBeforeSearch(ctx, q, s)
	if err != nil {
		return nil, err
	}
	// The counts still include the holds that have lapsed, so their units are added back.
	// Totals are worked out here, so the query leaves out only the rooms that no total could bring onto the page.
	party := s.party()
	found, err := list(ctx, q, func(row pgx.Row) (Match, error) {
		var m Match
		var tariff PropertyTariff
		var r terms.Restrictions
		var tooClose bool
		err := row.Scan(append(m.Room.columns().fields(), &m.PropertyName, &m.Town, &m.Currency, &m.Phone, &tariff, &m.Prices, &m.Allotted, &m.Unpriced,
			&m.DistanceKM, &r.FirstArrival, &r.Arrival.MinStay, &r.Arrival.MaxStay, &r.Arrival.ClosedToArrival, &r.Departure.ClosedToDeparture, &tooClose)...)
		m.MinStay, m.Broken = r.Arrival.MinStay, r.Check(s.Dates)
		if tooClose {
			m.Broken = append(m.Broken, preparationBreach())
		}
		m.Tariff = tariff.Tariff(m.Room)
		m.Total = m.Tariff.Quote(m.Prices, party).Total
		return m, err
	}, `
		SELECT `+roomColumns+`, p.name, p.town, p.currency, p.phone, p.tariff, own.prices, beds.allotted, own.unpriced,
			place.km, rules.first_arrival, own.min_stay, rules.max_stay, own.no_arrival, rules.no_departure, gap.short
		FROM properties p
		CROSS JOIN LATERAL (SELECT 12742 * asin(sqrt(least(1,
			sind((p.latitude - $7) / 2) ^ 2 + cosd($7) * cosd(p.latitude) * sind((p.longitude - $8) / 2) ^ 2)))
			* CASE WHEN $7::float8 IS NOT NULL AND p.latitude IS NOT NULL THEN 1 END AS km) place
		JOIN rooms r ON r.property_id = p.id AND r.deleted_in IS NULL AND r.sleeps >= $5 AND r.features @> coalesce($11::text[], '{}')
			AND r.grade >= $16 AND r.units >= $17::int
		CROSS JOIN LATERAL (
			SELECT array_agg(price ORDER BY night) AS prices, count(*) AS open, max(min_stay) FILTER (WHERE night = $3) AS min_stay,
				max(max_stay) FILTER (WHERE night = $3) AS max_stay, bool_or(night = $3 AND closed_to_arrival) AS no_arrival, bool_or(price = 0) AS unpriced,
				bool_or(`+preparingSQL(`$22`, `$3`)+` >= units AND units > 0) AS preparing
			FROM nights WHERE room_id = r.id AND night >= $3 AND night < $4 AND NOT closed) own
		CROSS JOIN LATERAL (SELECT `+firstArrivalSQL(`($19::date[])[array_position($14::text[], p.timezone)]`, `($20::text[])[array_position($14::text[], p.timezone)]`)+` AS first_arrival,
			coalesce(nullif(own.max_stay, 0), r.max_stay) AS max_stay,
			r.id IN (SELECT room_id FROM nights WHERE closed_to_departure AND night = $4) AS no_departure) rules
		CROSS JOIN LATERAL (SELECT own.min_stay > $4::date - $3::date AS min_stay,
			$3 < rules.first_arrival OR own.no_arrival OR rules.no_departure OR rules.max_stay BETWEEN 1 AND $4::date - $3::date - 1 AS other) breaks
		CROSS JOIN LATERAL (
			SELECT bool_or(closed OR spare < 0) AS taken, bool_or(allotted > 0 AND spare - preparing < allotted) AS allotted,
				bool_or(spare < preparing) AS preparing FROM (
				SELECT n.closed, n.allotted, `+preparingSQL(`$22`, `$3`)+` AS preparing, `+unguardedSQL+` + CASE WHEN n.held = 0 THEN 0 ELSE (
						SELECT coalesce(sum(CASE WHEN h.room_id = part.id THEN h.units ELSE part.units END), 0)
						FROM stays h JOIN rooms hr ON hr.id = h.room_id
						WHERE h.property_id = p.id AND h.state = 'held' AND h.expires_at <= nightbook_now()
							AND part.id = ANY(hr.parts) AND n.night <@ h.nights) END
					- CASE WHEN part.id = r.id THEN $17 ELSE part.units END AS spare
				FROM rooms part JOIN nights n ON n.room_id = part.id AND n.night >= $3 AND n.night < $4
				WHERE part.id = ANY(r.parts)) parts) beds
		CROSS JOIN LATERAL (SELECT own.preparing OR beds.preparing AS short) gap
		WHERE `+inScope+` AND `+inTown(`$6`)+` AND NOT ($23 AND p.kept_from_apps)
			AND ($7::float8 IS NULL OR p.latitude BETWEEN $7 - $9::float8 / 111 AND $7 + $9::float8 / 111 AND place.km <= $9)
			AND $3 >= ($15::date[])[array_position($14::text[], p.timezone)]
			AND CASE WHEN $18::uuid IS NULL THEN ($12 OR NOT breaks.min_stay) AND ($21 OR NOT (breaks.other OR gap.short)) AND ($13 OR NOT beds.allotted)
				ELSE p.takes_rescues OR p.id = $18 END
			AND own.open = $4::date - $3::date AND NOT beds.taken
		ORDER BY breaks.min_stay OR breaks.other OR gap.short OR beds.allotted, own.unpriced, place.km FETCH FIRST ($10::bigint) ROWS WITH TIES`,
		s.Account, s.Property, s.Dates.From, s.Dates.To, s.Guests, strings.TrimSpace(s.Town), s.Latitude, s.Longitude,
		s.RadiusKM, s.candidates(), s.Features, s.Waive != terms.WaiveNothing, s.OverrideAllotment, dates.zones, dates.tonights, s.MinGrade, max(1, s.Units), s.RescueFrom,
		dates.todays, dates.clocks, s.Waive == terms.WaiveAll, recounted, s.ForApp)
	return s.page(found), err
}
