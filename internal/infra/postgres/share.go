package postgres

import (
	"context"
	"sync/atomic"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"nightbook/internal/infra/gate"
)

// Share is how many quarters of a pool's connections one tenant may hold at once.
type Share int

// The shares.
const (
	Quarter Share = 1
	Half    Share = 2
	Most    Share = 3
)

// tenancy is one request's claim on its tenant's share.
type tenancy struct {
	tenant string
	share  Share
	held   atomic.Int32
}

type (
	tenancyKey struct{}
	leaveKey   struct{}
)

// For returns a context for one request, whose queries wait while the tenant has its
// share of the pool in use. Waiting on anything else, such as a slow site, uses none.
func For(ctx context.Context, tenant string, share Share) context.Context {
	return context.WithValue(ctx, tenancyKey{}, &tenancy{tenant: tenant, share: share})
}

// shares enforces [For], through the hooks that a pool offers to tracers.
type shares struct {
	gates [Most + 1]gate.Gate[string]
}

const leaveData = "nightbook.leave"

func newShares(connections int32) *shares {
	s := &shares{}
	for share := range s.gates {
		s.gates[share].Width = int(connections) * share / 4
	}
	return s
}

func (s *shares) TraceAcquireStart(ctx context.Context, _ *pgxpool.Pool, _ pgxpool.TraceAcquireStartData) context.Context {
	t, _ := ctx.Value(tenancyKey{}).(*tenancy)
	// A request that has a connection must not wait for a second behind those that wait for it.
	if t == nil || t.held.Load() > 0 {
		return ctx
	}
	leave, err := s.gates[t.share].Enter(ctx, t.tenant)
	if err != nil {
		return ctx // It has ended, so the pool refuses it too.
	}
	t.held.Add(1)
	return context.WithValue(ctx, leaveKey{}, func() {
		t.held.Add(-1)
		leave()
	})
}

func (*shares) TraceAcquireEnd(ctx context.Context, _ *pgxpool.Pool, data pgxpool.TraceAcquireEndData) {
	if leave, ok := ctx.Value(leaveKey{}).(func()); ok && data.Err != nil {
		leave()
	} else if ok {
		data.Conn.PgConn().CustomData()[leaveData] = leave
	}
}

func (*shares) TraceRelease(_ *pgxpool.Pool, data pgxpool.TraceReleaseData) {
	if leave, ok := data.Conn.PgConn().CustomData()[leaveData].(func()); ok {
		delete(data.Conn.PgConn().CustomData(), leaveData)
		leave()
	}
}

func (*shares) TraceQueryStart(ctx context.Context, _ *pgx.Conn, _ pgx.TraceQueryStartData) context.Context {
	return ctx
}

func (*shares) TraceQueryEnd(context.Context, *pgx.Conn, pgx.TraceQueryEndData) {}
