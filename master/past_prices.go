package master

import (
	"context"

	"github.com/jackc/pgx/v5"

	"nightbook/master/night"
	"nightbook/master/terms"
)

// weeksYear is the distance in days to the same weekday a year away.
const weeksYear = 52 * 7

// keepPastPrices saves the prices of the night rows before a date, which are about
// to go, and forgets those that are too old to be copied.
func (e *Editor) keepPastPrices(before night.Night) {
	rooms, oldest := e.rooms.ids(), e.tonight().Add(-weeksYear)
	e.queue(`
		INSERT INTO past_prices AS kept (room_id, price, property_id, nights)
		SELECT room_id, price, property_id, range_agg(daterange(night, night + 1)) FROM nights
		WHERE room_id = ANY($1) AND night < $2 GROUP BY room_id, price, property_id
		ON CONFLICT (room_id, price) DO UPDATE SET nights = (kept.nights + excluded.nights) * datemultirange(daterange($3, NULL))`, rooms, before, oldest)
	e.queue(`DELETE FROM past_prices WHERE room_id = ANY($1) AND upper(nights) <= $2`, rooms, oldest)
}

// knownPrices returns a room's prices, past or to come, over a range. A night that has none is left out.
func (e *Editor) knownPrices(ctx context.Context, room RoomID, dates night.Range) (map[night.Night]terms.Money, error) {
	prices := map[night.Night]terms.Money{}
	e.queue(`
		SELECT night, price FROM nights WHERE room_id = $1 AND night >= $2 AND night < $3 AND price > 0
		UNION ALL
		SELECT $2::date + day, price FROM past_prices, generate_series(0, $3::date - $2::date - 1) day
		WHERE room_id = $1 AND nights @> $2::date + day AND price > 0`, room, dates.From, dates.To).Query(func(rows pgx.Rows) error {
		var n night.Night
		var price terms.Money
		_, err := pgx.ForEachRow(rows, []any{&n, &price}, func() error {
			prices[n] = price
			return nil
		})
		return err
	})
	return prices, e.flush(ctx)
}
