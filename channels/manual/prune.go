package manual

import (
	"time"

	"nightbook/internal/infra/prune"
)

// PruneRules implements [channels.Pruner].
func (*Service) PruneRules(time.Duration) []prune.Rule {
	return []prune.Rule{{Table: "tasks", Life: 90 * prune.Day, Where: `ended_at < cutoff`}}
}
