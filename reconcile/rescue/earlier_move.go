package rescue

import (
	"cmp"
	"context"

	"github.com/jackc/pgx/v5"

	"nightbook/master"
	"nightbook/master/night"
	"nightbook/master/terms"
)

// EarlierMove is a move to another host that an earlier release recorded. The ledger has at most its price
// difference, since nothing says whether the rest was ever paid. [Work.SetWorth] brings that in.
type EarlierMove struct {
	Case        master.CaseID
	Received    bool   // As on a [Line].
	Guest, Room string // Of the new stay, for its host. Else of the first.
	Nights      night.Set
	Home, Away  string
	Price       terms.Money
	Currency    string
}

// EarlierMoves returns the latest of those that bear on some books.
func EarlierMoves(ctx context.Context, q master.Querier, b Books, limit int) ([]EarlierMove, error) {
	rows, _ := q.Query(ctx, `
		SELECT k.case_id, coalesce(away.account_id = $1, false), s.guest_name, room.name, k.nights, home.name, away.name,
			coalesce((h.quote->>'total')::bigint, 0), away.currency
		FROM walks k JOIN offers o ON o.id = k.offer_id JOIN stays h ON h.id = o.hold_id
		JOIN properties home ON home.id = k.property_id JOIN properties away ON away.id = o.host_property_id
		JOIN stays s ON s.id = CASE WHEN away.account_id = $1 THEN h.id ELSE k.stay_id END JOIN rooms room ON room.id = s.room_id
		WHERE k.price IS NULL AND k.offer_id IS NOT NULL AND NOT k.undone AND h.state = 'confirmed' AND home.account_id <> away.account_id
			AND ($2::uuid IS NULL OR $2 IN (home.account_id, away.account_id)) AND ($3::uuid IS NULL OR k.case_id = $3)
		ORDER BY k.id DESC LIMIT nullif($4::integer, 0)`, pgx.QueryExecModeCacheDescribe, b.Reader, cmp.Or(b.Reader, b.Account), b.Case, limit)
	return pgx.CollectRows(rows, pgx.RowToStructByPos[EarlierMove])
}
