package app

import (
	"context"
	"errors"

	"github.com/jackc/pgx/v5"

	"nightbook/channels/manual"
	"nightbook/internal/account"
	"nightbook/internal/question"
	"nightbook/master"
	"nightbook/master/night"
	"nightbook/master/refusal"
	"nightbook/master/terms"
	"nightbook/reconcile/rescue"
)

// StayEdit is what can be changed about a stay.
type StayEdit struct {
	master.Move
	master.StayDetails

	Amounts master.Amounts
	Price   master.Repricing
	// PaidToApp is for [master.Editor.SetPaidToApp], unless it is nil.
	PaidToApp *terms.Money
	// Preview returns the stay as it would be, and changes nothing.
	Preview bool
}

// errPreviewed rolls back a change that was made only to see its outcome.
var errPreviewed = errors.New("only a preview")

func edited(stay master.Stay, change func(*StayEdit)) StayEdit {
	to := StayEdit{Move: master.Move{Room: stay.Room, Dates: stay.Dates, Units: stay.Units}, StayDetails: stay.StayDetails, Amounts: stay.Amounts()}
	change(&to)
	return to
}

// UpdateStay applies change to the stay as it stands under the lock, all or nothing.
func (a *App) UpdateStay(ctx context.Context, who account.Token, id master.StayID, change func(*StayEdit)) (Claimed, error) {
	seen, err := a.stay(ctx, who, maySell, id)
	if err != nil {
		return Claimed{}, err
	}
	var claimed Claimed
	to := edited(seen, change)
	if gained, isSale := nightsGained(seen, to.Move); isSale {
		if claimed.Unchecked, err = a.recheckBeforeSelling(ctx, who, seen.Property, to.Room, gained); err != nil {
			return Claimed{}, err
		}
	}
	claimed.Stay, err = a.editStay(ctx, who, maySell, id, func(ctx context.Context, tx pgx.Tx, e *master.Editor) (master.Stay, error) {
		stay, err := e.Stay(ctx, id)
		if err != nil {
			return stay, err
		}
		to := edited(stay, change)
		before, err := e.InAllRooms(ctx, stay)
		if err != nil {
			return stay, err
		}
		if err := checkMayEdit(ctx, tx, who, stay, before, to); err != nil {
			return stay, err
		}
		to.ByApp = who.Role == account.Seller
		if claimed.Overridden, err = moveStay(ctx, e, a.answerer(tx, e), stay, to.Move); err != nil {
			return stay, err
		}
		updated, err := e.SetDetails(ctx, id, to.StayDetails)
		if err != nil {
			return stay, err
		}
		if err := e.CheckPartyInAllRooms(ctx, stay, updated, to.ByApp); err != nil {
			return stay, err
		}
		claimed.Waived = e.Waived()
		if stay, err = changeMoney(ctx, tx, e, who, stay, to); err != nil {
			return stay, err
		}
		if stay, err = changePaidToApp(ctx, e, stay, before, to); err != nil {
			return stay, err
		}
		if err := checkKeepsFee(ctx, e, who, stay, before); err != nil || !to.Preview {
			return stay, err
		}
		return stay, errPreviewed
	})
	if errors.Is(err, errPreviewed) {
		return claimed, nil
	}
	return claimed, err
}

// changeMoney gives a stay its total and its other amounts, once all else about it has changed from old.
func changeMoney(ctx context.Context, tx pgx.Tx, e *master.Editor, who account.Token, old master.Stay, to StayEdit) (master.Stay, error) {
	offer, err := rescue.OfferFor(ctx, tx, old.ID)
	if err != nil {
		return old, err
	}
	if !offer.IsZero() && to.Dates == old.Dates && to.Units == old.Units { // The case's ledger goes by the offer's total.
		to.Price.KeepTotal = true
	}
	stay, err := e.Reprice(ctx, old, to.Price)
	if err != nil {
		return stay, err
	}
	if stay, err = changeAmounts(ctx, e, who, stay, to.Amounts); err != nil || to.Price.AgreedTotal == nil {
		return stay, err
	}
	return stay, stay.CheckTotalCoversPayout()
}

// changePaidToApp sets what the guest paid a booking app, or lets it follow that app's change to the rooms that they had before.
func changePaidToApp(ctx context.Context, e *master.Editor, stay master.Stay, before []master.Stay, to StayEdit) (master.Stay, error) {
	if to.PaidToApp != nil {
		return e.SetPaidToApp(ctx, stay.ID, *to.PaidToApp)
	}
	if !to.ByApp {
		return stay, nil
	}
	after, err := e.InAllRooms(ctx, stay)
	if err != nil {
		return stay, err
	}
	return e.FollowAppsChange(ctx, stay, master.TotalOfStays(after)-master.TotalOfStays(before))
}

// checkKeepsFee refuses a booking app's change if cancelling the guest's rooms now costs less than it did before.
func checkKeepsFee(ctx context.Context, e *master.Editor, who account.Token, stay master.Stay, before []master.Stay) error {
	if who.Role != account.Seller {
		return nil
	}
	after, err := e.InAllRooms(ctx, stay)
	if err != nil {
		return err
	}
	fee := func(parts []master.Stay) (sum terms.Money) {
		for _, part := range parts {
			sum += part.FeeOn(e.Property().Today(e.Now()))
		}
		return sum
	}
	if fee(after) < fee(before) {
		return refusal.New(refusal.Conflict, "cancellation.change_lowers_fee")
	}
	return nil
}

// nightsGained returns the nights that a move would sell. New dates for a site's own
// stay are no sale of ours, and cannot be refused.
func nightsGained(stay master.Stay, to master.Move) (gained night.Set, isSale bool) {
	fromSite := !stay.Connection.IsZero()
	switch {
	case to.Room != stay.Room && fromSite:
		return stay.Nights, true
	case to.Room != stay.Room, to.Units > stay.Units && !fromSite:
		return night.SetOf(to.Dates), true
	}
	had := night.SetOf(stay.Dates)
	return night.SetOf(to.Dates).Minus(had), !fromSite && !had.Covers(to.Dates)
}

func checkMayEdit(ctx context.Context, q master.Querier, who account.Token, stay master.Stay, parts []master.Stay, to StayEdit) error {
	for _, part := range parts {
		if part.ID != stay.ID && part.Units != to.Units { // The new party does not reach it.
			continue
		}
		if err := checkMayPrice(who, part, to.Guest.Party, to.Price); err != nil {
			return err
		}
	}
	// Another room keeps the price, so it is not a seller's to give.
	if to.Room != stay.Room || to.Waive != terms.WaiveNothing || to.OverrideAllotment {
		if err := mayWork.check(who); err != nil {
			return err
		}
	}
	if to.Dates == stay.Dates && to.Units == stay.Units && to.Price.AgreedTotal == nil && !to.Price.AtListPrice {
		return nil
	}
	return refuseIfRescued(ctx, q, who, stay.ID)
}

// moveStay changes a stay's room, dates or units, if they differ, and returns the allotments that this overrode.
func moveStay(ctx context.Context, e *master.Editor, answerer question.Answerer, stay master.Stay, to master.Move) (_ []master.Allotment, err error) {
	if (to.Dates != stay.Dates || to.Units != stay.Units) && manual.Recorded(stay) {
		if stay, err = manual.Amend(ctx, e, stay, to.Dates, to.Units); err != nil {
			return nil, err
		}
	}
	if to.Room != stay.Room {
		guest, err := takeForGuest(ctx, answerer, stay)
		if err != nil {
			return nil, err
		}
		if to.Dates == stay.Dates {
			to.Dates = guest.Dates
		}
	}
	if to.Room == stay.Room && to.Dates == stay.Dates && to.Units == stay.Units {
		return nil, nil
	}
	moved, err := e.Move(ctx, stay.ID, to)
	if err != nil || !to.OverrideAllotment {
		return nil, err
	}
	return e.OverriddenAllotments(ctx, moved)
}
