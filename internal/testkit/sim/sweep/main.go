// Command sweep runs the simulator over many seeds and prints its figures as a
// Markdown table. It fails if any seed breaks a promise.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"runtime"
	"runtime/debug"
	"slices"
	"strconv"
	"strings"
	"time"

	"nightbook/internal/infra/postgres/scratch"
	"nightbook/internal/testkit/sim"
)

var (
	only      = flag.String("scenario", "", "run only these scenarios, separated by commas")
	first     = flag.Uint64("first", 1, "the first seed")
	count     = flag.Int("seeds", 500, "how many seeds of each scenario")
	list      = flag.String("list", "", "run these seeds, separated by commas, instead of -first and -seeds")
	workers   = flag.Int("workers", 2, "how many seeds to run at once")
	trace     = flag.Bool("trace", false, "tell the story of the first seed, or of each in -list, instead of sweeping")
	everyPoll = flag.Bool("every-poll", false, "also make the polls that would find nothing new")
	imports   = flag.Bool("imports", false, "have every host import a spreadsheet")
)

func main() {
	flag.Parse()
	debug.SetGCPercent(400) // The heap is tiny, and would be collected on almost every poll.
	// A seed does one thing at a time, and spare threads would only spin while it waits for the database.
	runtime.GOMAXPROCS(max(1, *workers))
	if err := run(); err != nil {
		fmt.Fprintln(os.Stderr, "sweep:", err)
		os.Exit(1)
	}
}

func run() error {
	if *count < 1 || *workers < 1 {
		return errors.New("-seeds and -workers must be at least 1")
	}
	scenarios, err := chosenScenarios()
	if err != nil {
		return err
	}
	seeds, err := chosenSeeds()
	if err != nil {
		return err
	}
	return scratch.With(func(ctx context.Context, cluster *scratch.Cluster) error {
		if *trace {
			return tell(ctx, cluster, scenarios[0], seeds)
		}
		return sweep(ctx, cluster, scenarios, seeds)
	})
}

func chosenScenarios() ([]sim.Scenario, error) {
	all := sim.Scenarios()
	for i := range all {
		all[i].EveryPoll, all[i].AlwaysImports = *everyPoll, *imports
	}
	if *only == "" {
		return all, nil
	}
	var chosen []sim.Scenario
	for name := range strings.SplitSeq(*only, ",") {
		i := slices.IndexFunc(all, func(s sim.Scenario) bool { return s.Name == name })
		if i < 0 {
			return nil, fmt.Errorf("no scenario is called %q", name)
		}
		chosen = append(chosen, all[i])
	}
	return chosen, nil
}

func chosenSeeds() ([]uint64, error) {
	if *list == "" {
		seeds := []uint64{*first}
		for !*trace && len(seeds) < *count {
			seeds = append(seeds, seeds[len(seeds)-1]+1)
		}
		return seeds, nil
	}
	var seeds []uint64
	for text := range strings.SplitSeq(*list, ",") {
		seed, err := strconv.ParseUint(strings.TrimSpace(text), 10, 64)
		if err != nil {
			return nil, fmt.Errorf("-list: %q is not a seed", text)
		}
		if !slices.Contains(seeds, seed) {
			seeds = append(seeds, seed)
		}
	}
	return seeds, nil
}

func tell(ctx context.Context, cluster *scratch.Cluster, s sim.Scenario, seeds []uint64) error {
	db, err := sim.NewDatabase(ctx, cluster)
	if err != nil {
		return err
	}
	defer db.Pool.Close()
	for _, seed := range seeds {
		fmt.Printf("%s, seed %d\n", s.Name, seed)
		if _, err := sim.Run(ctx, db, s, seed, os.Stdout); err != nil {
			return err
		}
	}
	return nil
}

func sweep(ctx context.Context, cluster *scratch.Cluster, scenarios []sim.Scenario, seeds []uint64) error {
	totals := make([]sim.Tally, len(scenarios))
	broken := false
	for i, s := range scenarios {
		began := time.Now()
		tallies, err := sim.Sweep(ctx, cluster, s, seeds, *workers)
		if err != nil {
			return err
		}
		for j, t := range tallies {
			totals[i].Add(t)
			printSeed(s, seeds[j], t)
			broken = broken || len(s.Broken(t)) > 0
		}
		for _, bound := range s.Exceeded(totals[i]) {
			fmt.Fprintf(os.Stderr, "%s: BROKEN %s\n", s.Name, bound)
			broken = true
		}
		fmt.Fprintf(os.Stderr, "%s: %d seeds in %s\n", s.Name, len(seeds), time.Since(began).Round(time.Second))
	}
	printTable(scenarios, totals)
	if broken {
		return errors.New("a promise is broken; see why with -scenario, -list and -trace")
	}
	return nil
}
