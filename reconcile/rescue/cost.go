package rescue

// CostsSQL is a subquery of what cases have cost, with a row for each entry of the ledger:
// case_id, property_id, at, kind, currency, amount, and its two parts host_share and platform_share.
// Sum it by case_id and currency. The guest's own money, passed on or refunded by their host, is no cost.
const CostsSQL = `(
	SELECT case_id, property_id, at, kind, currency, amount - refunded AS amount, host_share - refunded AS host_share,
		amount - host_share AS platform_share
	FROM ledger, LATERAL (SELECT CASE WHEN kind = 'refund' THEN host_share ELSE 0 END AS refunded) r
	WHERE kind NOT IN ('passed_on', 'unsplit') AND amount <> refunded)`

// CostUnknownSQL is a subquery of the case_id of each case whose cost is not all known, because nobody
// has said what a moved guest's first booking was worth.
const CostUnknownSQL = `(SELECT DISTINCT case_id FROM walks WHERE price IS NOT NULL AND worth IS NULL AND NOT undone)`
