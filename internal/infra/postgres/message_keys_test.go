package postgres_test

import (
	"regexp"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"

	"nightbook/internal/infra/postgres"
	"nightbook/internal/testkit/pgtest"
	"nightbook/master/refusal"
	"nightbook/migrations"
)

// storedEnglish is text that the release stored in a place, and the key that it should get.
type storedEnglish struct{ place, text, key string }

// everyOldWording makes a sample of each wording that the migration lists.
func everyOldWording(t *testing.T) (samples []storedEnglish) {
	sql, err := migrations.FS.ReadFile("00021_message_keys.sql")
	if err != nil {
		t.Fatal(err)
	}
	places := map[string]string{"cause": "cause", "booking": "unmapped_booking", "offer": "offer_accepted", "history": "moved", "reclassified": "reclassified"}
	fill := strings.NewReplacer("''", "'", "{Dates}", "2027-03-10 to 2027-03-12", "{Warning}", "the event has no DTSTART and closes nothing",
		"{Room}", "Loft, east", "{Value}", `"10 March"`, "{Detail}", `{"rate": ["is 0%"]}`)
	for _, row := range regexp.MustCompile(`(?m)^ +\('(\w+)', '([\w.]+)', '(.*)'\)[,;]$`).FindAllStringSubmatch(string(sql), -1) {
		text := regexp.MustCompile(`\{[A-Z]\w+\}`).ReplaceAllString(fill.Replace(row[3]), "42")
		samples = append(samples, storedEnglish{places[row[1]], text, row[2]})
	}
	if len(samples) < 100 {
		t.Fatalf("found only %d wordings", len(samples))
	}
	return samples
}

// storeSamples adds to [beforeGrounds] a row for each sample, in every table that its place stands for.
const storeSamples = `;
	CREATE TEMP VIEW causes AS SELECT * FROM samples WHERE place = 'cause';
	INSERT INTO connections (id, property_id, room_id, kind, site, name, last_error)
	SELECT id, pg_temp.id('house'), pg_temp.id('room'), 'ical', 'airbnb', '', said FROM causes;
	INSERT INTO feeds (connection_id, property_id, ignore_blocks, end_is_last_night, token, token_hash, warnings)
	SELECT id, pg_temp.id('house'), false, false, '', id::text::bytea, ARRAY['first', said] FROM causes;
	INSERT INTO pushers (connection_id, paused) SELECT id, said FROM causes;
	INSERT INTO streams (connection_id, stream, last_error) SELECT id, 'counts', said FROM causes;
	INSERT INTO redos (connection_id, stream, property_id, refusal) SELECT id, 'counts', pg_temp.id('house'), said FROM causes;
	INSERT INTO destinations (id, kind, label, target, credential, bookings, last_error) SELECT id, 'ntfy', '', '', '', false, said FROM causes;
	INSERT INTO alerts (id, property_id, kind, subject, detail, source, nights, opened_at)
	SELECT id, pg_temp.id('house'), replace(place, 'cause', 'feed_failing'), id, said, '', '{}', now()
	FROM samples WHERE place IN ('cause', 'unmapped_booking', 'offer_accepted');
	INSERT INTO history (id, property_id, nights, action, actor, detail, at, version)
	SELECT id, pg_temp.id('house'), '{}', place, '', said, now(), 1 FROM samples WHERE place IN ('moved', 'reclassified', 'blocked');
	DROP VIEW causes`

const readSamples = `
	SELECT s.i, stored.said FROM samples s JOIN (
		SELECT id, last_error FROM connections UNION ALL SELECT connection_id, warnings[2] FROM feeds
		UNION ALL SELECT connection_id, paused FROM pushers UNION ALL SELECT connection_id, last_error FROM streams
		UNION ALL SELECT connection_id, refusal FROM redos UNION ALL SELECT id, last_error FROM destinations
		UNION ALL SELECT id, detail FROM alerts UNION ALL SELECT id, detail FROM history) stored (id, said) USING (id)`

func TestStoredEnglishGetsKeysAndReadsAsItDid(t *testing.T) {
	t.Parallel()
	samples := append(everyOldWording(t),
		storedEnglish{"cause", "something that we never said", "verbatim"},
		storedEnglish{"cause", "the site is having trouble of its own (HTTP many)", "verbatim"},
		storedEnglish{"cause", "line 3: a warning that has been dropped", "warning.at_line"},
		storedEnglish{"cause", `{"key": "network.timeout"}`, "verbatim"},
		storedEnglish{"blocked", "from a hold", "verbatim"},
		storedEnglish{"blocked", `{"key": "network.timeout"}`, "verbatim"},
	)
	var places, texts []string
	for _, s := range samples {
		places, texts = append(places, s.place), append(texts, s.text)
	}
	const released = 13
	ctx, seen := t.Context(), map[int]int{}
	err := pgx.BeginFunc(ctx, open(t, pgtest.Empty(t)), func(tx pgx.Tx) error {
		err := postgres.Build(ctx, tx, released, func() error {
			_, err := tx.Exec(ctx, `CREATE TEMP TABLE samples ON COMMIT DROP AS
				SELECT gen_random_uuid() AS id, place, said, i - 1 AS i FROM unnest($1::text[], $2::text[]) WITH ORDINALITY AS s (place, said, i)`,
				places, texts)
			if err != nil {
				return err
			}
			_, err = tx.Exec(ctx, beforeGrounds+storeSamples)
			return err
		})
		if err != nil {
			return err
		}
		var i int
		var got refusal.Message
		rows, _ := tx.Query(ctx, readSamples)
		_, err = pgx.ForEachRow(rows, []any{&i, &got}, func() error {
			seen[i]++
			if want := samples[i]; got.Key != want.key || got.String() != want.text {
				t.Errorf("%+v became %s, which reads %q", want, got.Key, got)
			}
			return nil
		})
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	for i, s := range samples {
		if seen[i] == 0 || s.place == "cause" && seen[i] != 7 {
			t.Errorf("%+v is in %d tables", s, seen[i])
		}
	}
}
