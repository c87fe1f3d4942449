package web

import (
	"context"
	"slices"

	"nightbook/internal/account"
	"nightbook/master"
	"nightbook/master/refusal"
	"nightbook/reconcile/rescue"
)

// confirmAmountField is the box that a form gains once its amount has been questioned.
const confirmAmountField = "confirm_amount"

// caseBooks is the money of a case's page.
type caseBooks struct {
	// MayCharge says that the reader can enter costs. Anybody can enter a refund.
	MayCharge bool
	Kinds     []choice
	Entries   []caseEntry
	Totals    []rescue.Charge // Of the costs, one for each currency.
	Debts     []rescue.ExplainedDebt
}

type caseEntry struct {
	rescue.Charge

	Lines []rescue.Line
}

func (c *caseView) addBooks(v *visit) error {
	b := &c.Books
	b.MayCharge = v.who.Role != account.Host || c.Plan.HostPercent == 100
	for _, kind := range rescue.Costs() {
		if b.MayCharge || !kind.Split() {
			b.Kinds = append(b.Kinds, choice{Value: string(kind), Label: v.T("cost." + string(kind))})
		}
	}
	if len(c.Ledger) == 0 {
		return nil
	}
	books := rescue.Books{Case: c.Case.ID}
	lines, err := v.server.app.SettlementLines(v.ctx, v.who, books, master.Page[rescue.Line]{})
	if err != nil {
		return err
	}
	slices.Reverse(lines)
	for _, entry := range c.Ledger {
		own := slices.DeleteFunc(slices.Clone(lines), func(l rescue.Line) bool { return l.Entry != entry.ID })
		b.Entries = append(b.Entries, caseEntry{entry, own})
		if entry.Kind.Split() {
			b.addToTotals(entry)
		}
	}
	b.Debts, err = v.server.app.Debts(v.ctx, v.who, books, master.Page[rescue.Line]{})
	return err
}

func (b *caseBooks) addToTotals(cost rescue.Charge) {
	i := slices.IndexFunc(b.Totals, func(total rescue.Charge) bool { return total.Currency == cost.Currency })
	if i < 0 {
		i, b.Totals = len(b.Totals), append(b.Totals, rescue.Charge{Currency: cost.Currency})
	}
	b.Totals[i].Amount += cost.Amount
	b.Totals[i].HostShare += cost.HostShare
}

// amountQuestioned reports whether the form being drawn must ask if its amount is right.
func (d *renderer) amountQuestioned() bool {
	return d.resent && (d.checked(confirmAmountField) || d.refusal != nil && d.refusal.Code == refusal.OutOfLine)
}

func (s *server) chargeCase(v *visit, c master.Case) (string, error) {
	bill := rescue.Bill{
		Kind: rescue.Cost(v.text("kind")), Amount: v.money("amount", v.here.Currency), Note: v.text("note"), PaidBy: rescue.PaidBy(v.text("paid_by")),
		Stay: idField[master.Stay](v, "stay"), Confirmed: v.checked(confirmAmountField), Typed: true,
	}
	return v.T("did.save"), s.workCase(v, c, func(ctx context.Context, w *rescue.Work) error { return w.Charge(ctx, bill) }, "amount")
}

func (s *server) setWorth(v *visit, c master.Case) (string, error) {
	d, err := s.app.Dossier(v.ctx, v.who, c.ID)
	if err != nil {
		return "", err
	}
	move, currency := pathID[rescue.Move](v, "move"), v.here.Currency
	if i := slices.IndexFunc(d.Moves, func(m rescue.Move) bool { return m.ID == move }); i >= 0 {
		currency = d.Moves[i].Currency
	}
	worth := v.money("worth", currency)
	return v.T("did.save"), s.workCase(v, c, func(ctx context.Context, w *rescue.Work) error {
		return w.SetWorth(ctx, move, worth, v.checked(confirmAmountField))
	}, "worth")
}
