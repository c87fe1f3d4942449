// Package gate makes callers with the same key take turns, within one process.
// Those who wait hold nothing else, such as a database connection.
package gate

import (
	"context"
	"sync"

	"golang.org/x/sync/semaphore"
)

// Gate is a semaphore for each key, kept only while it is in use. The zero Gate lets one.
type Gate[Key comparable] struct {
	Width int

	mu     sync.Mutex
	queues map[Key]*queue
}

type queue struct {
	inside  *semaphore.Weighted
	callers int
}

// Do runs f once it is the caller's turn, unless ctx ends first.
func (g *Gate[Key]) Do(ctx context.Context, key Key, f func() error) error {
	leave, err := g.Enter(ctx, key)
	if err != nil {
		return err
	}
	defer leave()
	return f()
}

// Enter returns once it is the caller's turn, which lasts until it calls leave.
func (g *Gate[Key]) Enter(ctx context.Context, key Key) (leave func(), err error) {
	q := g.join(key)
	if err := q.inside.Acquire(ctx, 1); err != nil {
		g.leave(key, q)
		return nil, err
	}
	return func() {
		q.inside.Release(1)
		g.leave(key, q)
	}, nil
}

func (g *Gate[Key]) join(key Key) *queue {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.queues == nil {
		g.queues = map[Key]*queue{}
	}
	if g.queues[key] == nil {
		g.queues[key] = &queue{inside: semaphore.NewWeighted(int64(max(1, g.Width)))}
	}
	g.queues[key].callers++
	return g.queues[key]
}

func (g *Gate[Key]) leave(key Key, q *queue) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if q.callers--; q.callers == 0 {
		delete(g.queues, key)
	}
}
