// Package gate makes callers with the same key take turns, within one process.
// Those who wait hold nothing else, such as a database connection.
package gate

import (
	"context"
	"sync"
)

// Gate lets a few callers through for each key. The zero Gate lets one.
type Gate[Key comparable] struct {
	Width int

	mu     sync.Mutex
	queues map[Key]*queue
}

type queue struct {
	inside  chan struct{}
	callers int
}

// Do runs f once it is the caller's turn, unless ctx ends first.
func (g *Gate[Key]) Do(ctx context.Context, key Key, f func() error) error {
	q := g.join(key)
	defer g.leave(key, q)
	select {
	case q.inside <- struct{}{}:
		defer func() { <-q.inside }()
		return f()
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (g *Gate[Key]) join(key Key) *queue {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.queues == nil {
		g.queues = map[Key]*queue{}
	}
	if g.queues[key] == nil {
		g.queues[key] = &queue{inside: make(chan struct{}, max(1, g.Width))}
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
