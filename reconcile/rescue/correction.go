package rescue

import (
	"context"
	"slices"

	"nightbook/master/refusal"
	"nightbook/master/terms"
)

// standing returns the case's entries less what later ones have corrected, the latest first.
// It leaves out those of which nothing is left.
func (w *Work) standing(ctx context.Context) ([]Charge, error) {
	entries, err := Ledger(ctx, w.tx, w.Case.ID)
	var left []Charge
	for _, entry := range entries {
		if entry.Amount > 0 {
			left = slices.Insert(left, 0, entry)
			continue
		}
		for i, taken := range allocate(left, entry) {
			left[i].Amount -= taken
			left[i].HostShare -= (-entry.HostShare).Share(int64(taken), int64(-entry.Amount))
		}
	}
	return slices.DeleteFunc(left, func(c Charge) bool { return c.Amount == 0 }), err
}

// allocate returns how much a correction takes from each entry: from the one that it names, or else from those that
// it is likeliest to be about: one of just that amount, or else the latest. A host's is about the host's own, if any stand.
func allocate(standing []Charge, correction Charge) []terms.Money {
	taken, left := make([]terms.Money, len(standing)), -correction.Amount
	mayCorrect := func(c Charge) bool { return c.ByHost || !correction.ByHost }
	for _, fits := range []func(Charge) bool{
		func(c Charge) bool { return c.ID == correction.Corrects },
		func(c Charge) bool { return mayCorrect(c) && c.Amount == -correction.Amount },
		mayCorrect,
		func(Charge) bool { return true },
	} {
		for i, c := range standing {
			if c.Kind == correction.Kind && c.Currency == correction.Currency && fits(c) {
				more := min(left, c.Amount-taken[i])
				taken[i], left = taken[i]+more, left-more
			}
		}
	}
	return taken
}

// correct takes back part of what stands of a kind. It refuses to take more than that, or for a host, than stands of their own.
func (w *Work) correct(ctx context.Context, b Bill) error {
	standing, err := w.standing(ctx)
	if err != nil {
		return err
	}
	taken := allocate(standing, Charge{Kind: b.Kind, Amount: b.Amount, Currency: w.home.Property().Currency, ByHost: w.agent.Host})
	if all := terms.Sum(taken); all < -b.Amount {
		return refusal.BadField("amount", "ledger.corrects_too_much", "Recorded", all, "Kind", b.Kind)
	}
	for i, c := range standing {
		if taken[i] == 0 {
			continue
		}
		if w.agent.Host && !c.ByHost {
			return refusal.New(refusal.Forbidden, "ledger.support_corrects")
		}
		if err := w.takeFrom(ctx, c, taken[i], b.Note); err != nil {
			return err
		}
	}
	return w.priceAfterCorrection(ctx, standing, taken)
}

// takeFrom posts the opposite of part of what stands of an entry: to the same sides, and in the same shares.
// So an entry that has all been taken back, in however many steps, nets to nothing for everybody.
func (w *Work) takeFrom(ctx context.Context, c Charge, amount terms.Money, note string) error {
	c.Corrects, c.Note = c.ID, note
	c.Amount, c.HostShare = -amount, -c.HostShare.Share(int64(amount), int64(c.Amount))
	return w.post(ctx, c)
}

// reverseWalk takes back what a walk put in the ledger, as far as nobody has yet.
func (w *Work) reverseWalk(ctx context.Context, k walk) error {
	standing, err := w.standing(ctx)
	if err != nil {
		return err
	}
	for _, c := range slices.Backward(standing) {
		if c.Walk != k.id {
			continue
		}
		if err := w.takeFrom(ctx, c, c.Amount, k.place); err != nil {
			return err
		}
	}
	return nil
}
