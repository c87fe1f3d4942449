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
	select {
	case q.inside <- struct{}{}:
		return func() {
			<-q.inside
			g.leave(key, q)
		}, nil
	case <-ctx.Done():
		g.leave(key, q)
		return nil, ctx.Err()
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
