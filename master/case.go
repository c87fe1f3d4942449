package master

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"

	"nightbook/master/ground"
	"nightbook/master/night"
)

// Certainty says how sure it is that a case involves real guests.
type Certainty string

// The certainties of a case.
const (
	Certain   Certainty = "confirmed" // Bookings alone exceed the beds.
	Suspected Certainty = "suspected" // It takes an entry of unknown kind to exceed them.
)

// Outcome says why a case closed.
type Outcome string

// The outcomes of a case that closes by itself.
const (
	CaseEnded  Outcome = "ended"
	CasePassed Outcome = "passed" // Its nights are over.
	CaseJoined Outcome = "joined" // It grew into another case.

	// Only a case by hand comes to these by itself, by following its stay.
	CaseCancelled Outcome = "cancelled"
	CaseRehoused  Outcome = "rehoused"
	CaseNoShow    Outcome = "no_show"
)

// Case is the record of a clash, which is more guests than beds. The pages call it a double booking.
// A case by hand has no clash, and follows its one stay instead.
type Case struct {
	ID        CaseID
	Property  PropertyID
	Room      RoomID // Where the latest of the stays is.
	Nights    night.Set
	Stays     []StayID // Earliest first.
	Certainty Certainty
	// Review is the seller whose review holds the case. Such a case is for the
	// host to look over, and is not urgent until one of its nights is near.
	Review ConnectionID
	Opened time.Time
	// Ended says that there are beds enough again, or that the guest of a case by hand no longer
	// wants its room, though the case is still open.
	Ended bool
	// AskingSameGuest says that the host is being asked whether two of its stays are one guest.
	AskingSameGuest bool
	SingleUnit      bool // Its room has one unit, so its stays may all be one guest.
	// Revision rises with every change to the case, so that a stale edit can be refused.
	Revision int

	// ByHand says that a person opened the case for its one stay, and that no clash is behind it.
	ByHand bool
	// Reason is why, in their words. It is not for the guest to see, and is erased with the guest's details.
	Reason string
	// Sellable is their word that the room may go on sale once the guest has left it.
	Sellable bool

	CaseHandling

	unlabelled bool // A site's entry in it may be no guest.
}

// Answers returns what may be said to settle a suspected case.
func (c Case) Answers() (answers []ground.Answer) {
	if c.Closed != nil || c.Certainty != Suspected {
		return nil
	}
	answers = append(answers, ground.IsGuest)
	if c.SingleUnit {
		answers = append(answers, ground.SameGuest)
	}
	if c.unlabelled {
		answers = append(answers, ground.IsBlock, ground.SiteOnly, ground.IsEcho)
	}
	return answers
}

// CaseHandling is the part of a case that the people working it decide.
type CaseHandling struct {
	Owner     string // Opaque; empty if nobody has taken it.
	OwnerName string
	AtDoor    bool // A guest has arrived and has no bed.
	Due       time.Time
	DueFixed  bool // A person has set Due, so it no longer follows the arrival.
	Escalated bool
	Touched   *time.Time // Once set, the case no longer closes by itself.
	Closed    *time.Time
	Outcome   Outcome
}

// SaveCase stores what has been decided about one of the property's cases, and
// returns it at its new revision. The first deadline is kept once it is moved or overdue.
func (e *Editor) SaveCase(ctx context.Context, id CaseID, d CaseHandling) (Case, error) {
	e.queue(`
		UPDATE cases SET (owner, owner_name, at_door, due_at, due_fixed, escalated, touched_at, closed_at, outcome, revision) =
			($3, $4, $5, $6, $7, $8, $9, $10, $11, revision + 1),
			first_due_at = coalesce(first_due_at, CASE WHEN review_id IS NULL AND ($7 OR $8) THEN due_at END)
		WHERE id = $1 AND property_id = $2`,
		id, e.property.ID, d.Owner, d.OwnerName, d.AtDoor, d.Due, d.DueFixed, d.Escalated, d.Touched, d.Closed, d.Outcome)
	if err := e.flush(ctx); err != nil {
		return Case{}, err
	}
	return GetCase(ctx, e.tx, id)
}

const selectCases = `SELECT c.id, c.property_id, c.room_id, c.nights, c.stays, c.certainty, c.review_id, c.opened_at,
	c.ended, c.revision, c.owner, c.owner_name, c.at_door, c.due_at, c.due_fixed, c.escalated, c.touched_at, c.closed_at,
	c.outcome, c.by_hand, c.reason, c.sellable,
	EXISTS (SELECT FROM stays WHERE id = ANY(c.stays) AND kind = 'unknown' AND seller_id IS NOT NULL),
	EXISTS (SELECT FROM alerts WHERE property_id = c.property_id AND closed_at IS NULL AND kind = 'same_guest' AND stay_id = ANY(c.stays)),
	EXISTS (SELECT FROM rooms WHERE id = c.room_id AND units = 1) FROM cases c `

func scanCase(row pgx.Row) (Case, error) {
	var c Case
	err := row.Scan(&c.ID, &c.Property, &c.Room, &c.Nights, &c.Stays, &c.Certainty, &c.Review, &c.Opened,
		&c.Ended, &c.Revision, &c.Owner, &c.OwnerName, &c.AtDoor, &c.Due, &c.DueFixed, &c.Escalated, &c.Touched, &c.Closed, &c.Outcome,
		&c.ByHand, &c.Reason, &c.Sellable, &c.unlabelled, &c.AskingSameGuest, &c.SingleUnit)
	return c, orMissing(err, "case")
}

// GetCase returns one case.
func GetCase(ctx context.Context, q Querier, id CaseID) (Case, error) {
	c, err := scanCase(q.QueryRow(ctx, selectCases+`WHERE c.id = $1`, id))
	return c, wrap(err, "read case", id)
}
