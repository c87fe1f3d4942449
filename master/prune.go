package master

import "nightbook/internal/infra/prune"

// NoOpenCaseSQL holds for a row t whose property has no open case, for which the row might be evidence.
const NoOpenCaseSQL = `NOT EXISTS (SELECT FROM cases c WHERE c.property_id = t.property_id AND c.closed_at IS NULL)`

// HasOpenCaseSQL is the opposite of NoOpenCaseSQL. Returned by a write that is made anyway, it says for nothing whether a [Witness] is needed.
const HasOpenCaseSQL = `NOT ` + NoOpenCaseSQL

// InUse is SQL conditions on a row t, by which other packages say what they still need.
type InUse struct {
	HistoryLine, Stay string
	AlertsConnection  string // The connection of an alert still exists.
}

// PruneRules selects the calendar's old records. None takes a night, and none is a case.
func PruneRules(inUse InUse) []prune.Rule {
	return []prune.Rule{
		// A line explains its nights until they have passed.
		{Table: "history", Life: 180 * prune.Day, Where: `at < cutoff AND coalesce(upper(nights) < cutoff, true)
			AND ` + NoOpenCaseSQL + ` AND NOT ` + inUse.HistoryLine},
		// Holds that never became bookings, and on which nothing was paid or charged. A booked group's bill may be filed under one.
		{Table: "stays", Life: 180 * prune.Day, Where: `state IN ('released', 'lapsed', 'displaced') AND check_out < cutoff
			AND cancellation_fee IS NULL AND NOT EXISTS (SELECT FROM payments y WHERE y.stay_id = t.id)
			AND NOT EXISTS (SELECT FROM stays g WHERE g.group_id = t.group_id AND g.state IN ('confirmed', 'cancelled'))
			AND NOT EXISTS (SELECT FROM stays n WHERE n.follows_id = t.id)
			AND NOT EXISTS (SELECT FROM history h WHERE h.property_id = t.property_id AND h.stay_id = t.id) AND NOT ` + inUse.Stay},
		// A connection's latest alert of a kind may be a dismissed one, which keeps it from being raised again.
		{Table: "alerts", Life: 90 * prune.Day, Where: `closed_at < cutoff AND (NOT ` + inUse.AlertsConnection + `
			OR EXISTS (SELECT FROM alerts a WHERE (a.seller_id, a.kind) = (t.seller_id, t.kind) AND a.id > t.id))`},
	}
}
