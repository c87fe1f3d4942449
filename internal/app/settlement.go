package app

import (
	"cmp"
	"context"
	"io"
	"slices"

	"github.com/jackc/pgx/v5"

	"nightbook/internal/account"
	"nightbook/master"
	"nightbook/master/night"
	"nightbook/reconcile/rescue"
)

// books keeps a selection of lines to what the caller may see.
func (a *App) books(ctx context.Context, who account.Token, b rescue.Books) (rescue.Books, error) {
	b.Reader = who.Account
	return b, a.checkAccountIfAny(ctx, who, mayWork, b.Account)
}

// SettlementLines lists who pays whom, the latest first.
func (a *App) SettlementLines(ctx context.Context, who account.Token, b rescue.Books, page master.Page[rescue.Line]) ([]rescue.Line, error) {
	b, err := a.books(ctx, who, b)
	if err != nil {
		return nil, err
	}
	return rescue.Lines(ctx, a.db(ctx), b, page)
}

// Statement is what is still to be paid, at one moment.
type Statement struct {
	Positions []rescue.Position // From all the debts.
	Debts     []rescue.Debt     // One page of them.
	Lines     map[rescue.LineID]rescue.Line
}

// Statement returns the installation's statement, or the part that b selects. A host gets her own.
// Debts are paged by their first lines.
func (a *App) Statement(ctx context.Context, who account.Token, b rescue.Books, page master.Page[rescue.Line]) (s Statement, err error) {
	if b, err = a.books(ctx, who, b); err != nil {
		return s, err
	}
	err = a.inSnapshot(ctx, func(ctx context.Context, tx pgx.Tx) error {
		debts, err := rescue.Debts(ctx, tx, b)
		if err != nil {
			return err
		}
		s.Positions = rescue.Positions(debts, cmp.Or(b.Account, b.Reader))
		s.Debts = slices.DeleteFunc(debts, func(d rescue.Debt) bool { return d.Lines[0].Compare(page.After) <= 0 })
		s.Debts = s.Debts[:min(len(s.Debts), page.Limit)]
		s.Lines, err = rescue.LinesOf(ctx, tx, b, s.Debts)
		return err
	})
	return s, err
}

// SettlementPayments lists the payments that have been marked, the latest first.
func (a *App) SettlementPayments(ctx context.Context, who account.Token, b rescue.Books, page master.Page[rescue.Payment]) ([]rescue.Payment, error) {
	b, err := a.books(ctx, who, b)
	if err != nil {
		return nil, err
	}
	return rescue.Payments(ctx, a.db(ctx), b, page)
}

// MarkPaid records that the net of some lines has been paid; see [rescue.MarkPaid].
func (a *App) MarkPaid(ctx context.Context, who account.Token, lines []rescue.LineID, reference string) (rescue.Payment, error) {
	if err := mayWork.check(who); err != nil {
		return rescue.Payment{}, err
	}
	return write(ctx, a, func(ctx context.Context, tx pgx.Tx) (rescue.Payment, error) {
		return rescue.MarkPaid(ctx, tx, who.Agent(), lines, reference)
	})
}

// UnmarkPayment takes back a mistaken mark.
func (a *App) UnmarkPayment(ctx context.Context, who account.Token, id rescue.PaymentID) (rescue.Payment, error) {
	if err := mayWork.check(who); err != nil {
		return rescue.Payment{}, err
	}
	return write(ctx, a, func(ctx context.Context, tx pgx.Tx) (rescue.Payment, error) {
		return rescue.Unmark(ctx, tx, who.Agent(), id)
	})
}

// WriteSettlementLines writes who pays whom, as CSV.
func (a *App) WriteSettlementLines(ctx context.Context, who account.Token, b rescue.Books, dates night.Range, w io.Writer) error {
	b, err := a.books(ctx, who, b)
	if err != nil {
		return err
	}
	return rescue.WriteLines(ctx, a.db(ctx), b, dates, w)
}
