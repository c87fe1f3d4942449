package queue_test

import (
	"bytes"
	"context"
	"errors"
	"log/slog"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"nightbook/internal/infra/queue"
)

// backlog is a lane's items, each of which takes the same time.
type backlog struct {
	due, done atomic.Int32
	takes     time.Duration
	err       error
}

func (b *backlog) lane(width, due int) queue.Lane {
	b.due.Store(int32(due))
	return queue.Lane{Width: width, Lease: func(_ context.Context, room int) ([]queue.Task, bool, error) {
		var tasks []queue.Task
		for range min(room, int(b.due.Load())) {
			b.due.Add(-1)
			tasks = append(tasks, func() error {
				time.Sleep(b.takes)
				b.done.Add(1)
				return b.err
			})
		}
		return tasks, false, nil
	}}
}

func TestASlowLaneHoldsUpNoOtherAndKeepsToItsWidth(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		slow, quick := &backlog{takes: time.Hour}, &backlog{takes: time.Second}
		q := queue.Queue{Lanes: []queue.Lane{slow.lane(2, 6), quick.lane(1, 0)}, Every: time.Second, Eager: true}
		began := time.Now()
		time.AfterFunc(time.Minute, func() { quick.due.Store(3) })
		time.AfterFunc(2*time.Minute, func() {
			if got := quick.done.Load(); got != 3 {
				t.Errorf("%d quick tasks were done, want 3", got)
			}
		})
		if err := q.Drain(t.Context()); err != nil || time.Since(began) != 3*time.Hour {
			t.Errorf("six tasks of an hour, two at a time, took %v: %v", time.Since(began), err)
		}
	})
}

func TestDrainStopsLeasingAfterAnError(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := &backlog{takes: time.Second, err: errors.New("not recorded")}
		err := queue.Queue{Lanes: []queue.Lane{b.lane(2, 10)}, Every: time.Minute, Eager: true}.Drain(t.Context())
		if !errors.Is(err, b.err) || b.done.Load() != 2 {
			t.Errorf("%d were done, with the error %v", b.done.Load(), err)
		}
	})
}

func TestRunWakesEarlyAndWaitsForItsTasks(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b, wake := &backlog{takes: time.Minute}, make(chan struct{})
		ctx, cancel := context.WithTimeout(t.Context(), 2*time.Second)
		defer cancel()
		time.AfterFunc(time.Second, func() {
			b.due.Store(1)
			wake <- struct{}{}
		})
		queue.Queue{Lanes: []queue.Lane{b.lane(1, 0)}, Every: time.Hour, Wake: wake}.Run(ctx, slog.New(slog.DiscardHandler))
		if b.done.Load() != 1 {
			t.Error("the task was not done")
		}
	})
}

func TestRunLogsAnOutageOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var log bytes.Buffer
		leases := 0
		lane := queue.Lane{Width: 1, Lease: func(context.Context, int) ([]queue.Task, bool, error) {
			leases++
			return nil, false, errors.New("no database")
		}}
		ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
		defer cancel()
		queue.Queue{Lanes: []queue.Lane{lane}, Every: time.Second}.Run(ctx, slog.New(slog.NewTextHandler(&log, nil)))
		if lines := strings.Count(log.String(), "no database"); lines != 1 || leases < 60 {
			t.Errorf("%d leases were logged in %d lines", leases, lines)
		}
	})
}

func TestBackoffDoublesUpToItsCap(t *testing.T) {
	for failures, seconds := range map[int]int{0: 10, 1: 20, 4: 160, 5: 300, 64: 300, 1 << 30: 300} {
		want := time.Duration(seconds) * time.Second
		if got := queue.Backoff(10*time.Second, 5*time.Minute, failures); got != want {
			t.Errorf("after %d failures it waits %v, want %v", failures, got, want)
		}
	}
}
