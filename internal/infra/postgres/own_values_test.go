package postgres_test

import (
	"errors"
	"testing"

	"github.com/jackc/pgx/v5"

	"nightbook/internal/infra/postgres"
	"nightbook/internal/testkit/pgtest"
)

func TestNightsThatDifferedFromTheirRoomKeepTheirValuesAsTheirOwn(t *testing.T) {
	t.Parallel()
	pool := open(t, pgtest.Empty(t))
	const released = 13
	err := pgx.BeginFunc(t.Context(), pool, func(tx pgx.Tx) error {
		return postgres.Build(t.Context(), tx, released, func() error {
			_, err := tx.Exec(t.Context(), beforeGrounds+`;
				INSERT INTO nights (property_id, room_id, night, price, min_stay, units, version, rate_version)
				SELECT pg_temp.id('house'), pg_temp.id('room'), date '2027-03-01' + day, price, min_stay, units, 0, 0
				FROM (VALUES (0, 1, 1, 1), (1, 5, 1, 1), (2, 1, 2, 1), (3, 1, 1, 0)) n (day, price, min_stay, units)`)
			return err
		})
	})
	var got string
	err = errors.Join(err, pool.QueryRow(t.Context(),
		`SELECT string_agg(concat(own_price, own_min_stay, own_units), ' ' ORDER BY night) FROM nights`).Scan(&got))
	if want := "fff tff ftf fft"; err != nil || got != want {
		t.Errorf("got %s, %v", got, err)
	}
}
