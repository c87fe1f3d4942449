package apitest

import (
	"context"
	"net/http"
	"sync/atomic"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"nightbook/internal/daemon"
)

// lifespan counts a daemon's steps, each a round trip to the database or to a
// partner. Once they are spent nothing more gets through, as if it had been killed.
type lifespan struct {
	steps atomic.Int64
	next  http.RoundTripper
}

func (l *lifespan) step(ctx context.Context) context.Context {
	if l.steps.Add(-1) >= 0 {
		return ctx
	}
	dead, kill := context.WithCancel(ctx)
	kill()
	return dead
}

func (l *lifespan) RoundTrip(r *http.Request) (*http.Response, error) {
	return l.next.RoundTrip(r.WithContext(l.step(r.Context())))
}

func (l *lifespan) TraceQueryStart(ctx context.Context, _ *pgx.Conn, _ pgx.TraceQueryStartData) context.Context {
	return l.step(ctx)
}

func (l *lifespan) TraceBatchStart(ctx context.Context, _ *pgx.Conn, _ pgx.TraceBatchStartData) context.Context {
	return l.step(ctx)
}

func (*lifespan) TraceQueryEnd(context.Context, *pgx.Conn, pgx.TraceQueryEndData)     {}
func (*lifespan) TraceBatchQuery(context.Context, *pgx.Conn, pgx.TraceBatchQueryData) {}
func (*lifespan) TraceBatchEnd(context.Context, *pgx.Conn, pgx.TraceBatchEndData)     {}

// Doomed returns a function that has a second daemon poll and push what is due,
// and die after the given number of steps. It reports whether the daemon died
// before it had finished.
func (d *Daemon) Doomed() func(steps int) bool {
	d.t.Helper()
	life := &lifespan{}
	life.steps.Store(1 << 30)
	config := d.Pool.Config()
	config.ConnConfig.Tracer = life
	pool, err := pgxpool.NewWithConfig(d.t.Context(), config)
	if err != nil {
		d.t.Fatal(err)
	}
	d.t.Cleanup(pool.Close)
	doomed := start(d.t, d.DB, daemon.Config{Settings: d.Settings, Pool: pool}, life)
	return func(steps int) bool {
		life.steps.Store(int64(steps))
		_, _ = doomed.Daemon.Scheduler().PollDue(d.t.Context())
		_ = doomed.Daemon.Sender().PushDue(d.t.Context())
		return life.steps.Load() < 0
	}
}
