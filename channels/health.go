package channels

import (
	"cmp"
	"context"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"nightbook/master"
)

// Condition is the worst that can be said of a connection.
type Condition string

// The conditions.
const (
	Paused      Condition = "paused"
	Unreadable  Condition = "unreadable"   // Its last poll failed.
	PartlyRead  Condition = "partly_read"  // Its feed has events that cannot be read.
	NotSending  Condition = "not_sending"  // Pushes to it fail, or are refused.
	NotFetching Condition = "not_fetching" // Its site has stopped fetching our feed, or lacks its new link.
	Late        Condition = "late"         // Its poll is long overdue.
	Unfinished  Condition = "unfinished"   // One direction has never worked.
	Working     Condition = "working"
)

// Conditions lists them, the worst first.
var Conditions = []Condition{Paused, Unreadable, PartlyRead, NotSending, NotFetching, Late, Unfinished, Working}

// Broken reports whether something that should be working is not.
func (c Condition) Broken() bool { return c != Working && c != Unfinished }

// lateAfter is how far past its time a poll must be for the poller to be behind.
const lateAfter = 15 * time.Minute

// HealthQuery looks over the connections of many properties at once.
type HealthQuery struct {
	Account master.AccountID // Zero is every account.
	// Silences is how long each site may go without fetching our feed, and
	// OtherSilence the same for the sites that it lacks.
	Silences     map[string]time.Duration
	OtherSilence time.Duration
}

// surveyed defines the table of that name from [Survey.args]. It reads the clock
// in subqueries, which run once and not for each row.
const surveyed = `
	WITH pushing AS (
		SELECT connection_id, max(sent_at) AS sent_at, min(failing_since) AS failing_since, bool_or(failures > 0) AS failing,
			max(last_error) FILTER (WHERE failures > 0) AS last_error
		FROM streams GROUP BY 1),
	refused AS (SELECT connection_id, min(created_at) AS since, max(refusal) AS refusal FROM redos WHERE refusal <> '' GROUP BY 1),
	surveyed AS NOT MATERIALIZED (
		SELECT c.id, c.property_id, c.room_id, c.site, c.name, c.succeeded_at, coalesce(f.fetched_at, s.sent_at) AS told_at,
			p.name AS property_name, p.town, p.phone, p.account_id,
			CASE WHEN u.paused <> '' THEN 'paused'
				WHEN c.failures > 0 THEN 'unreadable'
				WHEN c.partial_since IS NOT NULL THEN 'partly_read'
				WHEN s.failing OR x.since IS NOT NULL THEN 'not_sending'
				WHEN c.kind = 'ical' AND ` + LinkReplacedSQL + ` THEN 'not_fetching'
				WHEN c.kind = 'ical' AND f.fetched_at <= (SELECT nightbook_now()) - coalesce(q.silence, @other_silence) THEN 'not_fetching'
				WHEN c.poll_at < (SELECT nightbook_now()) - @late_after::interval THEN 'late'
				WHEN c.kind = 'ical' AND (f.fetched_at IS NULL OR c.succeeded_at IS NULL OR c.poll_at IS NULL)
					OR u.paused IS NOT NULL AND s.connection_id IS NULL THEN 'unfinished'
				ELSE 'working' END AS condition,
			coalesce(c.failing_since, c.partial_since, s.failing_since, x.since) AS failing_since, c.poll_at, c.created_at,
			(c.failures > 0 OR c.partial_since IS NOT NULL) AND ` + staleSQL + ` AS sales_stopped,
			coalesce(nullif(u.paused, ''), CASE WHEN c.failures > 0 THEN c.last_error END, s.last_error, x.refusal,
				CASE WHEN c.kind = 'ical' AND ` + LinkReplacedSQL + ` THEN @link_replaced END, '') AS error
		FROM connections c JOIN properties p ON p.id = c.property_id
		LEFT JOIN feeds f ON f.connection_id = c.id LEFT JOIN pushers u ON u.connection_id = c.id
		LEFT JOIN pushing s ON s.connection_id = c.id LEFT JOIN refused x ON x.connection_id = c.id
		LEFT JOIN unnest(@sites::text[], @silences::interval[]) q (site, silence) ON q.site = c.site
		WHERE p.deleted_at IS NULL AND (@account::uuid IS NULL OR p.account_id = @account))`

func (s HealthQuery) args() pgx.NamedArgs {
	var sites []string
	var silences []time.Duration
	for site, silence := range s.Silences {
		sites, silences = append(sites, site), append(silences, silence)
	}
	return pgx.NamedArgs{
		"account": s.Account, "sites": sites, "silences": silences, "other_silence": s.OtherSilence, "late_after": lateAfter, "link_replaced": LinkReplaced,
	}
}

// SiteHealth counts one site's connections.
type SiteHealth struct {
	Site                      string
	Total, Broken, Unfinished int
}

// minOutage is the fewest broken connections that say more about their site than about their hosts.
const minOutage = 3

// Outage reports whether so many are broken that the fault is likely the site's, or ours.
func (h SiteHealth) Outage() bool { return h.Broken >= minOutage && 2*h.Broken >= h.Total }

// BySite counts each site's connections, the site with the most broken first.
func (s HealthQuery) BySite(ctx context.Context, q master.Querier) ([]SiteHealth, error) {
	rows, _ := q.Query(ctx, surveyed+`
		SELECT site, count(*), count(*) FILTER (WHERE condition NOT IN ('working', 'unfinished')), count(*) FILTER (WHERE condition = 'unfinished')
		FROM surveyed GROUP BY 1 ORDER BY 3 DESC, 2 DESC, 1`, pgx.QueryExecModeCacheDescribe, s.args())
	return pgx.CollectRows(rows, pgx.RowToStructByPos[SiteHealth])
}

// HealthReport is one connection's line in a survey.
type HealthReport struct {
	ID                           master.ConnectionID
	Property                     master.PropertyID
	Site, Name                   string
	PropertyName, Town, RoomName string
	Condition                    Condition
	Since                        *time.Time // When its trouble began, if that is known.
	Error                        string     // What went wrong, if it is failing now.
	LastRead                     *time.Time
	LastTold                     *time.Time // When it last fetched our feed, or took a push.
	// SalesStopped says that booking apps are refused its rooms, until it is read whole.
	SalesStopped bool
}

// HealthFilter narrows a survey. A zero field does not narrow.
type HealthFilter struct {
	// Search is words that must each be in the site, or in the name of the property,
	// its town, its account, the room or the connection, or in the property's phone number.
	Search    string
	Site      string
	Condition Condition
	Property  master.PropertyID
	// Failing keeps those that are broken, unless only our own poll is late.
	Failing bool
}

// Reports lists connections, the worst first, and among equals the longest in trouble.
func (s HealthQuery) Reports(ctx context.Context, q master.Querier, f HealthFilter, page master.Page[master.Connection]) ([]HealthReport, error) {
	if err := cmp.Or(master.CheckLine("search", f.Search), master.CheckLine("site", f.Site), master.CheckLine("condition", string(f.Condition))); err != nil {
		return nil, err
	}
	args := s.args()
	args["words"], args["site"], args["condition"] = strings.Fields(f.Search), f.Site, f.Condition
	args["order"], args["after"], args["limit"] = Conditions, page.After, page.Limit
	args["property"], args["failing"] = f.Property, f.Failing
	const order = `array_position(@order::text[], d.condition), coalesce(d.since, 'infinity'), d.property_name, d.id`
	rows, _ := q.Query(ctx, surveyed+`,
		dated AS NOT MATERIALIZED (
			SELECT *, CASE condition WHEN 'not_fetching' THEN told_at WHEN 'late' THEN poll_at WHEN 'unfinished' THEN created_at
				WHEN 'working' THEN NULL ELSE failing_since END AS since
			FROM surveyed)
		SELECT d.id, d.property_id, d.site, d.name, d.property_name, d.town, coalesce(r.name, ''), d.condition, d.since, d.error, d.succeeded_at, d.told_at,
			d.sales_stopped
		FROM dated d JOIN accounts a ON a.id = d.account_id LEFT JOIN rooms r ON r.id = d.room_id
		WHERE @site IN ('', d.site) AND @condition IN ('', d.condition)
			AND (@property::uuid IS NULL OR d.property_id = @property) AND (NOT @failing OR d.condition NOT IN ('late', 'unfinished', 'working'))
			AND (cardinality(@words::text[]) = 0 OR (
				SELECT bool_and(strpos(lower(concat_ws(' ', d.site, d.name, d.property_name, d.town, d.phone, a.name, r.name)), lower(word)) > 0)
				FROM unnest(@words::text[]) word))
			AND (@after::uuid IS NULL OR (`+order+`) > (SELECT `+order+` FROM dated d WHERE d.id = @after))
		ORDER BY `+order+` LIMIT nullif(@limit, 0)`, pgx.QueryExecModeCacheDescribe, args)
	return pgx.CollectRows(rows, pgx.RowToStructByPos[HealthReport])
}
