package sim

import (
	"context"
	"errors"

	"golang.org/x/sync/errgroup"

	"nightbook/internal/postgres/scratch"
)

// seedsPerDatabase spreads the cost of a database, and of preparing statements in
// it, without letting its tables grow large.
const seedsPerDatabase = 25

// Sweep plays count seeds from first on, and returns their tallies in order.
func Sweep(ctx context.Context, cluster *scratch.Cluster, s Scenario, first uint64, count, workers int) ([]Tally, error) {
	tallies := make([]Tally, count)
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(workers)
	for start := 0; start < count; start += seedsPerDatabase {
		batch, seed := tallies[start:min(count, start+seedsPerDatabase)], first
		group.Go(func() error { return playBatch(ctx, cluster, s, seed, batch) })
		first += seedsPerDatabase
	}
	return tallies, group.Wait()
}

func playBatch(ctx context.Context, cluster *scratch.Cluster, s Scenario, seed uint64, tallies []Tally) error {
	db, err := cluster.NewDatabase(ctx)
	if err != nil {
		return err
	}
	for i := 0; i < len(tallies) && err == nil; i, seed = i+1, seed+1 {
		tallies[i], err = Run(ctx, db, s, seed, nil)
	}
	return errors.Join(err, db.Drop(context.WithoutCancel(ctx)))
}
