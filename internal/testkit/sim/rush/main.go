// Command rush plays a festival's bookings under four set-ups, at high and low
// demand, and prints a Markdown table. It fails if festival mode double-sells a
// night, or sells too few in the rush.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"runtime/debug"
	"time"

	"golang.org/x/sync/errgroup"

	"nightbook/internal/infra/postgres/scratch"
	"nightbook/internal/testkit/sim"
)

// leastShare is how much of nightbook's sales festival mode must keep in the rush.
const leastShare = 0.9

var (
	rooms     = flag.Int("rooms", 200, "how many rooms the town has")
	shortlist = flag.Int("shortlist", 10, "how many houses a guest tries")
	seed      = flag.Uint64("seed", 1, "the seed of the houses' habits and the guests")
	workers   = flag.Int("workers", 2, "how many set-ups to run at once")
)

func main() {
	flag.Parse()
	debug.SetGCPercent(400) // The heap is tiny, and would be collected on almost every poll.
	if err := run(); err != nil {
		fmt.Fprintln(os.Stderr, "rush:", err)
		os.Exit(1)
	}
}

type row struct {
	sim.Rush
	sim.Outcome
}

func run() error {
	if min(*rooms, *shortlist, *workers) < 1 {
		return errors.New("-rooms, -shortlist and -workers must be at least 1")
	}
	return scratch.With(playAll)
}

func playAll(ctx context.Context, cluster *scratch.Cluster) error {
	var rows []*row
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(*workers)
	for _, demand := range []float64{2, 0.5} {
		for _, setup := range sim.Setups() {
			r := &row{Rush: sim.Rush{Setup: setup, Rooms: *rooms, Demand: demand, Shortlist: *shortlist, Seed: *seed}}
			rows = append(rows, r)
			group.Go(func() error { return r.play(ctx, cluster) })
		}
	}
	if err := group.Wait(); err != nil {
		return err
	}
	return report(rows)
}

func (r *row) play(ctx context.Context, cluster *scratch.Cluster) error {
	db, err := sim.NewDatabase(ctx, cluster)
	if err != nil {
		return err
	}
	defer db.Pool.Close()
	began := time.Now()
	r.Outcome, err = r.Play(ctx, db, nil)
	fmt.Fprintf(os.Stderr, "%s, demand %g: %s\n", r.Setup, r.Demand, time.Since(began).Round(time.Second))
	return err
}

func report(rows []*row) (broken error) {
	fmt.Printf("| Demand | Set-up | Double-sold nights | Nights sold, of %d | Nights wrongly closed | Time to detect a clash |\n", rows[0].Supply)
	fmt.Println("| --- | --- | ---: | ---: | ---: | --- |")
	var without int
	for _, r := range rows {
		sold := fmt.Sprint(r.Sold)
		switch r.Setup {
		case sim.Nightbook:
			without = r.Sold
		case sim.FestivalMode:
			share := float64(r.Sold) / float64(without)
			sold = fmt.Sprintf("%d (%.1f%%)", r.Sold, 100*share)
			if r.DoubleSold > 0 || r.Demand > 1 && share < leastShare {
				broken = fmt.Errorf("festival mode must double-sell no night, and sell %.0f%% as many in the rush", 100*leastShare)
			}
		}
		fmt.Printf("| %g × supply | %s | %d | %s | %.1f | %s |\n", r.Demand, r.Setup, r.DoubleSold, sold, r.WronglyClosed, r.detection())
	}
	return broken
}

func (r *row) detection() string {
	n := len(r.Detected)
	switch {
	case r.Clashes == 0:
		return "no clash"
	case n == 0:
		return fmt.Sprintf("0 of %d found", r.Clashes)
	}
	return fmt.Sprintf("median %s, longest %s; %d of %d found", brief(r.Detected[n/2]), brief(r.Detected[n-1]), n, r.Clashes)
}

func brief(d time.Duration) string {
	if d < 2*time.Minute {
		return fmt.Sprintf("%.0f s", d.Seconds())
	}
	return fmt.Sprintf("%.0f min", d.Minutes())
}
