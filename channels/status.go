package channels

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"nightbook/ical"
	"nightbook/master"
)

// Status answers "is this connection working?". [StatusesSQL] alone works it out;
// the API, the pages, the alerts, the metrics and the doctor only put it into their own words.
type Status struct {
	Condition Condition
	Read      ReadState
	Send      SendState
}

// ReadState is how bookings come from a site.
type ReadState string

// The states of reading.
const (
	ReadWorking   ReadState = "working"
	ReadStarting  ReadState = "starting" // Its first poll is still to come.
	ReadFailing   ReadState = "failing"
	ReadInPart    ReadState = "in_part"
	ReadNoLink    ReadState = "no_link"    // A feed that only publishes.
	ReadByHand    ReadState = "by_hand"    // The host enters its bookings.
	ReadUnmapped  ReadState = "unmapped"   // A hub whose rooms are not mapped yet.
	ReadNotPolled ReadState = "not_polled" // It sends its bookings unasked.
)

// SendState is how our calendar reaches a site.
type SendState string

// The states of sending.
const (
	SendWorking      SendState = "working"
	SendStarting     SendState = "starting" // Its first push is still to come.
	SendPaused       SendState = "paused"
	SendFailing      SendState = "failing"
	SendRefused      SendState = "refused" // It would not take some nights.
	SendOff          SendState = "off"     // It has no callback, or no mapping.
	SendByHand       SendState = "by_hand"
	SendNeverFetched SendState = "never_fetched"
	SendLinkReplaced SendState = "link_replaced"
	SendFetchStopped SendState = "fetch_stopped"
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

var failingConditions = []Condition{Paused, Unreadable, PartlyRead, NotSending}

// failingSQL is [Condition.Failing] for a row of statuses.
const failingSQL = `condition = ANY(@failing::text[])`

// Failing reports whether our own polls or pushes are going wrong, or have been paused for it.
func (c Condition) Failing() bool { return slices.Contains(failingConditions, c) }

// Broken reports whether anything that should be working is not.
func (c Condition) Broken() bool { return c != Working && c != Unfinished }

const (
	// lateAfter is how far past its time a poll must be for the poller to be behind.
	lateAfter    = 15 * time.Minute
	leastSilence = 6 * time.Hour
	// defaultSilence is [maxSilence] for a site whose profile does not say how often it fetches.
	// It is also how long any site has to begin.
	defaultSilence = 24 * time.Hour
)

// maxSilence is how long a site may go without fetching our feed before it is taken to have stopped.
func maxSilence(site ical.Site) time.Duration {
	if site.ReadsEvery == 0 {
		return defaultSilence
	}
	return max(3*site.ReadsEvery, leastSilence)
}

// HealthQuery reads the [Status] of many connections at once. Whether one is
// failing does not depend on its fields.
type HealthQuery struct {
	Drivers Registry
	Sites   *ical.Sites
}

// StatusesSQL begins a query by defining the table statuses, from [HealthQuery.Args].
// It reads the clock in subqueries, which run once and not for each row.
const StatusesSQL = `
	WITH directions AS NOT MATERIALIZED (
		SELECT c.id, c.property_id, c.room_id, c.site, c.name, c.created_at, c.poll_at, c.succeeded_at, coalesce(f.fetched_at, s.sent_at) AS told_at,
			c.read_at, c.partial_since, fetches.overdue AS fetch_overdue,
			CASE WHEN c.failures > 0 THEN 'failing'
				WHEN c.partial_since IS NOT NULL THEN 'in_part'
				WHEN c.poll_at IS NOT NULL AND c.succeeded_at IS NULL THEN 'starting'
				WHEN c.poll_at IS NOT NULL THEN 'working'
				WHEN c.kind = 'ical' THEN 'no_link'
				WHEN f.connection_id IS NOT NULL THEN 'by_hand'
				WHEN c.kind = ANY(@hubs::text[]) THEN 'unmapped'
				ELSE 'not_polled' END AS read_state,
			CASE WHEN u.connection_id IS NOT NULL THEN CASE
					WHEN u.paused <> '' THEN 'paused'
					WHEN s.failing THEN 'failing'
					WHEN x.since IS NOT NULL THEN 'refused'
					WHEN s.streams = 0 THEN 'off'
					WHEN s.sent_at IS NULL THEN 'starting'
					ELSE 'working' END
				WHEN c.kind <> 'ical' THEN 'by_hand'
				WHEN ` + LinkReplacedSQL + ` THEN 'link_replaced'
				WHEN f.fetched_at IS NULL THEN 'never_fetched'
				WHEN fetches.overdue THEN 'fetch_stopped'
				ELSE 'working' END AS send_state,
			coalesce(c.failing_since, c.partial_since, s.failing_since, x.since) AS failing_since,
			(c.failures > 0 OR c.partial_since IS NOT NULL) AND ` + staleSQL + ` AS sales_stopped,
			coalesce(nullif(u.paused, ''), CASE WHEN c.failures > 0 THEN c.last_error END, s.last_error, x.refusal,
				CASE WHEN c.kind = 'ical' AND ` + LinkReplacedSQL + ` THEN @link_replaced END, '') AS error
		FROM connections c LEFT JOIN feeds f ON f.connection_id = c.id
		LEFT JOIN unnest(@sites::text[], @silences::interval[]) q (site, silence) ON q.site = c.site AND f.fetched_at IS NOT NULL
		CROSS JOIN LATERAL (
			SELECT c.kind = 'ical' AND coalesce(f.fetched_at, c.created_at) <= (SELECT nightbook_now()) - coalesce(q.silence, @default_silence) AS overdue
		) fetches
		LEFT JOIN (pushers u
			CROSS JOIN LATERAL (
				SELECT count(*) AS streams, max(sent_at) AS sent_at, min(failing_since) AS failing_since, bool_or(failures > 0) AS failing,
					max(last_error) FILTER (WHERE failures > 0) AS last_error
				FROM streams WHERE connection_id = u.connection_id) s
			CROSS JOIN LATERAL (
				SELECT min(created_at) AS since, max(refusal) AS refusal FROM redos WHERE connection_id = u.connection_id AND refusal <> '') x
		) ON u.connection_id = c.id),
	statuses AS NOT MATERIALIZED (
		SELECT *, CASE WHEN send_state = 'paused' THEN 'paused'
			WHEN read_state = 'failing' THEN 'unreadable'
			WHEN read_state = 'in_part' THEN 'partly_read'
			WHEN send_state IN ('failing', 'refused') THEN 'not_sending'
			WHEN send_state IN ('link_replaced', 'fetch_stopped') THEN 'not_fetching'
			WHEN poll_at < (SELECT nightbook_now()) - @late_after::interval THEN 'late'
			WHEN read_state IN ('starting', 'no_link', 'unmapped') OR send_state IN ('starting', 'off', 'never_fetched') THEN 'unfinished'
			ELSE 'working' END AS condition
		FROM directions)`

// Args returns the arguments of [StatusesSQL], and those of the query that follows it.
func (h HealthQuery) Args(more pgx.NamedArgs) pgx.NamedArgs {
	var sites []string
	var silences []time.Duration
	for _, site := range h.Sites.All() {
		sites, silences = append(sites, site.ID), append(silences, maxSilence(site))
	}
	args := pgx.NamedArgs{
		"hubs": KindsOf[Hub](h.Drivers), "sites": sites, "silences": silences, "default_silence": defaultSilence,
		"late_after": lateAfter, "link_replaced": LinkReplaced, "failing": failingConditions,
	}
	maps.Copy(args, more)
	return args
}

// Statuses returns the status of each of those connections.
func (h HealthQuery) Statuses(ctx context.Context, q master.Querier, ids []master.ConnectionID) (map[master.ConnectionID]Status, error) {
	rows, _ := q.Query(ctx, StatusesSQL+` SELECT id, condition, read_state, send_state FROM statuses WHERE id = ANY(@ids)`, h.Args(pgx.NamedArgs{"ids": ids}))
	all := make(map[master.ConnectionID]Status, len(ids))
	var id master.ConnectionID
	var s Status
	_, err := pgx.ForEachRow(rows, []any{&id, &s.Condition, &s.Read, &s.Send}, func() error {
		all[id] = s
		return nil
	})
	return all, err
}
