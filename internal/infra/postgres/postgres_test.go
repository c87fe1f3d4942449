package postgres_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/url"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"nightbook/internal/infra/postgres"
	"nightbook/internal/testkit/pgtest"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

func open(t *testing.T, url string) *pgxpool.Pool {
	t.Helper()
	pool, err := postgres.Open(t.Context(), url)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(pool.Close)
	return pool
}

func exec(t *testing.T, pool *pgxpool.Pool, sql string) {
	t.Helper()
	if _, err := pool.Exec(t.Context(), sql); err != nil {
		t.Fatal(err)
	}
}

func TestSessionsIgnoreTheServersDefaults(t *testing.T) {
	t.Parallel()
	db := pgtest.New(t)
	for _, setting := range []string{
		"default_transaction_isolation = serializable", "datestyle = German", "jit = on", "timezone = 'Asia/Kolkata'",
	} {
		exec(t, db.Pool, "ALTER DATABASE "+db.Pool.Config().ConnConfig.Database+" SET "+setting)
	}
	var settings string
	var now time.Time
	var nows []time.Time
	err := open(t, db.URL+"&DateStyle=SQL").QueryRow(t.Context(), `
		SELECT concat_ws('|', current_setting('transaction_isolation'), current_setting('jit'), '2027-03-10 20:00Z'::timestamptz),
		       now(), ARRAY[now()]`).Scan(&settings, &now, &nows)
	if err != nil {
		t.Fatal(err)
	}
	if settings != "read committed|off|2027-03-10 20:00:00+00" || now.Location() != time.UTC || nows[0].Location() != time.UTC {
		t.Errorf("got %q, with instants in %v and %v", settings, now.Location(), nows[0].Location())
	}
}

func TestPoolSizeComesFromTheURL(t *testing.T) {
	t.Parallel()
	address := pgtest.Empty(t)
	for option, want := range map[string]int32{"": 16, "&pool_max_conns=4": 4} {
		if got := open(t, address+option).Config().MaxConns; got != want {
			t.Errorf("%q gives %d connections, want %d", option, got, want)
		}
	}
}

func TestErrorsHideThePassword(t *testing.T) {
	t.Parallel()
	wrongPassword, err := url.Parse(pgtest.Empty(t))
	if err != nil {
		t.Fatal(err)
	}
	wrongPassword.User = url.UserPassword("nightbook", "hush")
	nowhere := "?host=" + t.TempDir() // A folder with no socket.
	for _, address := range []string{
		wrongPassword.String(),
		"postgres://me:hush@/db" + nowhere,
		"postgres://me:hush%zz@/db" + nowhere,
		"postgres://me:1/hush@/db" + nowhere,
		"postgres://me:hush@/db" + nowhere + "&pool_max_conns=none",
		"password='hush",
	} {
		if _, err := postgres.Open(t.Context(), address); err == nil || strings.Contains(err.Error(), "hush") {
			t.Errorf("%s: got %v", address, err)
		}
	}
}

func TestOldServerIsRefused(t *testing.T) {
	t.Parallel()
	// A function ahead of the built-in one makes the server claim an old version.
	address := pgtest.Empty(t)
	exec(t, open(t, address), `CREATE FUNCTION public.current_setting(text) RETURNS text RETURN '140011'`)
	_, err := postgres.Open(t.Context(), address+"&search_path=public,pg_catalog")
	if err == nil || !strings.Contains(err.Error(), "PostgreSQL 14, and nightbook needs 15") {
		t.Errorf("got %v", err)
	}
}

func TestDaemonsMigrateTogether(t *testing.T) {
	t.Parallel()
	address := pgtest.Empty(t)
	var pools []*pgxpool.Pool
	for range 4 {
		pools = append(pools, open(t, address+"&pool_max_conns=1"))
	}
	ctx, cancel := context.WithTimeout(t.Context(), 5*time.Second) // One of goose's own waits.
	defer cancel()
	var wg sync.WaitGroup
	for _, pool := range pools {
		wg.Go(func() {
			if err := postgres.Migrate(ctx, pool); err != nil {
				t.Error(err)
			}
		})
	}
	wg.Wait()
	exec(t, pools[0], `SELECT nightbook_now()`)
}

func TestNewerSchemaIsRefused(t *testing.T) {
	t.Parallel()
	db := pgtest.New(t)
	exec(t, db.Pool, `INSERT INTO goose_db_version (version_id, is_applied) VALUES (99999, true)`)
	if err := postgres.Migrate(t.Context(), db.Pool); err == nil || !strings.Contains(err.Error(), "newer than this nightbook") {
		t.Errorf("got %v", err)
	}
}

func TestUnavailable(t *testing.T) {
	t.Parallel()
	db := pgtest.New(t)
	failureOf := func(sql string) error {
		_, err := db.Pool.Exec(t.Context(), sql)
		return fmt.Errorf("wrapped: %w", err)
	}
	_, unreachable := postgres.Open(t.Context(), "host="+t.TempDir())
	closed := db.OpenPool(t)
	closed.Close()

	for _, err := range []error{
		unreachable, closed.Ping(t.Context()), failureOf(`SELECT pg_terminate_backend(pg_backend_pid())`),
		failureOf(`SET TRANSACTION READ ONLY; DELETE FROM jobs`), failureOf(`DO $$BEGIN RAISE disk_full; END$$`),
	} {
		if !postgres.Unavailable(err) {
			t.Errorf("%v should count", err)
		}
	}
	for _, err := range []error{
		nil, errors.New("no such room"), context.Canceled, context.DeadlineExceeded, &url.Error{Err: io.EOF},
		failureOf(`SELECT 1/0`), failureOf(`SELECT pg_cancel_backend(pg_backend_pid()), pg_sleep(5)`),
	} {
		if postgres.Unavailable(err) {
			t.Errorf("%v should not count", err)
		}
	}
}

func TestRowsOfAnOlderSchemaGoInBeforeTheLaterMigrations(t *testing.T) {
	t.Parallel()
	pool := open(t, pgtest.Empty(t))
	const calendarOnly = 3
	var connections *string
	err := pgx.BeginFunc(t.Context(), pool, func(tx pgx.Tx) error {
		return postgres.Build(t.Context(), tx, calendarOnly, func() error {
			return tx.QueryRow(t.Context(), `INSERT INTO accounts (id, name) VALUES (gen_random_uuid(), 'Old') RETURNING to_regclass('connections')::text`).Scan(&connections)
		})
	})
	var name string
	err = errors.Join(err, postgres.CheckSchema(t.Context(), pool), postgres.Migrate(t.Context(), pool),
		pool.QueryRow(t.Context(), `SELECT name FROM accounts WHERE NOT EXISTS (TABLE connections)`).Scan(&name))
	if err != nil || connections != nil || name != "Old" {
		t.Errorf("%v, %q, %v", connections, name, err)
	}
}
