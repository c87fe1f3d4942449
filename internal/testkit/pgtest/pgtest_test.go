package pgtest_test

import (
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"nightbook/internal/testkit/pgtest"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

func sqlNow(t *testing.T, pool *pgxpool.Pool) (now time.Time) {
	t.Helper()
	if err := pool.QueryRow(t.Context(), `SELECT nightbook_now()`).Scan(&now); err != nil {
		t.Fatal(err)
	}
	return now
}

func TestClockIsSharedByPoolsButNotByDatabases(t *testing.T) {
	t.Parallel()
	db, other := pgtest.New(t), pgtest.New(t)
	second := db.OpenPool(t)

	start := time.Date(2001, 3, 10, 8, 15, 0, 0, time.UTC)
	db.SetNow(t, start)
	db.Advance(t, time.Hour)
	want := start.Add(time.Hour)
	for _, got := range []time.Time{sqlNow(t, db.Pool), sqlNow(t, second), db.Now()} {
		if !got.Equal(want) {
			t.Errorf("the clock says %v, want %v", got, want)
		}
	}
	if got := sqlNow(t, other.Pool); time.Since(got).Abs() > time.Minute {
		t.Errorf("a clock that was never set says %v", got)
	}
}

func TestParallelTestsShareNoTables(t *testing.T) {
	t.Parallel()
	for range 4 {
		t.Run("", func(t *testing.T) {
			t.Parallel()
			if _, err := pgtest.New(t).Pool.Exec(t.Context(), `CREATE TABLE mine ()`); err != nil {
				t.Fatal(err)
			}
		})
	}
}

func BenchmarkNew(b *testing.B) {
	pgtest.New(b)
	for b.Loop() {
		pgtest.New(b)
	}
}
