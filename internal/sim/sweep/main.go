// Command sweep runs the simulator over many seeds and prints its figures as a
// Markdown table. It fails if any seed breaks a promise.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"runtime/debug"
	"slices"
	"time"

	"nightbook/internal/postgres/scratch"
	"nightbook/internal/sim"
)

var (
	only    = flag.String("scenario", "", "run only this scenario")
	first   = flag.Uint64("first", 1, "the first seed")
	seeds   = flag.Int("seeds", 500, "how many seeds of each scenario")
	workers = flag.Int("workers", 2, "how many seeds to run at once")
	trace   = flag.Bool("trace", false, "tell the story of the first seed, instead of sweeping")
)

func main() {
	flag.Parse()
	debug.SetGCPercent(400) // The heap is tiny, and would be collected on almost every poll.
	if err := run(); err != nil {
		fmt.Fprintln(os.Stderr, "sweep:", err)
		os.Exit(1)
	}
}

func run() error {
	scenarios := slices.DeleteFunc(sim.Scenarios(), func(s sim.Scenario) bool { return *only != "" && s.Name != *only })
	switch {
	case len(scenarios) == 0:
		return fmt.Errorf("no scenario is called %q", *only)
	case *seeds < 1 || *workers < 1:
		return errors.New("-seeds and -workers must be at least 1")
	}
	return scratch.With(func(ctx context.Context, cluster *scratch.Cluster) error {
		if *trace {
			return tell(ctx, cluster, scenarios[0])
		}
		return sweep(ctx, cluster, scenarios)
	})
}

func tell(ctx context.Context, cluster *scratch.Cluster, s sim.Scenario) error {
	db, err := cluster.NewDatabase(ctx)
	if err != nil {
		return err
	}
	defer db.Pool.Close()
	_, err = sim.Run(ctx, db, s, *first, os.Stdout)
	return err
}

func sweep(ctx context.Context, cluster *scratch.Cluster, scenarios []sim.Scenario) error {
	totals := make([]sim.Tally, len(scenarios))
	var broken error
	for i, s := range scenarios {
		began := time.Now()
		tallies, err := sim.Sweep(ctx, cluster, s, *first, *seeds, *workers)
		if err != nil {
			return err
		}
		seed := *first
		for _, t := range tallies {
			totals[i].Add(t)
			for _, f := range s.Broken(t) {
				fmt.Fprintf(os.Stderr, "%s, seed %d: %s: %d\n", s.Name, seed, f, t[f])
				broken = errors.New("a promise is broken; see why with -scenario, -first and -trace")
			}
			seed++
		}
		fmt.Fprintf(os.Stderr, "%s: %d seeds in %s\n", s.Name, *seeds, time.Since(began).Round(time.Second))
	}
	printTable(scenarios, totals)
	return broken
}

func printTable(scenarios []sim.Scenario, totals []sim.Tally) {
	row := func(heading any, cell func(i int) any) {
		fmt.Printf("| %s |", heading)
		for i := range scenarios {
			fmt.Printf(" %v |", cell(i))
		}
		fmt.Println()
	}
	row("Figure", func(i int) any { return scenarios[i].Name })
	row("---", func(int) any { return "---:" })
	for f := range totals[0] {
		row(sim.Figure(f), func(i int) any { return totals[i][f] })
	}
	for _, f := range []sim.Figure{sim.FalseUrgent, sim.FalseInReview} {
		row(f.String()+", per host-month", func(i int) any { return fmt.Sprintf("%.2f", totals[i].PerHostMonth(f)) })
	}
}
