// Package pgtest gives each test a real database of its own. A package that
// uses it declares:
//
//	func TestMain(m *testing.M) { pgtest.Main(m) }
package pgtest

import (
	"context"
	"fmt"
	"os"
	"sync"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"nightbook/internal/infra/postgres"
	"nightbook/internal/infra/postgres/scratch"
)

const dropTimeout = 30 * time.Second

// SharedURL is the environment variable that names a server for all packages to share.
// Without it, a package starts its own.
const SharedURL = "PGTEST_URL"

// cluster reaches the server on first use. Main sets it.
var cluster func() (*scratch.Cluster, error)

// Main runs the tests, stops the server if any of them needed it, and exits.
func Main(m *testing.M) {
	var started *scratch.Cluster
	shared := os.Getenv(SharedURL) // Read during a test, it would keep the result out of go test's cache.
	cluster = sync.OnceValues(func() (_ *scratch.Cluster, err error) {
		if shared != "" {
			started, err = scratch.Join(context.Background(), shared)
		} else {
			started, err = scratch.Start(context.Background())
		}
		return started, err
	})
	code := m.Run()
	if started != nil {
		if err := started.Stop(); err != nil {
			fmt.Fprintln(os.Stderr, "pgtest:", err)
			code = 1
		}
	}
	os.Exit(code)
}

// DB is one test's database.
type DB struct {
	Pool *pgxpool.Pool
	URL  string

	database  *scratch.Database
	mu        sync.Mutex
	stoppedAt time.Time // Zero while the clock follows real time.
}

// New returns a migrated database that is dropped when the test ends.
func New(t testing.TB) *DB {
	t.Helper()
	database := create(t, (*scratch.Cluster).NewDatabase)
	return &DB{Pool: database.Pool, URL: database.URL, database: database}
}

// Empty returns the URL of a database with no schema, dropped when the test ends.
func Empty(t testing.TB) string {
	t.Helper()
	return create(t, (*scratch.Cluster).NewEmptyDatabase).URL
}

// Filled returns a database whose schema fill has made, given its URL.
func Filled(t testing.TB, fill func(url string)) *DB {
	t.Helper()
	return FilledIn(t, "UTF8", fill)
}

// EmptyIn is [Empty] for a database of that encoding.
func EmptyIn(t testing.TB, encoding string) string {
	t.Helper()
	return createIn(t, encoding).URL
}

func createIn(t testing.TB, encoding string) *scratch.Database {
	t.Helper()
	if encoding == "UTF8" {
		return create(t, (*scratch.Cluster).NewEmptyDatabase)
	}
	return create(t, func(c *scratch.Cluster, ctx context.Context) (*scratch.Database, error) {
		return c.NewEncodedDatabase(ctx, encoding)
	})
}

// FilledIn is [Filled] for a database of that encoding.
func FilledIn(t testing.TB, encoding string, fill func(url string)) *DB {
	t.Helper()
	database := createIn(t, encoding)
	fill(database.URL)
	if err := database.ReplaceClock(t.Context()); err != nil {
		t.Fatal(err)
	}
	return &DB{Pool: database.Pool, URL: database.URL, database: database}
}

// Cluster returns the server, for code under test that makes its own databases.
func Cluster(t testing.TB) *scratch.Cluster {
	t.Helper()
	if cluster == nil {
		t.Fatal("pgtest: call pgtest.Main from TestMain")
	}
	c, err := cluster()
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func create(t testing.TB, newDatabase func(*scratch.Cluster, context.Context) (*scratch.Database, error)) *scratch.Database {
	t.Helper()
	database, err := newDatabase(Cluster(t), t.Context())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		ctx, cancel := context.WithTimeout(context.Background(), dropTimeout)
		defer cancel()
		if err := database.Drop(ctx); err != nil {
			t.Error(err)
		}
	})
	return database
}

// Scratch returns the database, for code under test that sets the clock itself.
func (db *DB) Scratch() *scratch.Database { return db.database }

// OpenPool returns another pool on the database, as a second daemon would have.
func (db *DB) OpenPool(t testing.TB) *pgxpool.Pool {
	t.Helper()
	pool, err := postgres.Open(t.Context(), db.URL)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(pool.Close)
	return pool
}

// Now returns the time that nightbook_now() gives, in UTC.
func (db *DB) Now() time.Time {
	db.mu.Lock()
	defer db.mu.Unlock()
	return db.now()
}

// SetNow stops the clock at the given instant, for every pool.
func (db *DB) SetNow(t testing.TB, now time.Time) {
	t.Helper()
	db.mu.Lock()
	defer db.mu.Unlock()
	db.set(t, now)
}

// Advance moves the clock on by d and leaves it stopped.
func (db *DB) Advance(t testing.TB, d time.Duration) {
	t.Helper()
	db.mu.Lock()
	defer db.mu.Unlock()
	db.set(t, db.now().Add(d))
}

func (db *DB) now() time.Time {
	if db.stoppedAt.IsZero() {
		return time.Now().UTC()
	}
	return db.stoppedAt
}

func (db *DB) set(t testing.TB, now time.Time) {
	t.Helper()
	now = now.UTC().Truncate(time.Microsecond) // All that PostgreSQL keeps.
	if err := db.database.SetNow(t.Context(), now); err != nil {
		t.Fatal(err)
	}
	db.stoppedAt = now
}
