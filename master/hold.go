package master

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/jackc/pgx/v5"

	"nightbook/master/refusal"
	"nightbook/master/terms"
)

// maxHoldTerms is how many terms a hold may last in all, so that extending it
// cannot keep a room off sale for ever.
const maxHoldTerms = 6

// maxShopperRooms bounds the rooms in one shopper's live holds, since a group counts as one hold.
const maxShopperRooms = 10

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
	if err := e.checkShopper(ctx, c, limits.PerShopper, 1); err != nil {
		return Stay{}, err
	}
	if err := e.setExpiry(&stay, limits.For, c); err != nil {
		return Stay{}, err
	}
	return e.createStay(ctx, stay, c, ActionHeld)
}

// checkShopper refuses a shopper one more hold, of so many stays.
func (e *Editor) checkShopper(ctx context.Context, c Claim, limit, adding int) error {
	if c.Shopper == "" || limit == 0 {
		return nil
	}
	// The property's lock does not order one shopper's holds at two properties.
	e.queue(`SELECT pg_advisory_xact_lock(hashtext($1), hashtext($2))`, c.App, c.Shopper)
	var holds, stays int
	e.queue(`
		SELECT count(DISTINCT coalesce(group_id, id)), count(*) FROM stays
		WHERE state = 'held' AND app = $1 AND shopper = $2 AND shopper <> '' AND expires_at > $3`,
		c.App, c.Shopper, e.now).QueryRow(func(row pgx.Row) error { return row.Scan(&holds, &stays) })
	if err := e.flush(ctx); err != nil {
		return err
	}
	if holds >= limit {
		return refusal.New(refusal.TooManyHolds, "hold.too_many", "Holds", holds)
	}
	if most := max(limit, maxShopperRooms); stays+adding > most {
		return refusal.New(refusal.TooManyHolds, "group.too_many_held", "Most", most)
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

func (e *Editor) extendOne(ctx context.Context, stay Stay, term time.Duration) (Stay, error) {
	if stay.State != Held {
		return Stay{}, refusal.New(refusal.Conflict, "hold.cannot_extend", "State", stay.State)
	}
	if stay.App != "" {
		if err := e.property.refuseIfKept(stay.Nights); err != nil {
			return Stay{}, err
		}
	}
	if stay.Expires.After(e.now.Add(term)) {
		return stay, nil
	}
	if stay.atLongest(e.now, term) {
		return Stay{}, refusal.New(refusal.Conflict, "hold.longest_reached", "Longest", maxHoldTerms*term)
	}
	stay.Expires = new(e.now.Add(term))
	e.save(stay)
	e.closeHoldAlerts(stay)
	e.recordStay(stay, ActionExtended, refusal.Message{})
	return stay, e.flush(ctx)
}

// Confirmation is what a booking adds to its hold. A zero field keeps the hold's.
type Confirmation struct {
	StayDetails

	Reference string
	Price     Repricing
	ByApp     bool // The guest has paid the app, and a party that the room does not sleep is refused.
}

func (e *Editor) confirmOne(ctx context.Context, stay Stay, c Confirmation) (Stay, error) {
	if stay.State == Confirmed {
		return stay, nil
	}
	if stay.State == Cancelled {
		return Stay{}, refusal.New(refusal.Conflict, "hold.booking_cancelled")
	}
	hold := stay
	stay.State = Confirmed
	if hold.State != Held {
		if err := e.reclaim(ctx, stay, hold.State); err != nil {
			return Stay{}, err
		}
		stay.forgetCancellation()
	}
	if c.Guest != (Guest{}) {
		stay.Guest = c.Guest.Or(hold.Guest.Anonymous()) // It may be another person, so only the size of the party is kept.
	}
	stay.StayDetails, stay.Reference = c.Or(stay.StayDetails), cmp.Or(c.Reference, stay.Reference)
	if err := e.CheckParty(hold, stay, c.ByApp); err != nil {
		return Stay{}, err
	}
	e.save(stay)
	e.recordStay(stay, ActionBooked, refusal.NewMessage("history_detail.from_hold"))
	if err := e.requote(ctx, hold, &stay, c.Price); err != nil {
		return Stay{}, err
	}
	if c.ByApp {
		stay.markPaidToApp()
		e.save(stay)
	}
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
	case stay.App != "" && e.property.KeptFromApps:
		return refusal.New(refusal.HoldLost, "hold.lost_not_for_apps")
	case stay.App != "" && e.rooms[stay.Room].tooSoon(stay.Dates.From):
		return refusal.New(refusal.HoldLost, "hold.lost_too_soon")
	}
	_, err := e.take(ctx, nil, []Stay{stay}, false, terms.WaiveNothing)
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
