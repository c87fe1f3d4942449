package rescue

import (
	"context"
	"slices"

	"github.com/jackc/pgx/v5"

	"nightbook/master"
	"nightbook/master/refusal"
	"nightbook/master/terms"
)

// balance is a ledger entry, less what later ones have corrected.
type balance struct {
	Walk   master.ID[walk] // Set on a walk's own cost, and on its reversal.
	Amount terms.Money
	ByHost bool
}

// balances returns what still stands of each cost of a kind, the latest first.
func (w *Work) balances(ctx context.Context, kind Cost) ([]balance, error) {
	rows, _ := w.tx.Query(ctx, `SELECT walk_id, amount, by_host FROM ledger WHERE case_id = $1 AND kind = $2 ORDER BY id`, w.Case.ID, kind)
	entries, err := pgx.CollectRows(rows, pgx.RowToStructByPos[balance])
	var standing []balance
	for _, entry := range entries {
		if entry.Amount > 0 {
			standing = slices.Insert(standing, 0, entry)
		} else {
			correct(standing, entry)
		}
	}
	return standing, err
}

// correct takes a correction from its walk's cost, or else from those that it is likeliest to be
// about: one of just that amount, or else the latest. A host's is about the host's own, if any stand.
func correct(standing []balance, correction balance) {
	left := -correction.Amount
	mayCorrect := func(b balance) bool { return b.ByHost || !correction.ByHost }
	for _, fits := range []func(balance) bool{
		func(b balance) bool { return !b.Walk.IsZero() && b.Walk == correction.Walk },
		func(b balance) bool { return mayCorrect(b) && b.Amount == -correction.Amount },
		mayCorrect,
		func(balance) bool { return true },
	} {
		for i, b := range standing {
			if fits(b) {
				taken := min(left, b.Amount)
				standing[i].Amount, left = b.Amount-taken, left-taken
			}
		}
	}
}

// checkCorrection refuses to take back more than stands, or for a host, than stands of their own.
func (w *Work) checkCorrection(ctx context.Context, kind Cost, amount terms.Money) error {
	standing, err := w.balances(ctx, kind)
	if err != nil {
		return err
	}
	var all, hosts terms.Money
	for _, b := range standing {
		all += b.Amount
		if b.ByHost {
			hosts += b.Amount
		}
	}
	switch {
	case all+amount < 0:
		return refusal.BadField("amount", "ledger.corrects_too_much", "Recorded", all, "Kind", kind)
	case w.agent.Host && hosts+amount < 0:
		return refusal.New(refusal.Forbidden, "ledger.support_corrects")
	}
	return nil
}

// reverseCost takes back what a walk put in the ledger, as far as nobody has yet.
func (w *Work) reverseCost(ctx context.Context, k walk) error {
	if k.amount == 0 {
		return nil
	}
	standing, err := w.balances(ctx, k.cost())
	if err != nil {
		return err
	}
	i := slices.IndexFunc(standing, func(b balance) bool { return b.Walk == k.id })
	if i < 0 || standing[i].Amount == 0 {
		return nil
	}
	return w.charge(ctx, k.cost(), k.place, balance{k.id, -standing[i].Amount, standing[i].ByHost})
}
