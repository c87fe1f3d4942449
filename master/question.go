package master

import (
	"context"
	"time"

	"nightbook/master/ground"
	"nightbook/master/night"
)

// nearDays is how close a night must be for a question about it to wake people.
const nearDays = 7

// Question is something that only a person can settle. Its nights stay closed
// meanwhile. It is kept as an [Alert] that has answers.
type Question struct {
	Topic   AlertKind
	Seller  Seller
	Room    RoomID
	Nights  night.Set // Empty ends the question.
	Answers []ground.Answer
	// New says that it has just arisen or spread. Otherwise it is only brought up
	// to date, and stays closed if it was dismissed.
	New bool
	// UrgentFrom is the earliest that it may wake the host, once a night is near. Zero is never.
	UrgentFrom time.Time
}

// Ask opens, updates or ends a seller's question on a topic.
func (e *Editor) Ask(ctx context.Context, q Question) error {
	a := Alert{Property: e.property.ID, Kind: q.Topic, Room: q.Room, Seller: q.Seller, Nights: q.Nights, Answers: q.Answers}
	if q.Nights.Empty() {
		return ClearAlert(ctx, e.tx, a)
	}
	if !q.UrgentFrom.IsZero() {
		a.UrgentAt = new(q.Nights.Bounds().From.Add(-nearDays).Start(e.property.Zone))
		if a.UrgentAt.Before(q.UrgentFrom) {
			a.UrgentAt = &q.UrgentFrom
		}
	}
	if q.New {
		// One that has spread is another question, so that an answer from an older page cannot reach nights that it never showed.
		if _, err := e.tx.Exec(ctx, `DELETE FROM alerts WHERE closed_at IS NULL AND (seller_id, kind) = ($1, $2)`, q.Seller.ID, q.Topic); err != nil {
			return wrap(err, "replace a question of connection", q.Seller.ID)
		}
		return RaiseAlert(ctx, e.tx, a)
	}
	_, err := e.tx.Exec(ctx, `
		UPDATE alerts SET nights = $3, answers = $4, wakes_at = CASE WHEN wakes_at <= $6 THEN wakes_at ELSE $5 END
		WHERE closed_at IS NULL AND (seller_id, kind) = ($1, $2)`, q.Seller.ID, q.Topic, a.Nights, a.Answers, a.UrgentAt, e.now)
	return wrap(err, "update a question of connection", q.Seller.ID)
}

// near reports whether any of the nights is close enough to wake people for.
func (e *Editor) near(nights night.Set) bool { return nights.Bounds().From <= e.today().Add(nearDays) }
