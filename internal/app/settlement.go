package app

import (
	"context"
	"io"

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

// Positions returns what each side has still to pay and receive.
func (a *App) Positions(ctx context.Context, who account.Token, b rescue.Books) ([]rescue.Position, error) {
	b, err := a.books(ctx, who, b)
	if err != nil {
		return nil, err
	}
	return rescue.Positions(ctx, a.db(ctx), b)
}

// Debts lists the payments to make, paged by their first lines.
func (a *App) Debts(ctx context.Context, who account.Token, b rescue.Books, page master.Page[rescue.Line]) ([]rescue.ExplainedDebt, error) {
	b, err := a.books(ctx, who, b)
	if err != nil {
		return nil, err
	}
	debts, err := rescue.Debts(ctx, a.db(ctx), b, page)
	if err != nil {
		return nil, err
	}
	return rescue.Explain(ctx, a.db(ctx), b, debts)
}

// Statement is what is still to be paid, at one moment.
type Statement struct {
	Positions []rescue.Position // From all the debts. Only the first page has them, and Earlier.
	Earlier   []rescue.EarlierMove
	Debts     []rescue.ExplainedDebt // One page of them.
	Lines     map[rescue.LineID]rescue.Line
}

// Statement returns the installation's statement, or the part that b selects. A host gets her own.
func (a *App) Statement(ctx context.Context, who account.Token, b rescue.Books, page master.Page[rescue.Line]) (s Statement, err error) {
	if b, err = a.books(ctx, who, b); err != nil {
		return s, err
	}
	err = a.inSnapshot(ctx, func(ctx context.Context, tx pgx.Tx) error {
		if page.After.IsZero() {
			if s.Positions, err = rescue.Positions(ctx, tx, b); err != nil {
				return err
			}
			if s.Earlier, err = rescue.EarlierMoves(ctx, tx, b, page.Limit); err != nil {
				return err
			}
		}
		debts, err := rescue.Debts(ctx, tx, b, page)
		if err != nil {
			return err
		}
		if s.Debts, err = rescue.Explain(ctx, tx, b, debts); err != nil {
			return err
		}
		s.Lines, err = rescue.LinesOf(ctx, tx, b, debts)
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
