package rescue

import (
	"context"

	"github.com/jackc/pgx/v5"

	"nightbook/master"
)

// Summary is a case as a line of the queue.
type Summary struct {
	master.Case

	PropertyName, Town, RoomName string
	Sources                      []string // Of its stays, earliest first.
	OpenOffers                   int
	InReview                     int // How many open cases its review has.
}

// Summarise adds to each case what the queue shows of it.
func Summarise(ctx context.Context, q master.Querier, cases []master.Case) ([]Summary, error) {
	ids := make([]master.CaseID, len(cases))
	for i, c := range cases {
		ids[i] = c.ID
	}
	rows, _ := q.Query(ctx, `
		SELECT p.name, p.town, coalesce(r.name, ''),
			ARRAY(SELECT s.source FROM unnest(c.stays) WITH ORDINALITY u (id, n) JOIN stays s USING (id) ORDER BY u.n),
			(SELECT count(*) FROM offers o JOIN stays h ON h.id = o.hold_id WHERE o.case_id = c.id AND o.state = 'open' AND NOT (`+holdIsGone+`)),
			(SELECT count(*) FROM cases o WHERE o.property_id = c.property_id AND o.closed_at IS NULL AND o.review_id = c.review_id)
		FROM unnest($1::uuid[]) WITH ORDINALITY asked (id, n) JOIN cases c USING (id)
		JOIN properties p ON p.id = c.property_id LEFT JOIN rooms r ON r.id = c.room_id
		ORDER BY asked.n`, ids)
	return pgx.CollectRows(rows, func(row pgx.CollectableRow) (s Summary, err error) {
		s.Case, cases = cases[0], cases[1:] // Cases are never deleted, so each has its row.
		err = row.Scan(&s.PropertyName, &s.Town, &s.RoomName, &s.Sources, &s.OpenOffers, &s.InReview)
		return s, err
	})
}
