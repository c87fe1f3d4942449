package jobs_test

import (
	"context"
	"errors"
	"log/slog"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"nightbook/internal/infra/jobs"
	"nightbook/internal/testkit/pgtest"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

var quiet = slog.New(slog.DiscardHandler)

// fixture is one job, on a database whose clock is stopped at 08:07 UTC.
type fixture struct {
	*pgtest.DB
	t    *testing.T
	job  jobs.Job
	runs atomic.Int32
}

// newFixture's job calls work, if given, with the number of the run, from 1.
func newFixture(t *testing.T, schedule string, work func(ctx context.Context, run int32) error) *fixture {
	t.Parallel()
	f := &fixture{DB: pgtest.New(t), t: t}
	f.SetNow(t, time.Date(2027, 3, 10, 8, 7, 0, 0, time.UTC))
	f.job = jobs.Job{Name: "tidy", Schedule: schedule, Run: func(ctx context.Context) error {
		if run := f.runs.Add(1); work != nil {
			return work(ctx, run)
		}
		return nil
	}}
	return f
}

func (f *fixture) runDue() error { return jobs.RunDue(f.t.Context(), f.Pool, quiet, f.job) }

// after moves the clock, runs what is due, and checks the runs so far.
func (f *fixture) after(d time.Duration, wantRuns int32) error {
	f.t.Helper()
	f.Advance(f.t, d)
	err := f.runDue()
	if got := f.runs.Load(); got != wantRuns {
		f.t.Fatalf("%d runs by %v, want %d (%v)", got, f.Now(), wantRuns, err)
	}
	return err
}

// succeedsAfter is after, for when nothing should fail.
func (f *fixture) succeedsAfter(d time.Duration, wantRuns int32) {
	f.t.Helper()
	if err := f.after(d, wantRuns); err != nil {
		f.t.Fatal(err)
	}
}

func TestJobRunsAtFirstAndThenOnSchedule(t *testing.T) {
	f := newFixture(t, "*/15 * * * *", nil)
	f.succeedsAfter(0, 1)
	f.succeedsAfter(8*time.Minute-time.Second, 1)
	f.succeedsAfter(time.Second, 2)
	f.succeedsAfter(0, 2)
}

func TestMissedRunsAreMadeUpOnce(t *testing.T) {
	f := newFixture(t, "@every 5s", nil)
	f.succeedsAfter(0, 1)
	f.succeedsAfter(48*time.Hour, 2)
	f.succeedsAfter(4*time.Second, 2)
	f.succeedsAfter(time.Second, 3)
}

func TestChangedScheduleAppliesAtOnce(t *testing.T) {
	f := newFixture(t, "@yearly", nil)
	f.succeedsAfter(0, 1)
	f.job.Schedule = "@every 5s"
	f.succeedsAfter(0, 2)
	f.succeedsAfter(5*time.Second, 3)
}

func TestDaemonsShareEachRun(t *testing.T) {
	f := newFixture(t, "@every 5s", nil)
	other := f.OpenPool(t)
	const rounds = 20
	for range rounds {
		var wg sync.WaitGroup
		for range 3 {
			wg.Go(func() { check(t, f.runDue()) })
			wg.Go(func() { check(t, jobs.RunDue(t.Context(), other, quiet, f.job)) })
		}
		wg.Wait()
		f.Advance(t, 5*time.Second)
	}
	if got := f.runs.Load(); got != rounds {
		t.Errorf("%d runs, want %d", got, rounds)
	}
}

func TestFailuresAndPanicsAreLoggedAndRetriedSoon(t *testing.T) {
	f := newFixture(t, "@daily", func(_ context.Context, run int32) error {
		switch run {
		case 1:
			panic("no ladder")
		case 2:
			return errors.New("no broom")
		}
		return nil
	})
	var logged strings.Builder
	err := jobs.RunDue(t.Context(), f.Pool, slog.New(slog.NewTextHandler(&logged, nil)), f.job)
	if err == nil || !strings.Contains(logged.String(), "no ladder") || !strings.Contains(logged.String(), "job=tidy") {
		t.Errorf("got %v, and logged %q", err, &logged)
	}
	f.succeedsAfter(9*time.Second, 1)
	if f.after(time.Second, 2) == nil {
		t.Error("the failure was not returned")
	}
	f.succeedsAfter(19*time.Second, 2)
	f.succeedsAfter(time.Second, 3)
	f.succeedsAfter(time.Hour, 3)
}

func TestTimeoutEndsARun(t *testing.T) {
	f := newFixture(t, "@daily", func(ctx context.Context, _ int32) error {
		<-ctx.Done()
		return ctx.Err()
	})
	f.job.Timeout = time.Millisecond
	if err := f.after(0, 1); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("got %v", err)
	}
}

func TestStalledRunLosesItsLeaseAndItsSay(t *testing.T) {
	started, resume := make(chan struct{}), make(chan struct{})
	f := newFixture(t, "@daily", func(_ context.Context, run int32) error {
		if run > 1 {
			return nil
		}
		close(started)
		<-resume
		return errors.New("too late")
	})
	stalled := make(chan error)
	go func() { stalled <- f.runDue() }()
	<-started
	f.succeedsAfter(time.Minute, 1)
	f.succeedsAfter(time.Minute, 2)
	close(resume)
	if <-stalled == nil {
		t.Error("the stalled run should have failed")
	}
	f.succeedsAfter(time.Hour, 2) // Had the failure counted, a retry would be due.
}

func TestRunWaitsForJobsAndLeavesAnInterruptedOneDue(t *testing.T) {
	started := make(chan struct{})
	var woundUp atomic.Bool
	f := newFixture(t, "@every 5s", func(ctx context.Context, run int32) error {
		switch run {
		case 1:
			started <- struct{}{}
			panic("must not stop later runs")
		case 2:
			started <- struct{}{}
			<-ctx.Done()
			woundUp.Store(true)
		}
		return ctx.Err()
	})
	ctx, stop := context.WithCancel(t.Context())
	stopped := make(chan error)
	go func() { stopped <- jobs.Run(ctx, f.Pool, quiet, f.job) }()
	<-started
	f.Advance(t, 5*time.Second)
	<-started
	stop()
	if err := <-stopped; err != nil || !woundUp.Load() {
		t.Errorf("Run returned %v; the job had returned: %v", err, woundUp.Load())
	}
	f.succeedsAfter(0, 3)
}

func TestBadJobsAreRefusedAtStart(t *testing.T) {
	nothing := func(context.Context) error { return nil }
	for _, schedule := range []string{
		"", "often", "TZ=UTC", "CRON_TZ=Europe/Rome 30 2 * * *", "0 0 30 2 *",
		"@every 0s", "@every -5m", "@every 10ms", "0 0 0 * * *",
	} {
		err := jobs.Run(t.Context(), nil, quiet, jobs.Job{Name: "tidy", Schedule: schedule, Run: nothing})
		if err == nil || !strings.Contains(err.Error(), "tidy") {
			t.Errorf("%q: got %v", schedule, err)
		}
	}
	twin := jobs.Job{Name: "twin", Schedule: "@daily", Run: nothing}
	if jobs.Run(t.Context(), nil, quiet, twin, twin) == nil {
		t.Error("two jobs share a name")
	}
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Error(err)
	}
}
