package sim

import (
	"context"
	"fmt"
	"io"
	"math/rand/v2"
	"slices"
	"time"

	"nightbook/internal/infra/postgres/scratch"
	"nightbook/master/night"
)

const (
	// Hosts get ready half a day before the first guest looks.
	rushBegins = 12 * time.Hour
	rushLasts  = 72 * time.Hour
	// rushSettles lets the hourly hub read the last sale.
	rushSettles = 2 * time.Hour
)

// festivalNights begin a day and a half after the rush ends.
var festivalNights = night.Span(firstDay.Add(5), 5)

// Rush is a town that sells the nights of one festival. With the same seed, every
// set-up has the same houses and meets the same guests.
type Rush struct {
	Setup     Setup
	Rooms     int     // At least this many, each identical unit counting as one.
	Demand    float64 // The nights that guests ask for, over those that there are.
	Shortlist int     // How many houses a guest tries before giving up.
	Seed      uint64
}

// Outcome is how a rush went. Nights are counted for each room and unit.
type Outcome struct {
	Supply     int
	Sold       int // Those with a guest at the end, counted once.
	DoubleSold int // Those sold when they had a guest already.
	// WronglyClosed is the free nights that were on sale nowhere, on average over the rush.
	WronglyClosed float64
	Clashes       int             // Sales that left more guests than beds.
	Detected      []time.Duration // How long each of those that came to light took, shortest first.
}

// town is one rush being played. Its own run keeps the clock and the guests' agenda.
type town struct {
	*run
	Rush

	hosts   hosts
	houses  []*run
	clashes []clash // Those not yet detected.
	outcome Outcome
}

type clash struct {
	*doubleSale

	at time.Time
}

// Play runs the rush on an empty database, and tells its story to trace unless that is nil.
func (rush Rush) Play(ctx context.Context, db *scratch.Database, trace io.Writer) (Outcome, error) {
	zone, err := time.LoadLocation(timezone)
	if err != nil {
		return Outcome{}, err
	}
	t := &town{Rush: rush, run: &run{rand: rand.New(rand.NewPCG(rush.Seed, 0)), zone: zone, now: firstDay.Start(zone), trace: trace}}
	t.buildTown()
	t.planGuests()
	t.hosts = t.newHosts(db)
	for hour := rushBegins + time.Hour; hour <= rushBegins+rushLasts; hour += time.Hour {
		t.after(hour, offline(func() { t.outcome.WronglyClosed += float64(t.unsellable()) / rushLasts.Hours() }))
	}
	end := t.now.Add(rushBegins + rushLasts + rushSettles)
	t.after(end.Sub(t.now), offline(func() {}))
	if err := t.tradeUntil(ctx, end); err != nil {
		return Outcome{}, fmt.Errorf("%s, seed %d, at %s: %w", rush.Setup, rush.Seed, t.now.Format(time.DateTime), err)
	}
	t.eachNight(func(h *run, rm *room, n night.Night) {
		t.outcome.Sold += rm.units - max(0, h.ledger.free(rm, n, guests))
	})
	slices.Sort(t.outcome.Detected)
	return t.outcome, nil
}

// step does the next thing on the town's agenda. Houses affect each other only
// there, but they share a database and its clock, so their events go in order too.
func (t *town) step(ctx context.Context) error {
	next := t.agenda[0]
	if err := t.hosts.runUntil(ctx, next.at); err != nil {
		return err
	}
	t.now, t.agenda = next.at, t.agenda[1:]
	for _, h := range t.houses {
		h.now = t.now
	}
	if err := next.do(ctx); err != nil {
		return err
	}
	t.noteDetected(t.now)
	return nil
}

func (t *town) noteDetected(now time.Time) {
	t.clashes = slices.DeleteFunc(t.clashes, func(c clash) bool {
		detected := t.hosts.knowOf(c.doubleSale)
		if detected {
			t.outcome.Detected = append(t.outcome.Detected, now.Sub(c.at))
		}
		return detected
	})
}

// eachNight visits the festival's nights of every room that contains no other.
func (t *town) eachNight(visit func(*run, *room, night.Night)) {
	for _, h := range t.houses {
		for _, rm := range h.rooms {
			for n := range festivalNights.All() {
				if len(rm.parts) == 1 {
					visit(h, rm, n)
				}
			}
		}
	}
}

// unsellable counts the free nights that no seller offers, alone or in a cottage.
func (t *town) unsellable() (count int) {
	offered := map[*room]night.Set{}
	for _, h := range t.houses {
		for _, rm := range h.rooms {
			nights := t.hosts.onSale(h, rm)
			for _, l := range h.listings {
				if l.room == rm {
					nights = nights.Union(night.SetOf(festivalNights).Minus(h.closures(l).all()))
				}
			}
			for _, part := range rm.parts {
				offered[part] = offered[part].Union(nights)
			}
		}
	}
	t.eachNight(func(h *run, rm *room, n night.Night) {
		if !offered[rm].Contains(n) {
			count += max(0, h.ledger.free(rm, n, guests))
		}
	})
	return count
}

func (t *town) tradeUntil(ctx context.Context, end time.Time) error {
	if err := t.hosts.open(ctx); err != nil {
		return err
	}
	for t.now.Before(end) {
		if err := t.step(ctx); err != nil {
			return err
		}
	}
	return nil
}
