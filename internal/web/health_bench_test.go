package web_test

import (
	"bytes"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"testing"

	"nightbook/internal/account"
	"nightbook/internal/daemon"
	"nightbook/internal/infra/secret"
	"nightbook/internal/settings"
	"nightbook/internal/testkit/pgtest"
	"nightbook/internal/web"
	"nightbook/master"
)

// BenchmarkHealth loads the page among 1,400 properties, whose 3,800 rooms are
// each on four sites. One connection in twenty is failing.
func BenchmarkHealth(b *testing.B) {
	db, ctx := pgtest.New(b), b.Context()
	must := func(err error) {
		if b.Helper(); err != nil {
			b.Fatal(err)
		}
	}
	s, log := settings.Defaults(), slog.New(slog.DiscardHandler)
	s.SecretKey = secret.NewKey()
	d, err := daemon.New(ctx, daemon.Config{Settings: s, Pool: db.Pool, Log: log})
	must(err)
	a := d.App
	for i := range 1400 {
		acct, err := a.CreateAccount(ctx, account.Admin, "A host")
		must(err)
		p, err := a.CreateProperty(ctx, account.Admin, acct.ID, master.PropertyDetails{Name: fmt.Sprint("House ", i), Timezone: "Asia/Kolkata", Currency: "INR", Town: fmt.Sprint("Town", i%20)})
		must(err)
		for range 2 + min(1, i%7/2) {
			_, err := a.AddRoom(ctx, account.Admin, p.ID, master.RoomDetails{Name: "Room", Price: 1000, MinStay: 1, Sleeps: 2, Units: 1, Grade: 3})
			must(err)
		}
	}
	for _, sql := range []string{
		`INSERT INTO connections (id, property_id, room_id, kind, site, name, poll_at, succeeded_at)
			SELECT gen_random_uuid(), property_id, id, 'ical', site, '', now() + '1h', now() FROM rooms, unnest('{airbnb,booking,agoda,vrbo}'::text[]) site`,
		`INSERT INTO feeds (connection_id, property_id, ignore_blocks, end_is_last_night, token, token_hash, fetched_at)
			SELECT id, property_id, false, false, '', uuid_send(id), now() FROM connections`,
		`UPDATE connections SET failures = 1, failing_since = now() - random() * interval '1d' WHERE random() < 0.05`,
		`VACUUM ANALYZE`,
	} {
		_, err := db.Pool.Exec(ctx, sql)
		must(err)
	}
	person, err := a.AddPerson(ctx, account.Admin, account.Person{Name: "Support", Email: "support@example.com", Role: account.Support})
	must(err)
	session, err := a.StartSession(ctx, person.ID)
	must(err)
	server := httptest.NewServer(web.New(a, web.Options{Log: log, PublicURL: "http://localhost"}))
	defer server.Close()
	for name, query := range map[string]string{"first": "", "search": "?search=house+town7"} {
		b.Run(name, func(b *testing.B) {
			req, _ := http.NewRequestWithContext(ctx, http.MethodGet, server.URL+"/health"+query, nil)
			req.AddCookie(&http.Cookie{Name: web.SessionCookie, Value: session})
			for b.Loop() {
				res, err := server.Client().Do(req)
				if err != nil {
					b.Fatal(err)
				}
				page, _ := io.ReadAll(res.Body)
				res.Body.Close()
				if !bytes.Contains(page, []byte("15200 connections")) || !bytes.Contains(page, []byte(`rel="next"`)) {
					b.Fatalf("%s", page)
				}
			}
		})
	}
}
