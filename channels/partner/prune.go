package partner

import (
	"time"

	"nightbook/internal/infra/prune"
)

// PruneRules implements [channels.Pruner].
func (*Service) PruneRules(time.Duration) []prune.Rule {
	return []prune.Rule{{Table: "partner_nights", Life: 7 * prune.Day, Where: `night < cutoff`}}
}
