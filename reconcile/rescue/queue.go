package rescue

import (
	"context"
	"slices"

	"github.com/jackc/pgx/v5"

	"nightbook/master"
	"nightbook/master/night"
)

// Summary is a case as a line of the queue.
type Summary struct {
	master.Case

	PropertyName, Town, RoomName string
	Guests                       []CaseGuest // Earliest booking first.
	OpenOffers                   int
	InReview                     int // How many open cases its review has.
}

// CaseGuest is somebody whose stay is in a case, or was until they were moved.
type CaseGuest struct {
	Stay    master.StayID
	Name    string // Empty if it is unknown, or has been erased.
	Source  string
	App     string // The booking app that sold it.
	CheckIn night.Night
}

// SoldBy is [master.Stay.SoldBy].
func (g CaseGuest) SoldBy() string { return master.SoldBy(g.Source, g.App) }

// Sellers returns the source and the [CaseGuest.SoldBy] of each of the case's present stays, earliest first.
func (s Summary) Sellers() (sources, soldBy []string) {
	for _, g := range s.Guests {
		if slices.Contains(s.Stays, g.Stay) {
			sources, soldBy = append(sources, g.Source), append(soldBy, g.SoldBy())
		}
	}
	return sources, soldBy
}

// Summarise adds to each case what the queue shows of it.
func Summarise(ctx context.Context, q master.Querier, cases []master.Case) ([]Summary, error) {
	ids := make([]master.CaseID, len(cases))
	for i, c := range cases {
		ids[i] = c.ID
	}
	rows, _ := q.Query(ctx, `
		SELECT p.name, p.town, coalesce(r.name, ''),
			(SELECT json_agg(json_build_object('Stay', s.id, 'Name', s.guest_name, 'Source', s.source, 'App', s.app, 'CheckIn', s.check_in) ORDER BY s.created_at, s.id)
				FROM stays s WHERE s.id = ANY(c.stays || ARRAY(SELECT stay_id FROM walks WHERE case_id = c.id))),
			(SELECT count(*) FROM offers o JOIN stays h ON h.id = o.hold_id WHERE o.case_id = c.id AND o.state = 'open' AND NOT (`+holdIsGone+`)),
			(SELECT count(*) FROM cases o WHERE o.property_id = c.property_id AND o.closed_at IS NULL AND o.review_id = c.review_id)
		FROM unnest($1::uuid[]) WITH ORDINALITY asked (id, n) JOIN cases c USING (id)
		JOIN properties p ON p.id = c.property_id LEFT JOIN rooms r ON r.id = c.room_id
		ORDER BY asked.n`, pgx.QueryExecModeCacheDescribe, ids) // A plan kept from when the tables were small would read them whole.
	return pgx.CollectRows(rows, func(row pgx.CollectableRow) (s Summary, err error) {
		s.Case, cases = cases[0], cases[1:] // Cases are never deleted, so each has its row.
		err = row.Scan(&s.PropertyName, &s.Town, &s.RoomName, &s.Guests, &s.OpenOffers, &s.InReview)
		return s, err
	})
}
