package app

import (
	"context"

	"github.com/jackc/pgx/v5"

	"nightbook/internal/account"
	"nightbook/internal/bill"
	"nightbook/master"
	"nightbook/master/night"
)

// BillIssuer returns who a property's bills are from.
func (a *App) BillIssuer(ctx context.Context, who account.Token, property master.PropertyID) (bill.Issuer, error) {
	if _, err := a.property(ctx, who, mayWork, property); err != nil {
		return bill.Issuer{}, err
	}
	return bill.GetIssuer(ctx, a.db(ctx), property)
}

// UpdateBillIssuer applies change to who a property's bills are from.
func (a *App) UpdateBillIssuer(ctx context.Context, who account.Token, property master.PropertyID, change func(*bill.Issuer)) (bill.Issuer, error) {
	if _, err := a.property(ctx, who, mayManage, property); err != nil {
		return bill.Issuer{}, err
	}
	return edit(ctx, a, who.Actor(), property, func(ctx context.Context, tx pgx.Tx, e *master.Editor) (bill.Issuer, error) {
		return bill.UpdateIssuer(ctx, tx, e, change)
	})
}

// DraftBill returns the bill that a stay would be given now. It uses no number.
func (a *App) DraftBill(ctx context.Context, who account.Token, id master.StayID) (bill.Draft, error) {
	stay, err := a.stay(ctx, who, mayWork, id)
	if err != nil {
		return bill.Draft{}, err
	}
	p, err := master.GetProperty(ctx, a.db(ctx), stay.Property)
	if err != nil {
		return bill.Draft{}, err
	}
	now, err := a.Now(ctx)
	if err != nil {
		return bill.Draft{}, err
	}
	return bill.NewDraft(ctx, a.db(ctx), p, stay, now)
}

// IssueBill numbers and freezes a stay's bill. It waits out a pause, since a restored backup may lack the latest numbers.
func (a *App) IssueBill(ctx context.Context, who account.Token, id master.StayID, r bill.Request) (bill.Bill, error) {
	stay, err := a.stay(ctx, who, mayManage, id)
	if err != nil {
		return bill.Bill{}, err
	}
	if err := a.refuseIfPaused(ctx); err != nil {
		return bill.Bill{}, err
	}
	return edit(ctx, a, who.Actor(), stay.Property, func(ctx context.Context, tx pgx.Tx, e *master.Editor) (bill.Bill, error) {
		return bill.Issue(ctx, tx, e, id, who.Actor(), r)
	})
}

// Bill returns an issued bill.
func (a *App) Bill(ctx context.Context, who account.Token, id bill.ID) (bill.Bill, error) {
	return find(ctx, a, who, mayWork, "bill", id, bill.Get, func(b bill.Bill) master.PropertyID { return b.Property })
}

// Bills lists a property's issued bills, newest first.
func (a *App) Bills(ctx context.Context, who account.Token, property master.PropertyID, dates night.Range, page master.Page[bill.Bill]) ([]bill.Bill, error) {
	if _, err := a.property(ctx, who, mayWork, property); err != nil {
		return nil, err
	}
	return bill.List(ctx, a.db(ctx), property, dates, page)
}
