package app

import (
	"cmp"
	"context"
	"errors"

	"github.com/jackc/pgx/v5"

	"nightbook/internal/account"
	"nightbook/master"
	"nightbook/master/refusal"
	"nightbook/master/terms"
)

// errPreviewed rolls back a change that was made only to see its outcome.
var errPreviewed = errors.New("only a preview")

func unlessPreviewed(err error) error {
	if errors.Is(err, errPreviewed) {
		return nil
	}
	return err
}

// Quote returns the booking that a claim would make, and its currency. The claim is
// made and rolled back, so it is priced and refused exactly as a real one.
func (a *App) Quote(ctx context.Context, who account.Token, c master.Claim) (_ Claimed, currency string, _ error) {
	claimed, err := a.claim(ctx, who, c, func(ctx context.Context, _ pgx.Tx, e *master.Editor, c master.Claim) (master.Stay, error) {
		currency = e.Property().Currency
		stay, err := e.Book(ctx, c)
		return stay, cmp.Or(err, errPreviewed)
	})
	return claimed, currency, unlessPreviewed(err)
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
