package postgres_test

import (
	"errors"
	"testing"

	"github.com/jackc/pgx/v5"

	"nightbook/channels"
	"nightbook/internal/infra/postgres"
	"nightbook/internal/testkit/pgtest"
)

// alertsOfFeeds adds to [beforeGrounds] a feed whose link has been replaced and one whose link has not, each with an alert.
const alertsOfFeeds = `;
	INSERT INTO connections (id, property_id, room_id, kind, site, name)
	SELECT pg_temp.id(name), pg_temp.id('house'), pg_temp.id('room'), 'ical', 'airbnb', name FROM unnest('{replaced,kept}'::text[]) name;
	INSERT INTO feeds (connection_id, property_id, ignore_blocks, end_is_last_night, token, token_hash)
	SELECT id, property_id, false, false, '', name::bytea FROM connections;
	UPDATE feeds SET fetched_at = now();
	UPDATE feeds SET fetch_times = '{}' WHERE connection_id = pg_temp.id('replaced');
	INSERT INTO alerts (id, property_id, seller_id, kind, subject, detail, source, nights, opened_at)
	SELECT id, property_id, id, 'sale_unfetched', name, '', site, '{}', now() FROM connections`

func TestAlertsAboutALinkReplacedBeforeTheUpgradeAskForTheNewOne(t *testing.T) {
	t.Parallel()
	pool := open(t, pgtest.Empty(t))
	const released = 13
	err := pgx.BeginFunc(t.Context(), pool, func(tx pgx.Tx) error {
		return postgres.Build(t.Context(), tx, released, func() error {
			_, err := tx.Exec(t.Context(), beforeGrounds+alertsOfFeeds)
			return err
		})
	})
	var got string
	err = errors.Join(err, pool.QueryRow(t.Context(), `SELECT string_agg(subject, ',') FROM alerts WHERE detail <> '' AND detail::jsonb = $1::text::jsonb`,
		channels.LinkReplaced).Scan(&got))
	if err != nil || got != "replaced" {
		t.Errorf("got %q, %v", got, err)
	}
}
