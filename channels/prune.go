package channels

import "nightbook/internal/infra/prune"

// PruneBudgets selects the budgets of the hosts that are no longer polled.
var PruneBudgets = prune.Rule{Table: "host_budgets", Life: prune.Day, Where: `greatest(routine_at, urgent_at) < cutoff`}

// What this package adds to [master.InUse].
const (
	// UnsentLineSQL holds for a line of history that some subscriber has yet to be sent.
	UnsentLineSQL = `EXISTS (SELECT FROM cursors c WHERE c.property_id = t.property_id AND c.stream = 'stays' AND c.acked < t.version)`
	// AlertsConnectionSQL holds for an alert whose connection still exists.
	AlertsConnectionSQL = `EXISTS (SELECT FROM connections WHERE id = t.seller_id)`
)
