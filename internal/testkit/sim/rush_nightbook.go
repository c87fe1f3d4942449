package sim

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"nightbook/internal/account"
	"nightbook/internal/infra/postgres/scratch"
	"nightbook/master"
	"nightbook/master/night"
)

const (
	// pastStays is how many each room has had, for festival mode to go by.
	pastStays = 10
	// handOverEvery is ten times the daemon's own interval, which saves time and
	// only makes handovers slower.
	handOverEvery = 5 * time.Minute
)

// withNightbook runs each house as any other simulation does, on one database.
type withNightbook struct {
	*town

	db   *scratch.Database
	seen map[master.PropertyID]string // Each house's version and polls, after the last job.
}

func (w *withNightbook) open(ctx context.Context) error {
	w.seen = map[master.PropertyID]string{}
	for _, h := range w.houses {
		if err := h.startDaemon(ctx, w.db); err != nil {
			return err
		}
		if err := w.enterPast(ctx, h); err != nil {
			return err
		}
		if w.Setup == FestivalMode {
			if _, err := h.daemon.BeginFestival(ctx, account.Admin, h.daemon.property, master.FestivalDetails{Dates: festivalNights}, ""); err != nil {
				return err
			}
		}
	}
	// The planner must see the tables as a running installation's would be.
	if _, err := w.db.Pool.Exec(ctx, `ANALYZE`); err != nil {
		return err
	}
	w.every(0, 6*time.Hour, w.job("set-pace"))
	if w.Setup == FestivalMode {
		w.every(0, handOverEvery, w.job("hand-over"))
		w.every(0, 30*time.Minute, w.job("tend-festivals"))
	}
	return nil
}

// enterPast gives a house its earlier guests, who shopped as the town's do.
func (w *withNightbook) enterPast(ctx context.Context, h *run) error {
	return pgx.BeginFunc(ctx, w.db.Pool, func(tx pgx.Tx) error {
		e, err := master.Lock(ctx, tx, h.daemon.property, master.Daemon)
		if err != nil {
			return err
		}
		for _, rm := range h.rooms {
			stays := pastStays * rm.units
			if len(rm.parts) > 1 {
				stays = h.rand.IntN(pastStays + pastStays/2) // So some cottages have sold better whole.
			}
			for i := range stays {
				seller := master.Seller{Site: master.Direct}
				if l := h.listingOn(h.shopsAt(), rm); l != nil {
					seller = master.Seller{ID: l.connection, Site: l.id}
				}
				dates := night.Span(h.today().Add(-longestStay*(i+2)), 1+h.rand.IntN(longestStay))
				sale := master.Sale{Ref: fmt.Sprint("past-", i), Room: rm.id, Kind: master.Booking, Dates: dates, Whole: true, Units: 1}
				if err := e.RecordSales(ctx, seller, []master.Sale{sale}, nil); err != nil {
					return err
				}
			}
		}
		return nil
	})
}

// job runs one of the daemon's jobs for the whole town, and has the houses that it
// has touched look again.
func (w *withNightbook) job(name string) action {
	return func(ctx context.Context) error {
		if err := w.houses[0].job(name)(ctx); err != nil {
			return err
		}
		rows, _ := w.db.Pool.Query(ctx, `
			SELECT p.id, concat(p.version, ' ', sum(extract(epoch FROM c.poll_at)), ' ', sum(c.pace))
			FROM properties p JOIN connections c ON c.property_id = p.id GROUP BY p.id`)
		var id master.PropertyID
		var state string
		touched := map[master.PropertyID]bool{}
		_, err := pgx.ForEachRow(rows, []any{&id, &state}, func() error {
			touched[id], w.seen[id] = w.seen[id] != state, state
			return nil
		})
		if err != nil {
			return err
		}
		for _, h := range w.houses {
			h.daemon.busy = touched[h.daemon.property]
			if err := h.observe(ctx); err != nil {
				return err
			}
		}
		return nil
	}
}

func (w *withNightbook) runUntil(ctx context.Context, at time.Time) error {
	next := make([]time.Time, len(w.houses))
	for i, h := range w.houses {
		next[i] = h.next()
	}
	for {
		soonest := slices.MinFunc(next, time.Time.Compare)
		if !soonest.Before(at) {
			return nil
		}
		i := slices.IndexFunc(next, soonest.Equal)
		if err := w.houses[i].step(ctx); err != nil {
			return err
		}
		next[i] = w.houses[i].next()
		w.noteDetected(soonest)
	}
}

func (*withNightbook) onSale(h *run, rm *room) night.Set { return h.audit.onSale[rm] }

func (*withNightbook) book(ctx context.Context, h *run, v *reservation) (bool, error) {
	if err := h.lookAtSites(ctx, v.room); err != nil {
		return false, err
	}
	booked, err := h.daemon.Book(ctx, account.Admin, master.Claim{Room: v.room.id, Dates: v.dates, Units: 1}, nil)
	if unlessTaken(err) != nil {
		return false, err
	}
	v.stay = booked.ID
	return err == nil, h.observe(ctx)
}

func (*withNightbook) cancel(ctx context.Context, h *run, v *reservation) error {
	if err := h.cancelDirect(ctx, v); err != nil {
		return err
	}
	return h.observe(ctx)
}

func (*withNightbook) knowOf(d *doubleSale) bool { return d.flagged }
