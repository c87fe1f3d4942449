package rescue

import (
	"context"

	"github.com/jackc/pgx/v5"

	"nightbook/master"
)

// sameGuest selects, as m, a stay s and all that have been merged with it.
const sameGuest = `FROM stays m WHERE m.property_id = s.property_id AND coalesce(s.merged_into, s.id) IN (m.id, m.merged_into)`

// bookedDirect holds for a stay s whose guest no site has sold. A host's own copy of a site's guest does not count.
const bookedDirect = `NOT EXISTS (SELECT ` + sameGuest + ` AND m.source <> 'direct' AND m.kind <> 'block')`

// firstIsGone holds for a stay s that has been cancelled, unless another booking is the same guest.
const firstIsGone = `(s.state = 'cancelled' AND NOT s.superseded AND NOT EXISTS (
	SELECT ` + sameGuest + ` AND m.state = 'confirmed' AND m.kind = 'booking'))`

// firstBooking is the stay that an offer's guest was moved from, or the one that has outlived it.
type firstBooking struct {
	master.Stay

	direct bool
}

func readFirstBooking(ctx context.Context, q master.Querier, o Offer) (first firstBooking, err error) {
	var id master.StayID
	err = q.QueryRow(ctx, `
		SELECT coalesce((SELECT m.id `+sameGuest+` AND m.state = 'confirmed' AND (m.kind = 'booking' OR m.id = s.id)
			ORDER BY m.id <> s.id, m.id LIMIT 1), s.id), `+bookedDirect+`
		FROM stays s WHERE s.id = $1`, o.Stay).Scan(&id, &first.direct)
	if err != nil {
		return first, err
	}
	first.Stay, err = master.GetStay(ctx, q, id)
	return first, err
}

// replacedBy reports whether an offer's stay is all that its house shows of a direct booking,
// so that cancelling the one is cancelling the other.
func (b firstBooking) replacedBy(o Offer, k walk) bool {
	return o.Host == o.Property && b.direct && b.Live() && k.nights.Covers(b.Dates)
}

// CasesThatMoved returns the cases that have sent a stay's guest elsewhere or refunded them, oldest first.
func CasesThatMoved(ctx context.Context, q master.Querier, stay master.StayID) ([]master.CaseID, error) {
	rows, _ := q.Query(ctx, `
		SELECT DISTINCT k.case_id FROM stays s JOIN walks k ON k.stay_id IN (s.id, s.merged_into) WHERE s.id = $1 AND NOT k.undone ORDER BY 1`, stay)
	return pgx.CollectRows(rows, pgx.RowTo[master.CaseID])
}
