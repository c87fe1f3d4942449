package master

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"

	"nightbook/master/cause"
	"nightbook/master/night"
	"nightbook/master/refusal"
)

// CaseEventKind is what a [CaseEvent] records. Its values are stored, shown by the API, and name messages.
type CaseEventKind string

// What happens to a case and its stays. A stay's detail is its site's code.
const (
	StayFirstSeen CaseEventKind = "first_seen"
	StayImported  CaseEventKind = "stay_imported"
	StayRescued   CaseEventKind = "stay_rescued"   // Another case moved its guest here.
	StayMovedIn   CaseEventKind = "stay_moved_in"  // It had other nights, or another room, until then.
	StayMovedOut  CaseEventKind = "stay_moved_out" // Its nights are those that it has now.
	StayRedated   CaseEventKind = "stay_redated"   // It has these nights now, and is still in the case.
	StayCancelled CaseEventKind = "stay_cancelled"
	CaseOpened    CaseEventKind = "opened"   // The detail is the room's name.
	CaseClosed    CaseEventKind = "closed"   // By itself. The detail is the outcome.
	CaseReopened  CaseEventKind = "reopened" // By itself.
)

// What passes between us and a site. A failure's detail is its reason.
const (
	SiteConnected    CaseEventKind = "connected"
	SiteUnreachable  CaseEventKind = "unreachable"
	SiteReached      CaseEventKind = "reached"    // After it had been unreachable.
	GivenOpen        CaseEventKind = "given_open" // It fetched our feed, with the nights open.
	GivenClosed      CaseEventKind = "given_closed"
	NotFetched       CaseEventKind = "not_fetched"
	TickedOpen       CaseEventKind = "ticked_open" // The host said that they had reopened the nights by hand.
	TickedClosed     CaseEventKind = "ticked_closed"
	NotTicked        CaseEventKind = "not_ticked"
	PushedOpen       CaseEventKind = "pushed_open"
	PushedClosed     CaseEventKind = "pushed_closed"
	PushedAfterSale  CaseEventKind = "pushed" // Before the case. All that is known is that it followed the stay's sale.
	PushAcknowledged CaseEventKind = "push_acknowledged"
	PushFailed       CaseEventKind = "push_failed"
	PushWaiting      CaseEventKind = "push_waiting"
)

// CaseEvent is something that the calendar or a site did in a case. It holds all that
// it says, and the database refuses any change to it but the erasure of Guest.
type CaseEvent struct {
	ID         ID[CaseEvent]
	At         time.Time
	Recorded   time.Time // Later than At for what came before the case.
	Kind       CaseEventKind
	Site       string
	SiteName   string // The connection's name, as it then was.
	Connection ConnectionID
	Stay       StayID
	Nights     night.Set
	Actor      string // Empty unless a person did it.
	Guest      string
	Detail     refusal.Message
}

// named gives one connection's events its name.
func named(name string, events []CaseEvent) []CaseEvent {
	for i := range events {
		events[i].SiteName = name
	}
	return events
}

var caseEventsTable = newTable("case_events",
	"id", "case_id", "property_id", "at", "kind", "site", "site_name", "connection_id", "stay_id", "nights", "actor", "guest", "detail")

func caseEventRows(property PropertyID, id CaseID, events []CaseEvent) [][]any {
	rows := make([][]any, len(events))
	for i, v := range events {
		rows[i] = []any{NewID[CaseEvent](), id, property, v.At, v.Kind, v.Site, v.SiteName, v.Connection, v.Stay, v.Nights, v.Actor, v.Guest, v.Detail}
	}
	return rows
}

func queueCaseEvents(batch *pgx.Batch, property PropertyID, id CaseID, events ...CaseEvent) {
	for _, row := range caseEventRows(property, id, events) {
		batch.Queue(caseEventsTable.insert, row...)
	}
}

const selectCaseEvents = `SELECT id, at, recorded_at, kind, site, site_name, connection_id, stay_id, nights, actor, guest, detail
	FROM case_events WHERE case_id = $1 `

func scanCaseEvent(row pgx.Row) (v CaseEvent, err error) {
	err = row.Scan(&v.ID, &v.At, &v.Recorded, &v.Kind, &v.Site, &v.SiteName, &v.Connection, &v.Stay, &v.Nights, &v.Actor, &v.Guest, &v.Detail)
	return v, err
}

// CaseEvents returns a case's events, in the order in which they happened.
func CaseEvents(ctx context.Context, q Querier, id CaseID) ([]CaseEvent, error) {
	events, err := collect(ctx, q, scanCaseEvent, selectCaseEvents+`ORDER BY at, id`, id)
	return events, wrap(err, "read the events of case", id)
}

// CaseCause returns a case's cause, which is fixed when it opens, and the site that this blames, if any.
func CaseCause(ctx context.Context, q Querier, id CaseID) (why cause.Cause, site string, err error) {
	err = q.QueryRow(ctx, `SELECT cause, cause_site FROM cases WHERE id = $1`, id).Scan(&why, &site)
	return why, site, wrap(orMissing(err, "case"), "read the cause of case", id)
}

// EraseGuestFromCases takes the name of a stay's guest out of the events of the property's cases.
func (e *Editor) EraseGuestFromCases(ctx context.Context, id StayID) error {
	e.queue(`UPDATE case_events SET guest = '' WHERE case_id IN (SELECT id FROM cases WHERE property_id = $1) AND stay_id = $2`, e.property.ID, id)
	return e.flush(ctx)
}
