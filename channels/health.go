package channels

import (
	"cmp"
	"context"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"nightbook/master"
	"nightbook/master/refusal"
)

// reportsSQL defines the table reports: the statuses of the account @account, or of every account.
const reportsSQL = StatusesSQL + `,
	reports AS NOT MATERIALIZED (
		SELECT s.*, p.name AS property_name, p.town, p.phone, p.account_id,
			CASE condition WHEN 'not_fetching' THEN told_at WHEN 'late' THEN poll_at WHEN 'unfinished' THEN s.created_at
				WHEN 'working' THEN NULL ELSE failing_since END AS since
		FROM statuses s JOIN properties p ON p.id = s.property_id
		WHERE p.deleted_at IS NULL AND (@account::uuid IS NULL OR p.account_id = @account))`

// SiteHealth counts one site's connections.
type SiteHealth struct {
	Site                      string
	Total, Broken, Unfinished int
}

// minOutage is the fewest broken connections that say more about their site than about their hosts.
const minOutage = 3

// Outage reports whether so many are broken that the fault is likely the site's, or ours.
func (h SiteHealth) Outage() bool { return h.Broken >= minOutage && 2*h.Broken >= h.Total }

// BySite counts each site's connections, the site with the most broken first. A zero account is every account.
func (h HealthQuery) BySite(ctx context.Context, q master.Querier, account master.AccountID) ([]SiteHealth, error) {
	rows, _ := q.Query(ctx, reportsSQL+`
		SELECT site, count(*), count(*) FILTER (WHERE condition NOT IN ('working', 'unfinished')), count(*) FILTER (WHERE condition = 'unfinished')
		FROM reports GROUP BY 1 ORDER BY 3 DESC, 2 DESC, 1`, pgx.QueryExecModeCacheDescribe, h.Args(pgx.NamedArgs{"account": account}))
	return pgx.CollectRows(rows, pgx.RowToStructByPos[SiteHealth])
}

// HealthReport is one connection's line on the Health page.
type HealthReport struct {
	ID                           master.ConnectionID
	Property                     master.PropertyID
	Site, Name                   string
	PropertyName, Town, RoomName string
	Condition                    Condition
	Since                        *time.Time      // When its trouble began, if that is known.
	Error                        refusal.Message // What went wrong, if it is failing now.
	LastRead                     *time.Time
	LastTold                     *time.Time // When it last fetched our feed, or took a push.
	// SalesStopped says that booking apps are refused its rooms, until it is read whole.
	SalesStopped bool
}

// HealthFilter narrows a list of reports. A zero field does not narrow.
type HealthFilter struct {
	master.Scope

	// Search is words that must each be in the site, or in the name of the property,
	// its town, its account, the room or the connection, or in the property's phone number.
	Search    string
	Site      string
	Condition Condition
	// NeedsHost keeps those that are broken, unless only our own poll is late.
	NeedsHost bool
}

// Reports lists connections, the worst first, and among equals the longest in trouble.
func (h HealthQuery) Reports(ctx context.Context, q master.Querier, f HealthFilter, page master.Page[master.Connection]) ([]HealthReport, error) {
	if err := cmp.Or(master.CheckLine("search", f.Search), master.CheckLine("site", f.Site), master.CheckLine("condition", string(f.Condition))); err != nil {
		return nil, err
	}
	args := h.Args(pgx.NamedArgs{
		"account": f.Account, "property": f.Property, "words": strings.Fields(f.Search), "site": f.Site, "condition": f.Condition,
		"needs_host": f.NeedsHost, "order": Conditions, "after": page.After, "limit": page.Limit,
	})
	const order = `array_position(@order::text[], d.condition), coalesce(d.since, 'infinity'), d.property_name, d.id`
	rows, _ := q.Query(ctx, reportsSQL+`
		SELECT d.id, d.property_id, d.site, d.name, d.property_name, d.town, coalesce(r.name, ''), d.condition, d.since, d.error, d.succeeded_at, d.told_at,
			d.sales_stopped
		FROM reports d JOIN accounts a ON a.id = d.account_id LEFT JOIN rooms r ON r.id = d.room_id
		WHERE @site IN ('', d.site) AND @condition IN ('', d.condition)
			AND (@property::uuid IS NULL OR d.property_id = @property) AND (NOT @needs_host OR d.condition NOT IN ('late', 'unfinished', 'working'))
			AND (cardinality(@words::text[]) = 0 OR (
				SELECT bool_and(strpos(lower(concat_ws(' ', d.site, d.name, d.property_name, d.town, d.phone, a.name, r.name)), lower(word)) > 0)
				FROM unnest(@words::text[]) word))
			AND (@after::uuid IS NULL OR (`+order+`) > (SELECT `+order+` FROM reports d WHERE d.id = @after))
		ORDER BY `+order+` LIMIT nullif(@limit, 0)`, pgx.QueryExecModeCacheDescribe, args)
	return pgx.CollectRows(rows, pgx.RowToStructByPos[HealthReport])
}
