package master

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"

	"nightbook/master/night"
	"nightbook/master/terms"
)

// Editor changes one property's calendar inside the caller's transaction. Each
// method leaves counts, cases and history in step. After any error the
// transaction must be rolled back.
type Editor struct {
	tx         pgx.Tx
	actor      string
	now        time.Time
	property   Property
	rooms      layout
	bySite     bool
	deadlines  Deadlines                      // Read along with the open cases.
	deferCases func(reviewed map[StayID]bool) // Set within [Editor.DeferCaseUpdates].
	pending    *pgx.Batch                     // Writes not yet sent, so that they share a round trip.
	waived     terms.Breaches
	lines      [][]any // History not yet sent.
}

// Lock takes the property's row for the rest of tx, raises its version and
// ends its lapsed holds. The transaction must be READ COMMITTED, and must lock
// several properties in id order. Actor names who is acting, for the history.
func Lock(ctx context.Context, tx pgx.Tx, id PropertyID, actor string) (*Editor, error) {
	e := &Editor{tx: tx, actor: actor, pending: &pgx.Batch{}}
	var rooms []Room
	var anyLapsed bool
	// Separate statements, so that each sees what the last holder of the lock committed.
	e.queue(`UPDATE properties p SET version = version + 1 WHERE id = $1 AND deleted_at IS NULL RETURNING `+propertyColumns, id).
		QueryRow(func(row pgx.Row) (err error) {
			e.property, err = scanProperty(row)
			return err
		})
	e.queue(selectRooms, id).Query(into(&rooms, scanRoom))
	e.queue(`SELECT nightbook_now(), EXISTS (SELECT FROM stays WHERE property_id = $1 AND state = 'held' AND expires_at <= nightbook_now())`, id).
		QueryRow(func(row pgx.Row) error { return row.Scan(&e.now, &anyLapsed) })
	if err := e.send(ctx); err != nil {
		return nil, wrap(err, "lock property", id)
	}
	e.rooms = newLayout(rooms)
	if anyLapsed {
		if err := e.expireHolds(ctx); err != nil {
			return nil, err
		}
	}
	if err := e.extendHorizon(ctx); err != nil {
		return nil, err
	}
	return e, e.followNotice(ctx)
}

// Property returns the locked property, at its new version.
func (e *Editor) Property() Property { return e.property }

// Now returns the instant at which the lock was taken.
func (e *Editor) Now() time.Time { return e.now }

// IsInside reports whether a room is a part of another.
func (e *Editor) IsInside(room RoomID) bool {
	return len(e.rooms[room].Contains) == 0 && len(e.rooms.sharing(room)) > 1
}

// MarkReportedBySite marks what follows as a site's report and not a person's act. A
// case that such a report ends stays open if the guest may be on the road.
func (e *Editor) MarkReportedBySite() { e.bySite = true }

func (e *Editor) today() night.Night { return e.property.Today(e.now) }

func (e *Editor) tonight() night.Night { return e.property.Tonight(e.now) }

// markRearranged notes a change that is more than nights being taken or freed.
func (e *Editor) markRearranged() {
	e.queue(`UPDATE properties SET rearranged_in = version WHERE id = $1 AND rearranged_in < version`, e.property.ID)
}

func (e *Editor) queue(sql string, args ...any) *pgx.QueuedQuery {
	return e.pending.Queue(sql, args...)
}

// flush sends all that is queued.
func (e *Editor) flush(ctx context.Context) error {
	lines := e.lines
	e.lines = nil
	if err := e.insert(ctx, historyTable, lines); err != nil {
		return err
	}
	return wrap(e.send(ctx), "edit property", e.property.ID)
}

func (e *Editor) send(ctx context.Context) error {
	if e.pending.Len() == 0 {
		return nil
	}
	batch := e.pending
	e.pending = &pgx.Batch{}
	return e.tx.SendBatch(ctx, batch).Close()
}
