package master

import (
	"context"

	"github.com/jackc/pgx/v5"

	"nightbook/master/night"
)

// longestSale is the most nights that one stay counts for. A longer one is more
// likely a closure that its site does not label.
const longestSale = 14

// SalesTotal is how many nights of a room one seller has sold.
type SalesTotal struct {
	Room   RoomID
	Seller Seller // Its site is where the sales were made, which for a hub is not its own.
	Nights int
}

// SoldSince adds up a property's guests who arrived on or after a date, or are to come.
func SoldSince(ctx context.Context, q Querier, property PropertyID, since night.Night) ([]SalesTotal, error) {
	return collect(ctx, q, func(row pgx.Row) (SalesTotal, error) {
		var t SalesTotal
		err := row.Scan(&t.Room, &t.Seller.ID, &t.Seller.Site, &t.Nights)
		return t, err
	}, `
		SELECT coalesce(sold_room_id, room_id), seller_id, source, sum(least(check_out - check_in, $3) * units)::int FROM stays
		WHERE property_id = $1 AND check_in >= $2 AND state = 'confirmed' AND kind <> 'block' AND merged_into IS NULL AND NOT isempty(nights)
		GROUP BY 1, 2, 3`, property, since, longestSale)
}
