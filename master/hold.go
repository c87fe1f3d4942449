package master

import (
	"cmp"
	"context"
	"errors"
	"time"

	"nightbook/master/refusal"
)

// maxHoldTerms is how many terms a hold may last in all, so that extending it
// cannot keep a room off sale for ever.
const maxHoldTerms = 6

// HoldTerms limit a hold.
type HoldTerms struct {
	For        time.Duration
	PerShopper int // Live holds that one shopper may have across all properties; 0 is no limit.
}

// Hold takes nights for a while, at a price that is fixed from now on.
func (e *Editor) Hold(ctx context.Context, c Claim, limits HoldTerms) (Stay, error) {
	stay, err := e.newStay(c, Booking, Held)
	if err != nil {
		return Stay{}, err
	}
	if err := e.checkShopper(ctx, c, limits.PerShopper); err != nil {
		return Stay{}, err
	}
	stay.Expires = new(e.now.Add(limits.For))
	return e.createStay(ctx, stay, c, ActionHeld)
}

func (e *Editor) checkShopper(ctx context.Context, c Claim, limit int) error {
	if c.Shopper == "" || limit == 0 {
		return nil
	}
	// The property's lock does not order one shopper's holds at two properties.
	e.queue(`SELECT pg_advisory_xact_lock(hashtext($1), hashtext($2))`, c.App, c.Shopper)
	var live []int
	e.queue(`SELECT count(*) FROM stays WHERE state = 'held' AND app = $1 AND shopper = $2 AND shopper <> '' AND expires_at > $3`,
		c.App, c.Shopper, e.now).Query(into(&live, scanValue[int]))
	if err := e.flush(ctx); err != nil {
		return err
	}
	if live[0] >= limit {
		return refusal.New(refusal.TooManyHolds, "hold.too_many", "Holds", live[0])
	}
	return nil
}

func (e *Editor) hold(ctx context.Context, id StayID) (Stay, error) {
	stay, err := e.Stay(ctx, id)
	if err != nil && refusal.CodeOf(err) != refusal.NotFound {
		return Stay{}, err
	}
	if stay.Expires == nil { // There is no such stay, or it never was a hold.
		return Stay{}, refusal.Missing("hold")
	}
	return stay, nil
}

// Extend gives a valid hold a fresh term from now. Call it before taking
// payment: success means that the nights are safe for that long.
func (e *Editor) Extend(ctx context.Context, id StayID, term time.Duration) (Stay, error) {
	stay, err := e.hold(ctx, id)
	if err != nil {
		return Stay{}, err
	}
	if stay.State != Held {
		return Stay{}, refusal.New(refusal.Conflict, "hold.cannot_extend", "State", stay.State)
	}
	if e.now.Add(term).After(stay.Created.Add(maxHoldTerms * term)) {
		return Stay{}, refusal.New(refusal.Conflict, "hold.longest_reached", "Longest", maxHoldTerms*term)
	}
	stay.Expires = new(e.now.Add(term))
	e.save(stay)
	e.recordStay(stay, ActionExtended, refusal.Message{})
	return stay, e.flush(ctx)
}

// Release gives up a hold. Releasing one that has already ended changes nothing.
func (e *Editor) Release(ctx context.Context, id StayID) (Stay, error) {
	stay, err := e.hold(ctx, id)
	switch {
	case err != nil:
		return Stay{}, err
	case stay.State == Confirmed:
		return Stay{}, refusal.New(refusal.Conflict, "hold.became_booking")
	case stay.State != Held:
		return stay, nil
	}
	stay = e.end(stay, Released, refusal.Message{})
	return stay, e.settle(ctx, changeOf(stay))
}

// Confirmation is what a booking adds to its hold. A zero field keeps the hold's.
type Confirmation struct {
	StayDetails

	Reference string
}

// Confirm turns a hold into a booking with the same id and total. A hold that
// lapsed or was displaced claims its nights again, and fails with [refusal.HoldLost] if
// they are gone. Confirming twice changes nothing.
func (e *Editor) Confirm(ctx context.Context, id StayID, c Confirmation) (Stay, error) {
	if err := cmp.Or(c.check(), CheckLine("reference", c.Reference)); err != nil {
		return Stay{}, err
	}
	stay, err := e.hold(ctx, id)
	if err != nil || stay.State == Confirmed {
		return stay, err
	}
	if stay.State == Cancelled {
		return Stay{}, refusal.New(refusal.Conflict, "hold.booking_cancelled")
	}
	was := stay.State
	stay.State = Confirmed
	if was != Held {
		if err := e.reclaim(ctx, stay, was); err != nil {
			return Stay{}, err
		}
	}
	if c.Guest != (Guest{}) {
		stay.Guest = c.Guest // It may be another person, so nothing of the hold's guest is kept.
	}
	stay.StayDetails, stay.Reference = c.Or(stay.StayDetails), cmp.Or(c.Reference, stay.Reference)
	e.save(stay)
	e.recordStay(stay, ActionBooked, refusal.NewMessage("history_detail.from_hold"))
	return stay, e.settle(ctx, changeOf(stay))
}

func (e *Editor) reclaim(ctx context.Context, stay Stay, was State) error {
	_, roomExists := e.rooms[stay.Room]
	switch {
	case was == Released:
		return refusal.New(refusal.HoldLost, "hold.lost_released")
	case !roomExists:
		return refusal.New(refusal.HoldLost, "hold.lost_room_deleted")
	case stay.Dates.From < e.tonight():
		return refusal.New(refusal.HoldLost, "hold.lost_check_in_passed")
	}
	_, err := e.take(ctx, nil, []Stay{stay}, false)
	if taken, ok := errors.AsType[*refusal.Error](err); ok {
		refused := refusal.New(refusal.HoldLost, "hold.lost_nights_taken", "Why", taken.Message.String())
		refused.Nights = taken.Nights
		return refused
	}
	return err
}

// expireHolds ends holds that have run out.
func (e *Editor) expireHolds(ctx context.Context) error {
	lapsed, err := e.stays(ctx, selectStoredStays+`WHERE s.property_id = $1 AND s.state = 'held' AND s.expires_at <= $2`, e.property.ID, e.now)
	if err != nil {
		return err
	}
	actor := e.actor
	e.actor = Daemon
	for _, hold := range lapsed {
		e.end(hold, Lapsed, refusal.Message{})
	}
	e.actor = actor
	return e.settle(ctx, changeOf(lapsed...))
}
