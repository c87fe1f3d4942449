// Package queue works through items that are leased from the database, and says
// how long one that failed should wait. Each queue's owner keeps its own table and SQL.
package queue

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"runtime/debug"
	"time"
)

// Task works on one leased item, and records the outcome itself.
type Task func() error

// Lane is one source of tasks. Lanes share no workers, so a slow one holds up no other.
type Lane struct {
	// Width is the most tasks that run at once.
	Width int
	// Lease takes up to room items that are due, and reports whether it may have left some.
	// The tasks that it returns are run even if it also returns an error.
	Lease func(ctx context.Context, room int) (tasks []Task, more bool, err error)
}

// Queue leases tasks and runs them side by side.
type Queue struct {
	Lanes []Lane
	// Every is the pause between leases. It is a tenth of that while items are left waiting.
	Every time.Duration
	// Eager skips the pause when a task ends, and after a lease that was full.
	Eager bool
	// Wake, if set, ends a pause.
	Wake <-chan struct{}
}

// Run works until ctx ends, then waits for the running tasks. It logs the first of each run of errors.
func (q Queue) Run(ctx context.Context, log *slog.Logger) {
	w := q.newWorkers()
	failing := false
	for ctx.Err() == nil {
		pause := w.fill(ctx)
		if w.err != nil && !failing && ctx.Err() == nil {
			log.Error("cannot work on a queue; still trying", "error", w.err)
		}
		failing, w.err = w.err != nil, nil
		w.sleep(ctx, pause)
	}
	w.wait()
}

// Drain works until nothing is due or running. After an error it leases no more.
func (q Queue) Drain(ctx context.Context) error {
	w := q.newWorkers()
	for w.err == nil && ctx.Err() == nil {
		pause := w.fill(ctx)
		if w.total == 0 {
			break
		}
		w.sleep(ctx, pause)
	}
	w.wait()
	return errors.Join(w.err, ctx.Err())
}

// workers counts a queue's running tasks. Only the goroutine that leases may use it.
type workers struct {
	Queue

	running []int // By lane.
	total   int
	ended   chan outcome // It has room for every task, so that none waits to report.
	err     error
}

type outcome struct {
	lane int
	err  error
}

func (q Queue) newWorkers() *workers {
	width := 0
	for _, lane := range q.Lanes {
		width += lane.Width
	}
	return &workers{Queue: q, running: make([]int, len(q.Lanes)), ended: make(chan outcome, width)}
}

// fill starts what is due in each lane that has room, and returns how long to pause.
func (w *workers) fill(ctx context.Context) time.Duration {
	for range len(w.ended) {
		w.count(<-w.ended)
	}
	pause := w.Every
	for i, lane := range w.Lanes {
		room := lane.Width - w.running[i]
		if room == 0 {
			continue
		}
		tasks, more, err := lane.Lease(ctx, room)
		w.err = errors.Join(w.err, err)
		w.running[i] += len(tasks)
		w.total += len(tasks)
		for _, task := range tasks {
			go func() { w.ended <- outcome{i, task()} }()
		}
		switch {
		case more && w.Eager && len(tasks) > 0:
			pause = 0
		case more:
			pause = min(pause, w.Every/10)
		}
	}
	return pause
}

func (w *workers) sleep(ctx context.Context, pause time.Duration) {
	var ended <-chan outcome
	if w.Eager {
		ended = w.ended
	}
	select {
	case o := <-ended:
		w.count(o)
	case <-w.Wake:
	case <-time.After(pause):
	case <-ctx.Done():
	}
}

func (w *workers) wait() {
	for w.total > 0 {
		w.count(<-w.ended)
	}
}

func (w *workers) count(o outcome) {
	w.running[o.lane]--
	w.total--
	w.err = errors.Join(w.err, o.err)
}

// Recover runs f and returns its panic as an error, so that one bad item cannot stop the daemon.
func Recover(f func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("panic: %v\n%s", cause, debug.Stack())
		}
	}()
	return f()
}
