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

func playBatch(ctx context.Context, cluster *scratch.Cluster, s Scenario, seeds []uint64, tallies []Tally) (err error) {
	db, err := NewDatabase(ctx, cluster)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, db.Drop(context.WithoutCancel(ctx))) }()
	for i, seed := range seeds {
		if tallies[i], err = Run(ctx, db, s, seed, nil); err != nil {
			return err
		}
	}
	return nil
}
