package master

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/jackc/pgx/v5"
)

// sharesDirectly ends a query that has the stays x. It joins to each the stays o that name it, or that it names, as sharing a [Balance].
const sharesDirectly = `LATERAL (
		SELECT id, property_id, merged_into, group_id, replaces FROM stays WHERE id = ANY(ARRAY[x.merged_into, x.replaces])
		UNION ALL SELECT id, property_id, merged_into, group_id, replaces FROM stays WHERE merged_into = x.id
		UNION ALL SELECT id, property_id, merged_into, group_id, replaces FROM stays WHERE replaces = x.id
		UNION ALL SELECT id, property_id, merged_into, group_id, replaces FROM stays WHERE group_id = x.group_id) o
	WHERE o.property_id = x.property_id`

// sharingBalance is an array of the stays in $1, and all that share a [Balance] with them.
// The subquery hides how many there are, or the server would plan it afresh each time.
const sharingBalance = `ARRAY(
	WITH RECURSIVE sharing AS (
		SELECT id, property_id, merged_into, group_id, replaces FROM stays WHERE id = ANY((SELECT $1::uuid[])::uuid[])
		UNION SELECT o.* FROM sharing x, ` + sharesDirectly + `)
	SELECT id FROM sharing)`

// Balances returns the balance of each of the stays, in one round trip. It takes those stays
// as they are given, so that a change which is only being previewed has its own balance.
func Balances(ctx context.Context, q Querier, given []Stay) (map[StayID]Balance, error) {
	balances := make(map[StayID]Balance, len(given))
	if len(given) == 0 {
		return balances, nil
	}
	byID := make(map[StayID]Stay, len(given))
	for _, s := range given {
		byID[s.ID] = s
	}
	ids := slices.Collect(maps.Keys(byID))
	var stays []Stay
	var payments []Payment
	batch := &pgx.Batch{}
	batch.Queue(selectStays+`WHERE s.id = ANY(`+sharingBalance+`) AND s.id NOT IN (SELECT unnest($1::uuid[]))`, ids).Query(into(&stays, scanStay))
	batch.Queue(selectPayments+`WHERE stay_id = ANY(`+sharingBalance+`)`, ids).Query(into(&payments, scanPayment))
	firstPayments := queueFirstPayments(batch, ids)
	if err := q.SendBatch(ctx, batch).Close(); err != nil {
		return nil, fmt.Errorf("read the balances of %d stays: %w", len(ids), err)
	}
	byStay := map[StayID][]Payment{}
	for _, p := range payments {
		byStay[p.Stay] = append(byStay[p.Stay], p)
	}
	stays = slices.AppendSeq(stays, maps.Values(byID))
	slices.SortFunc(stays, func(a, b Stay) int { return a.ID.Compare(b.ID) })
	for _, sharing := range byBalance(stays) {
		var own []Payment
		for _, s := range sharing {
			own = append(own, byStay[s.ID]...)
		}
		slices.SortFunc(own, func(a, b Payment) int { return a.ID.Compare(b.ID) })
		b := newBalance(sharing, own)
		b.Unrecorded = len(own) == 0 && !slices.ContainsFunc(sharing, firstPayments.wouldShowPayment)
		for _, s := range sharing {
			if _, asked := byID[s.ID]; asked {
				balances[s.ID] = b
			}
		}
	}
	return balances, nil
}

func (e *Editor) balance(ctx context.Context, stay Stay) (Balance, error) {
	if err := e.flush(ctx); err != nil {
		return Balance{}, err
	}
	balances, err := Balances(ctx, e.tx, []Stay{stay})
	return balances[stay.ID], err
}

// byBalance divides stays into those that share a balance.
func byBalance(stays []Stay) [][]Stay {
	oneOfGroup := map[GroupID]StayID{}
	for _, s := range stays {
		if !s.Group.IsZero() {
			oneOfGroup[s.Group] = s.ID
		}
	}
	return linked(stays, func(s Stay) []StayID { return []StayID{s.MergedInto, s.Replaces, oneOfGroup[s.Group]} })
}

// linked divides stays into those of one property that name each other, directly or through others. It keeps their order.
func linked(stays []Stay, names func(Stay) []StayID) [][]Stay {
	index, parent := make(map[StayID]int, len(stays)), make([]int, len(stays))
	for i, s := range stays {
		index[s.ID], parent[i] = i, i
	}
	root := func(i int) int {
		for parent[i] != i {
			i = parent[i]
		}
		return i
	}
	for i, s := range stays {
		for _, id := range names(s) {
			if j, present := index[id]; present && stays[j].Property == s.Property {
				parent[root(i)] = root(j)
			}
		}
	}
	sets := make([][]Stay, len(stays))
	for i, s := range stays {
		sets[root(i)] = append(sets[root(i)], s)
	}
	return slices.DeleteFunc(sets, func(set []Stay) bool { return set == nil })
}

// RefundsOwed lists the balances on which money should go back, however long ago the stay was, oldest first.
func RefundsOwed(ctx context.Context, q Querier, scope Scope) ([]Balance, error) {
	// The query leaves out only the stays that are plainly not overpaid, which is nearly all.
	stays, err := list(ctx, q, scanStay, selectStays+`WHERE s.id = ANY(ARRAY(
		SELECT s.id FROM properties p JOIN payments y ON y.property_id = p.id JOIN stays s ON s.id = y.stay_id
		WHERE `+inScope+` GROUP BY s.id
		HAVING sum(y.amount) > CASE
			WHEN s.group_id IS NOT NULL OR s.merged_into IS NOT NULL OR s.payout > 0 OR EXISTS (SELECT FROM stays m WHERE m.merged_into = s.id) THEN 0
			WHEN s.cancellation_fee IS NOT NULL THEN s.cancellation_fee
			WHEN s.state = 'confirmed' AND s.replaces IS NULL AND isempty(s.refunded) THEN (s.quote->>'total')::bigint
			ELSE 0 END))
		ORDER BY s.id`, scope.Account, scope.Property)
	if err != nil {
		return nil, fmt.Errorf("find the overpaid stays: %w", err)
	}
	balances, err := Balances(ctx, q, stays)
	if err != nil {
		return nil, err
	}
	var owed []Balance
	listed := map[StayID]bool{}
	for _, s := range stays {
		if b := balances[s.ID]; b.ToRefund() > 0 && !listed[b.Lead] {
			owed, listed[b.Lead] = append(owed, b), true
		}
	}
	return owed, nil
}
