package app

import (
	"context"

	"nightbook/internal/account"
	"nightbook/internal/recheck"
	"nightbook/master"
	"nightbook/master/night"
	"nightbook/master/refusal"
	"nightbook/master/terms"
)

// Quoted is what a claim would cost, with what could not be checked.
type Quoted struct {
	master.QuotedClaim

	Unchecked recheck.Unchecked
}

// Quote prices a claim, and refuses it as a hold would be. Like a search, it goes by the sites' last polls.
func (a *App) Quote(ctx context.Context, who account.Token, c master.Claim) (quoted Quoted, err error) {
	room, err := a.room(ctx, who, rightToClaim(c), c.Room)
	if err != nil {
		return quoted, err
	}
	if err := a.refuseIfPaused(ctx); err != nil {
		return quoted, err
	}
	if quoted.Unchecked, err = a.recheck.AsLastRead(ctx, who.Role == account.Seller, room.ID, night.SetOf(c.Dates)); err != nil {
		return quoted, err
	}
	c.App = who.App()
	quoted.QuotedClaim, err = master.QuoteClaim(ctx, a.db(ctx), room.Property, c)
	return quoted, redactForSeller(who, err)
}

// ListQuote is [master.ListQuote], for a stay at a property that the caller works at.
func (a *App) ListQuote(ctx context.Context, who account.Token, stay master.Stay) (terms.Quote, error) {
	p, err := a.property(ctx, who, mayWork, stay.Property)
	if err != nil {
		return terms.Quote{}, err
	}
	return master.ListQuote(ctx, a.db(ctx), p, stay)
}

func setsTotal(r master.Repricing) bool { return r.AgreedTotal != nil || r.AtListPrice || r.KeepTotal }

// checkMayPrice leaves a total to the host. An agreed one covers any party, so a booking app may not add paying guests to it.
func checkMayPrice(who account.Token, stay master.Stay, guests int, r master.Repricing) error {
	if setsTotal(r) {
		return mayWork.check(who)
	}
	q := stay.Quote
	if who.Role != account.Seller || q == nil || !q.IsAgreed() || guests == stay.Guest.Party {
		return nil
	}
	if q.Tariff.ExtraGuestCharge(terms.Party{Units: q.Units, Guests: guests}) > q.Tariff.ExtraGuestCharge(q.Party) {
		return refusal.New(refusal.Conflict, "total.agreed_for_fewer").At("guest.party")
	}
	return nil
}
