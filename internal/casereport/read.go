package casereport

import (
	"context"
	"fmt"

	"github.com/jackc/pgx/v5"

	"nightbook/master"
	"nightbook/reconcile/rescue"
)

// queryCases runs a query of cases c and their properties p, narrowed to a part. A deleted property's cases are in it too.
// It is planned for the arguments at hand, since no one plan suits a month and ten years.
// The queries use outer joins, which PostgreSQL drops when the part asks nothing of them.
func queryCases(ctx context.Context, q master.Querier, f master.CasePart, sql string) pgx.Rows {
	args := pgx.NamedArgs{}
	sql += ` WHERE true` + f.SQL(args)
	rows, _ := q.Query(ctx, sql, pgx.QueryExecModeCacheDescribe, args)
	return rows
}

// eachRecord gives use each of the selected cases in turn, in a record that it must not keep.
func eachRecord(ctx context.Context, q master.Querier, f master.CasePart, use func(*record)) error {
	properties, err := readProperties(ctx, q, f.Scope)
	if err != nil {
		return fmt.Errorf("read the properties: %w", err)
	}
	costs, err := readCosts(ctx, q, f)
	if err != nil {
		return fmt.Errorf("read the costs of cases: %w", err)
	}
	rows := queryCases(ctx, q, f, `
		SELECT c.id, c.property_id, lower(c.nights), c.cause, c.cause_site, c.certainty = 'suspected', c.review_id IS NOT NULL,
			c.outcome IN ('rehoused', 'outside', 'refunded') OR EXISTS (SELECT FROM walks WHERE case_id = c.id AND NOT undone),
			c.opened_at, coalesce(c.first_due_at, c.due_at), c.closed_at, c.outcome,
			c.touched_at IS NOT NULL, c.id IN `+rescue.CostUnknownSQL+`
		FROM cases c LEFT JOIN properties p ON p.id = c.property_id`)
	var id master.CaseID
	var property master.PropertyID
	var r record
	_, err = pgx.ForEachRow(rows, []any{
		&id, &property, &r.night, &r.cause, &r.site, &r.suspected, &r.inReview, &r.walked, &r.opened, &r.due, &r.closed, &r.outcome,
		&r.touched, &r.costUnknown,
	}, func() error {
		r.property, r.costs = properties[property], costs[id]
		use(&r)
		return nil
	})
	if err != nil {
		return fmt.Errorf("read the cases: %w", err)
	}
	return nil
}

func readProperties(ctx context.Context, q master.Querier, scope master.Scope) (map[master.PropertyID]*Property, error) {
	rows := queryCases(ctx, q, master.CasePart{Scope: scope}, `
		SELECT p.id, p.name, p.deleted_at IS NOT NULL, a.id, a.name FROM properties p JOIN accounts a ON a.id = p.account_id`)
	all, hosts := map[master.PropertyID]*Property{}, map[master.AccountID]*Host{}
	var p Property
	var host Host
	_, err := pgx.ForEachRow(rows, []any{&p.ID, &p.Name, &p.Deleted, &host.ID, &host.Name}, func() error {
		if hosts[host.ID] == nil {
			hosts[host.ID] = new(host)
		}
		p.Host = hosts[host.ID]
		all[p.ID] = new(p)
		return nil
	})
	return all, err
}

func readCosts(ctx context.Context, q master.Querier, f master.CasePart) (map[master.CaseID][]Cost, error) {
	rows := queryCases(ctx, q, f, `
		SELECT k.case_id, k.currency, k.host_share, k.platform_share
		FROM `+rescue.CostsSQL+` k LEFT JOIN cases c ON c.id = k.case_id LEFT JOIN properties p ON p.id = c.property_id`)
	all := map[master.CaseID][]Cost{}
	var id master.CaseID
	var c Cost
	_, err := pgx.ForEachRow(rows, []any{&id, &c.Currency, &c.Host, &c.Platform}, func() error {
		all[id] = plus(all[id], c)
		return nil
	})
	return all, err
}
