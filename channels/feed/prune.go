package feed

import (
	"time"

	"nightbook/internal/infra/prune"
	"nightbook/master"
)

const evidenceLife = 90 * prune.Day

// PruneRules implements [channels.Pruner]. Saved polls can name guests.
func (*Service) PruneRules(guestRetention time.Duration) []prune.Rule {
	const old = `at < cutoff AND ` + master.NoOpenCaseSQL
	return []prune.Rule{
		{Table: "polls", Life: min(evidenceLife, guestRetention), Where: old},
		{Table: "fetches", Life: master.FetchesKept, Where: old},
	}
}
