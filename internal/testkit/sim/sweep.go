package sim

import (
	"context"
	"errors"

	"golang.org/x/sync/errgroup"

	"nightbook/internal/infra/postgres/scratch"
)

// seedsPerDatabase spreads the cost of a database, and of preparing statements in
// it, without letting its tables grow large.
const seedsPerDatabase = 25

// Sweep plays the seeds, and returns their tallies in order. No seed may come twice.
func Sweep(ctx context.Context, cluster *scratch.Cluster, s Scenario, seeds []uint64, workers int) ([]Tally, error) {
	tallies := make([]Tally, len(seeds))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(workers)
	for start := 0; start < len(seeds); start += seedsPerDatabase {
		end := min(len(seeds), start+seedsPerDatabase)
		group.Go(func() error { return playBatch(ctx, cluster, s, seeds[start:end], tallies[start:end]) })
	}
	return tallies, group.Wait()
}

func playBatch(ctx context.Context, cluster *scratch.Cluster, s Scenario, seeds []uint64, tallies []Tally) error {
	db, err := NewDatabase(ctx, cluster)
	if err != nil {
		return err
	}
	for i := 0; i < len(seeds) && err == nil; i++ {
		tallies[i], err = Run(ctx, db, s, seeds[i], nil)
	}
	return errors.Join(err, db.Drop(context.WithoutCancel(ctx)))
}
