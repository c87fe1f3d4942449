package master

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"

	"nightbook/master/night"
)

// Certainty says how sure it is that a clash involves real guests.
type Certainty string

// The certainties of a clash.
const (
	Certain   Certainty = "confirmed" // Bookings alone exceed the beds.
	Suspected Certainty = "suspected" // It takes an entry of unknown kind to exceed them.
)

// Outcome says why a case closed.
type Outcome string

// The outcomes of a case that closes by itself.
const (
	ClashEnded  Outcome = "ended"
	ClashPassed Outcome = "passed" // Its nights are over.
	ClashJoined Outcome = "joined" // It grew into another case.
)

// Clash is more guests than beds, and the rescue case for it.
type Clash struct {
	ID        ClashID
	Property  PropertyID
	Room      RoomID // Where the latest of the stays is.
	Nights    night.Set
	Stays     []StayID // Earliest first.
	Certainty Certainty
	// Review is the seller whose review holds the case. Such a case is for the
	// host to look over, and is not urgent.
	Review  SellerID
	Opened  time.Time
	Due     time.Time
	Touched *time.Time // Once set, the case no longer closes by itself.
	Closed  *time.Time
	Outcome Outcome
}

// due is when a case should be settled: within a day, or within two hours once
// arrival is a week away, or within half an hour once it is a day away.
func due(opened, arrival time.Time) time.Time {
	const day = 24 * time.Hour
	deadline := opened.Add(day)
	for _, tier := range []struct{ near, allow time.Duration }{{7 * day, 2 * time.Hour}, {day, 30 * time.Minute}} {
		start := arrival.Add(-tier.near)
		if start.Before(opened) {
			start = opened
		}
		if t := start.Add(tier.allow); t.Before(deadline) {
			deadline = t
		}
	}
	return deadline.UTC()
}

const selectClashes = `SELECT c.id, c.property_id, c.room_id, c.nights::text, c.stays, c.certainty, c.review_id, c.opened_at,
	c.due_at, c.touched_at, c.closed_at, c.outcome FROM clashes c `

func scanClash(row pgx.Row) (Clash, error) {
	var c Clash
	err := row.Scan(&c.ID, &c.Property, &c.Room, &c.Nights, &c.Stays, &c.Certainty, &c.Review, &c.Opened,
		&c.Due, &c.Touched, &c.Closed, &c.Outcome)
	return c, orMissing(err, "case")
}

// GetClash returns one case.
func GetClash(ctx context.Context, q Querier, id ClashID) (Clash, error) {
	return scanClash(q.QueryRow(ctx, selectClashes+`WHERE c.id = $1`, id))
}

// ClashFilter selects cases.
type ClashFilter struct {
	Scope

	Open, Closed bool
	// Review selects the cases of one seller's review.
	Review SellerID
	// FoldReviews lists only the first open case of each review.
	FoldReviews bool
}

// Clashes lists cases, the most urgent first and reviews last.
func Clashes(ctx context.Context, q Querier, f ClashFilter, page Page[Clash]) ([]Clash, error) {
	return list(ctx, q, scanClash, selectClashes+`JOIN properties p ON p.id = c.property_id
		WHERE `+inScope+` AND ($3 AND c.closed_at IS NULL OR $4 AND c.closed_at IS NOT NULL)
			AND ($5::uuid IS NULL OR c.review_id = $5)
			AND NOT ($6 AND c.closed_at IS NULL AND EXISTS (
				SELECT FROM clashes o WHERE o.property_id = c.property_id AND o.closed_at IS NULL
					AND o.review_id = c.review_id AND (o.due_at, o.id) < (c.due_at, c.id)))
			AND ($7::uuid IS NULL OR (c.review_id IS NOT NULL, c.due_at, c.certainty, c.id) >
				(SELECT review_id IS NOT NULL, due_at, certainty, id FROM clashes WHERE id = $7))
		ORDER BY c.review_id IS NOT NULL, c.due_at, c.certainty, c.id LIMIT nullif($8, 0)`,
		f.Account, f.Property, f.Open, f.Closed, f.Review, f.FoldReviews, page.After, page.Limit)
}
