package rescue

import (
	"context"
	"fmt"
	"strings"
	"time"

	"nightbook/master"
	"nightbook/master/refusal"
	"nightbook/master/terms"
)

const maxPostponement = 7 * 24 * time.Hour

// restartClock gives the case the shortest of the deadlines, from now.
func (w *Work) restartClock(ctx context.Context) error {
	deadlines, err := master.GetDeadlines(ctx, w.tx)
	w.Case.Escalated, w.Case.Due, w.Case.DueFixed = false, w.home.Now().Add(deadlines.WithinDay), true
	return err
}

// LatestDue returns how far a case's deadline can be put off: until its last night ends, at noon.
func LatestDue(c master.Case, p master.Property) time.Time {
	year, month, day := c.Nights.Bounds().To.Date()
	return time.Date(year, month, day, 12, 0, 0, 0, p.Zone)
}

// Edit changes whether a guest is at the door, and the deadline. Nil leaves each as it is.
func (w *Work) Edit(ctx context.Context, atDoor *bool, due *time.Time) error {
	if err := w.checkOpen(); err != nil {
		return err
	}
	var changes []string
	if atDoor != nil {
		w.Case.AtDoor, changes = *atDoor, append(changes, fmt.Sprint("at the door: ", *atDoor))
	}
	if due != nil {
		if err := w.checkOwner(); err != nil {
			return err
		}
		if now := w.home.Now(); due.Before(now) || due.After(now.Add(maxPostponement)) {
			return refusal.BadField("due", "case.due_too_far")
		}
		if due.After(LatestDue(w.Case, w.home.Property())) {
			return refusal.BadField("due", "case.due_after_last_night")
		}
		w.Case.Due, w.Case.DueFixed, w.Case.Escalated = *due, true, false
		changes = append(changes, "due: "+due.UTC().Format(time.RFC3339))
	}
	if atDoor == nil {
		due = new(w.Case.Due)
	}
	return w.SaveAndKeepOpen(ctx, Entry{Action: ActionEdited, Detail: strings.Join(changes, ", "), About: About{AtDoor: atDoor, Due: due}})
}

// Escalate marks an open case that is overdue, once.
func (w *Work) Escalate(ctx context.Context) error {
	if w.Case.Closed != nil || w.Case.Escalated || w.Case.Due.After(w.home.Now()) {
		return nil
	}
	w.Case.Escalated = true
	return w.save(ctx, Entry{Action: ActionEscalated})
}

// Facts are what a feed does not say about a stay. A zero field keeps what is known.
type Facts struct {
	Guest   master.Guest
	Arrived *bool        // The guest is in the room.
	Paid    *terms.Money // For the whole stay.
	// Confirmed stands by an amount that has been questioned.
	Confirmed bool
}

// RecordFacts records facts about a stay of the case, or of a guest who might be swapped.
func (w *Work) RecordFacts(ctx context.Context, id master.StayID, f Facts) error {
	if f.Paid != nil && (*f.Paid < 0 || *f.Paid > maxAmount) {
		return refusal.BadField("paid", "ledger.bad_amount")
	}
	stay, err := w.home.Stay(ctx, id)
	if err != nil {
		return err
	}
	if err := w.learnPaid(ctx, stay, f); err != nil {
		return err
	}
	stay.Guest = f.Guest.Or(stay.Guest)
	if _, err := w.home.SetDetails(ctx, id, stay.StayDetails); err != nil {
		return err
	}
	_, err = w.tx.Exec(ctx, `
		INSERT INTO stay_facts AS f (stay_id, property_id, arrived) VALUES ($1, $2, $3)
		ON CONFLICT (stay_id) DO UPDATE SET arrived = coalesce($3, f.arrived)`, id, w.Case.Property, f.Arrived)
	if err != nil {
		return err
	}
	if f.Arrived != nil && *f.Arrived && stay.IsUnreached() {
		if err := w.expectGuest(ctx, id); err != nil {
			return err
		}
	}
	return w.save(ctx, Entry{Action: ActionFactsAdded, Detail: "of stay " + id.String(), About: About{Stay: id}})
}
