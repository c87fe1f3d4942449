package demo_test

import (
	"log/slog"
	"sync"
	"testing"

	"nightbook/internal/demo"
	"nightbook/internal/settings"
	"nightbook/internal/testkit/pgtest"
)

// start fills the database and serves it on a free port until the test ends.
// Dates count from the database's clock, which may be stopped. Nothing is polled
// or fetched unless the test does so, or calls work.
func start(t testing.TB, db *pgtest.DB, adjust ...func(*settings.Settings)) *demo.Demo {
	t.Helper()
	if testing.Short() {
		t.Skip("starts a daemon")
	}
	listener, err := demo.Listen(t.Context(), "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = listener.Close() })
	d, err := demo.Start(t.Context(), listener, db.Scratch(), demo.Options{
		Log: slog.New(slog.NewTextHandler(t.Output(), &slog.HandlerOptions{Level: slog.LevelError})), Adjust: adjust,
	})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := d.Close(); err != nil {
			t.Error(err)
		}
	})
	return d
}

// work polls, pushes and fetches in the background until the test ends. The
// database's clock must be running.
func work(t testing.TB, d *demo.Demo) {
	var working sync.WaitGroup
	working.Go(func() {
		if err := d.Work(t.Context()); err != nil {
			t.Error(err)
		}
	})
	t.Cleanup(working.Wait)
}
