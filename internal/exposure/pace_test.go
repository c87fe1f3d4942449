package exposure_test

import (
	"testing"
	"time"

	"nightbook/channels"
	"nightbook/internal/testkit/apitest"
)

// wantPace lets the next runs of the jobs come, and checks the pace of the only feed.
func wantPace(t *testing.T, d *apitest.Daemon, want channels.Pace) {
	t.Helper()
	for range 2 {
		d.Wait(30 * time.Second)
		d.RunJobs()
	}
	var got channels.Pace
	if err := d.Pool.QueryRow(t.Context(), `SELECT pace FROM connections`).Scan(&got); err != nil || got != want {
		t.Fatalf("the pace is %d, %v; want %d", got, err, want)
	}
}

func TestAFeedThatWasBeingPolledGetsItsPaceNextTime(t *testing.T) {
	d := apitest.Start(t)
	d.Connect(d.Room(d.Property()), "airbnb")
	poll, err := d.Pool.Begin(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	defer poll.Rollback(t.Context())
	if _, err := poll.Exec(t.Context(), `SELECT FROM connections FOR NO KEY UPDATE`); err != nil {
		t.Fatal(err)
	}
	wantPace(t, d, channels.NormalPace)
	if err := poll.Commit(t.Context()); err != nil {
		t.Fatal(err)
	}
	wantPace(t, d, channels.FastPace)
}

func TestASalesPaceIsDroppedHoweverLateTheNextRun(t *testing.T) {
	d := apitest.Start(t)
	room := d.Room(d.Property())
	airbnb := d.Connect(room, "airbnb")
	wantPace(t, d, channels.FastPace)
	d.Book(room, 0, 7)
	airbnb.WantFeed(0, 7)
	wantPace(t, d, channels.JustSoldPace)
	d.Wait(4 * time.Hour)
	wantPace(t, d, channels.NormalPace)
}
