package master

import (
	"cmp"
	"context"

	"nightbook/master/refusal"
	"nightbook/master/terms"
)

// Book makes a confirmed direct booking, priced from the night rows.
func (e *Editor) Book(ctx context.Context, c Claim) (Stay, error) {
	stay, err := e.newStay(c, Booking, Confirmed)
	if err != nil {
		return Stay{}, err
	}
	return e.createStay(ctx, stay, c, ActionBooked)
}

// Block closes nights for something other than a guest.
func (e *Editor) Block(ctx context.Context, c Claim) (Stay, error) {
	stay, err := e.newStay(c, Block, Confirmed)
	if err != nil {
		return Stay{}, err
	}
	if _, err := e.take(ctx, nil, []Stay{stay}, false, terms.WaiveNothing); err != nil {
		return Stay{}, err
	}
	e.save(stay)
	e.recordStay(stay, ActionBlocked, refusal.Verbatim(stay.Note))
	return stay, e.settle(ctx, changeOf(stay)) // A block can end an echo guard.
}

// createStay takes and prices the nights of a new hold or booking.
func (e *Editor) createStay(ctx context.Context, stay Stay, c Claim, action Action) (Stay, error) {
	whole := cmp.Or(c.whole, stay.Dates)
	stay.CancellationTerms = stay.CancellationTerms.Later(stay.Dates.From.Sub(whole.From))
	restrictions := e.queueRestrictions(stay.Room, whole)
	rates, err := e.take(ctx, nil, []Stay{stay}, c.OverrideAllotment, c.Waive)
	if err != nil {
		return Stay{}, err
	}
	if err := e.checkAndPrice(&stay, c, rates, restrictions.CheckLeg(whole, stay.Dates)); err != nil {
		return Stay{}, err
	}
	if stay.SoldByApp() {
		stay.markPaidToApp()
	}
	e.queue(staysTable.insert, stay.row()...)
	e.recordStay(stay, action, refusal.Message{})
	if err := e.countPreparation(ctx, stay); err != nil {
		return Stay{}, err
	}
	if c.OverrideAllotment {
		return stay, e.recordOverride(ctx, stay)
	}
	return stay, e.flush(ctx)
}

// checkAndPrice applies the terms of sale to a new stay whose nights are free.
func (e *Editor) checkAndPrice(stay *Stay, c Claim, rates terms.Rates, broken terms.Breaches) error {
	if c.App != "" {
		if err := rates.CheckPriced(e.rooms[stay.Room].Name); err != nil {
			return err
		}
	}
	if err := cmp.Or(e.enforce(broken, c.Waive), e.CheckParty(Stay{}, *stay, c.App != "")); err != nil {
		return err
	}
	return e.price(stay, rates, c.Pricing)
}

// Cancel ends a direct booking or block. Cancelling twice changes nothing.
func (e *Editor) Cancel(ctx context.Context, id StayID) (Stay, error) {
	stay, err := e.Stay(ctx, id)
	switch {
	case err != nil:
		return Stay{}, err
	case stay.State == Cancelled:
		return stay, nil
	case stay.State != Confirmed:
		return Stay{}, refusal.New(refusal.Conflict, "hold.never_confirmed")
	case !stay.Connection.IsZero():
		return Stay{}, refusal.New(refusal.Conflict, "stay.cancel_at_site", "Site", stay.Source)
	}
	stay = e.end(stay, Cancelled, refusal.Message{})
	return stay, e.settle(ctx, changeOf(stay))
}

// end queues a stay's last state. The caller settles its nights.
func (e *Editor) end(stay Stay, state State, detail refusal.Message) Stay {
	stay.State = state
	e.save(stay)
	e.recordStay(stay, endActions[state], detail)
	return stay
}
