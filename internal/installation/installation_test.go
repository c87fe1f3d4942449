package installation_test

import (
	"errors"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"nightbook/internal/infra/secret"
	"nightbook/internal/installation"
	"nightbook/internal/testkit/pgtest"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

func TestADatabaseKeepsToItsFirstKey(t *testing.T) {
	t.Parallel()
	db, key := pgtest.New(t), secret.NewKey()
	for range 2 {
		if paused, err := installation.Join(t.Context(), db.Pool, key); paused || err != nil {
			t.Fatal(paused, err)
		}
		if _, err := installation.Join(t.Context(), db.Pool, secret.NewKey()); !errors.Is(err, secret.ErrWrongKey) {
			t.Fatalf("another key: %v", err)
		}
	}
}

func TestARestoredPauseKeepsItsEarliestMomentUntilItEnds(t *testing.T) {
	t.Parallel()
	db, ctx, key := pgtest.New(t), t.Context(), secret.NewKey()
	if _, err := installation.Join(ctx, db.Pool, key); err != nil {
		t.Fatal(err)
	}
	first := time.Date(2027, 3, 1, 0, 0, 0, 0, time.UTC)
	for _, taken := range []time.Time{first, first.Add(time.Hour)} {
		if err := pgx.BeginFunc(ctx, db.Pool, func(tx pgx.Tx) error { return installation.BeginPause(ctx, tx, taken) }); err != nil {
			t.Fatal(err)
		}
	}
	p, err := installation.GetPause(ctx, db.Pool)
	if err != nil || p.From == nil || !p.From.Equal(first) {
		t.Fatal(p, err)
	}
	if paused, err := installation.Join(ctx, db.Pool, key); !paused || err != nil {
		t.Fatalf("a daemon that starts now: paused is %v, %v", paused, err)
	}
	if err := pgx.BeginFunc(ctx, db.Pool, func(tx pgx.Tx) error { return p.End(ctx, tx, false) }); err != nil {
		t.Fatal(err)
	}
	if paused, err := installation.Paused(ctx, db.Pool); paused || err != nil {
		t.Errorf("afterwards: paused is %v, %v", paused, err)
	}
}
