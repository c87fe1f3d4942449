package postgres_test

import (
	"errors"
	"testing"

	"github.com/jackc/pgx/v5"

	"nightbook/internal/infra/postgres"
	"nightbook/internal/testkit/pgtest"
)

// beforeGrounds has a stay of each origin, all in one room, and the alerts that guesses raised.
const beforeGrounds = `
	CREATE FUNCTION pg_temp.id(text) RETURNS uuid LANGUAGE sql AS 'SELECT md5($1)::uuid';
	INSERT INTO accounts (id, name) VALUES (pg_temp.id('account'), 'Old');
	INSERT INTO properties (id, account_id, name, timezone, currency, town, phone, takes_rescues, first_night, horizon)
	VALUES (pg_temp.id('house'), pg_temp.id('account'), 'House', 'UTC', 'INR', '', '', false, '2027-03-01', '2027-04-01');
	INSERT INTO rooms VALUES (pg_temp.id('room'), pg_temp.id('house'), 'Attic', 1, 2, 1, 3, 1, '{}', '{}', ARRAY[pg_temp.id('room')]);
	INSERT INTO stays (id, property_id, room_id, sold_room_id, kind, state, check_in, check_out, nights, walked, units, guest_name,
		guest_phone, guest_party, note, source, seller_ref, code, link, summary, app, reference, shopper, created_at)
	SELECT pg_temp.id(name), pg_temp.id('house'), pg_temp.id('room'), pg_temp.id('room'), 'booking', 'confirmed', '2027-03-10', '2027-03-12',
		'{[2027-03-10,2027-03-12)}', '{}', 1, name, '', 0, '', source, '', '', '', '', '', '', '', now()
	FROM (VALUES ('direct', 'direct'), ('kept', 'airbnb'), ('named', 'airbnb'), ('guessed', 'airbnb')) s (name, source);
	INSERT INTO imported_rows SELECT pg_temp.id('house'), name::bytea, pg_temp.id(name), name <> 'named' FROM unnest('{direct,named,guessed}'::text[]) name;
	INSERT INTO alerts (id, property_id, kind, subject, detail, room_id, source, nights, opened_at)
	SELECT pg_temp.id(kind), pg_temp.id('house'), kind, '', '', pg_temp.id('room'), 'airbnb', '{[2027-03-10,2027-03-12)}', now()
	FROM unnest('{mass_release,mirrored,taken_for_guest}'::text[]) kind`

func TestWhatWasGuessedBeforeGroundsIsNoLongerTrusted(t *testing.T) {
	t.Parallel()
	pool := open(t, pgtest.Empty(t))
	const lastGuessing = 13
	err := pgx.BeginFunc(t.Context(), pool, func(tx pgx.Tx) error {
		return postgres.Build(t.Context(), tx, lastGuessing, func() error {
			_, err := tx.Exec(t.Context(), beforeGrounds)
			return err
		})
	})
	var got string
	err = errors.Join(err, pool.QueryRow(t.Context(), `SELECT format('kept %s, imported %s, open %s',
		ARRAY(SELECT guest_name FROM stays WHERE kept ORDER BY 1), ARRAY(SELECT encode(key, 'escape') FROM imported_rows ORDER BY 1),
		ARRAY(SELECT concat_ws(':', kind, answers[1]) FROM alerts WHERE closed_at IS NULL ORDER BY 1))`).Scan(&got))
	if want := "kept {guessed,kept}, imported {direct,named}, open {mass_release:release,taken_for_guest}"; err != nil || got != want {
		t.Errorf("got %s, %v", got, err)
	}
}
