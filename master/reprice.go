package master

import (
	"cmp"
	"context"
	"errors"
	"reflect"

	"nightbook/master/refusal"
	"nightbook/master/terms"
)

// Repricing says what a stay costs after a change. With nothing set, its quote follows its
// dates and party as [terms.Quote.Revised] says, and another room costs no more or less.
type Repricing struct {
	Pricing

	// AtListPrice prices the whole stay afresh. A site's stay has no list price, so its total becomes unknown.
	AtListPrice bool
	KeepTotal   bool
	// AllRooms says that the totals, agreed or shown, are for all of [Stay.InAllRooms].
	AllRooms bool
	// WholeGroup says that the agreed total is for all of [Stay.PricedWith].
	WholeGroup bool

	// afterDeparture says that a guest whom the total covers has left early, which may yet be undone.
	afterDeparture bool
}

// Reprice brings a stay's quote in line with whatever has been changed since it was old.
// Call it last, in the transaction that made the changes.
func (e *Editor) Reprice(ctx context.Context, old Stay, r Repricing) (Stay, error) {
	if err := e.flush(ctx); err != nil {
		return Stay{}, err
	}
	stay, err := e.Stay(ctx, old.ID)
	if err != nil {
		return Stay{}, err
	}
	if err := e.requoteAllRooms(ctx, old, &stay, r); err != nil {
		if changed, ok := errors.AsType[*TotalChangedError](err); ok {
			changed.Waived = e.Waived()
		}
		return Stay{}, err
	}
	return stay, e.flush(ctx)
}

// requote gives the stay its new quote and queues it, if that differs from the one it has.
func (e *Editor) requote(ctx context.Context, old Stay, stay *Stay, r Repricing) error {
	if err := r.check(*stay); err != nil {
		return err
	}
	quote, err := e.quoteAfter(ctx, old, *stay, r)
	if err != nil {
		return err
	}
	if quote != nil && r.AgreedTotal == nil && !r.KeepTotal {
		if err := r.checkShown(*quote); err != nil {
			return err
		}
	}
	if reflect.DeepEqual(quote, stay.Quote) {
		return nil
	}
	stay.replaceQuote(quote, r.afterDeparture)
	e.save(*stay)
	if detail := describeRepricing(old.Quote, quote); !detail.IsZero() {
		e.recordStay(*stay, ActionRepriced, detail)
	}
	return nil
}

func (r Repricing) check(stay Stay) error {
	switch {
	case r.AgreedTotal == nil && !r.AtListPrice:
		return nil
	case r.AgreedTotal != nil && r.AtListPrice:
		return refusal.BadField("reprice", "total.agreed_and_listed")
	case !stay.Live():
		return refusal.New(refusal.Conflict, "stay.not_confirmed", "State", stay.State)
	case stay.Kind == Block:
		return refusal.BadField("total", "total.of_block")
	case stay.Dates.Len() > maxPricedNights:
		return refusal.BadField("total", "total.stay_too_long")
	}
	return nil
}

// CheckTotalCoversPayout refuses a total that is less than its site's payout and commission together.
func (s Stay) CheckTotalCoversPayout() error {
	if s.checkPayout() != nil {
		return refusal.BadField("total", "total.below_payout")
	}
	return nil
}

func (e *Editor) quoteAfter(ctx context.Context, old, stay Stay, r Repricing) (*terms.Quote, error) {
	switch {
	case r.AgreedTotal != nil && old.Quote != nil:
		return stay.agreedQuote(old.Quote.Tariff, *r.AgreedTotal)
	case r.AgreedTotal != nil:
		return stay.agreedQuote(e.Tariff(stay.Room), *r.AgreedTotal)
	case r.AtListPrice && stay.Source != Direct:
		return nil, nil
	case r.AtListPrice:
		stay.Guest.Party = pricedParty(old, stay).Guests
		listed, err := ListQuote(ctx, e.tx, e.property, stay)
		return &listed, err
	case old.Quote == nil, !stay.Live(), !stay.Connection.IsZero():
		return stay.Quote, nil
	case stay.Dates == old.Dates && pricedParty(old, stay) == old.Quote.Party:
		return old.Quote, nil
	}
	listed, err := listPrices(ctx, e.tx, stay)
	if err != nil {
		return nil, err
	}
	revised := revisedQuote(old, stay, listed)
	if r.KeepTotal && revised.Total != old.Total() {
		return new(revised.Tariff.Agreed(old.Total(), stay.Dates.Len(), revised.Party)), nil
	}
	return revised, nil
}

// revisedQuote is [terms.Quote.Revised] for a stay that had a quote.
func revisedQuote(old, stay Stay, listed []terms.Money) *terms.Quote {
	return new(old.Quote.Revised(old.Dates, stay.Dates, listed, pricedParty(old, stay)))
}

// pricedParty is whom a changed stay is priced for. Only a new number of guests replaces the number in its quote.
func pricedParty(old, stay Stay) terms.Party {
	party := stay.Party()
	if old.Quote != nil && (party.Guests == 0 || party.Guests == old.Guest.Party) {
		party.Guests = cmp.Or(old.Quote.Guests, party.Guests)
	}
	return party
}

// describeRepricing gives amounts in minor units. It says nothing if the total is the same.
func describeRepricing(was, now *terms.Quote) refusal.Message {
	switch {
	case was == nil && now != nil:
		return refusal.NewMessage("history_detail.total_set", "Now", now.Total)
	case was != nil && now == nil:
		return refusal.NewMessage("history_detail.total_removed", "Was", was.Total)
	case was != nil && was.Total != now.Total:
		return refusal.NewMessage("history_detail.total_changed", "Was", was.Total, "Now", now.Total)
	}
	return refusal.Message{}
}
