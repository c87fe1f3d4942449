package rescue

import (
	"context"
	"fmt"

	"nightbook/master"
	"nightbook/master/night"
	"nightbook/master/refusal"
	"nightbook/master/terms"
)

// The outcomes of a case that a person closes.
const (
	Rehoused                 = master.CaseRehoused // In a room that was offered.
	Outside   master.Outcome = "outside"           // In a place outside the system.
	Refunded  master.Outcome = "refunded"          // The guest took their money back.
	Settled   master.Outcome = "settled"           // The clash had ended, and nobody is without a bed.
	Dismissed master.Outcome = "dismissed"         // There was no second guest.

	NoShow                     = master.CaseNoShow // The guest never came.
	Unreachable master.Outcome = "unreachable"     // Nobody could get hold of the guest.
	// Mistaken is a case by hand that was withdrawn, since it should not have been opened.
	Mistaken master.Outcome = "withdrawn"
)

// GuestCancelled replaces the outcome of a case whose guest has given up their new bed too.
const GuestCancelled = master.CaseCancelled

// Ending closes a case other than by an offer.
type Ending struct {
	Outcome master.Outcome // Outside, Refunded, Settled, NoShow, Unreachable or Mistaken.
	Stay    master.StayID  // Who goes; zero is the advised one.
	Partial bool           // Only on the clashing nights.
	Sleeps  string         // Where the guest sleeps. See [Ending.NeedsPlace].
	// Amount goes in the ledger: the refund, or what the outside place costs extra.
	Amount terms.Money
	// Blank says that a form's Amount was left empty, which will not do for the refund of a guest who has paid.
	Blank bool
	// Price is all that the outside place charges. Given in place of Amount, it is accounted for as an offer's is.
	Price terms.Money
	// Confirmed stands by an amount that has been questioned.
	Confirmed bool
}

// NeedsPlace reports whether the ending must say where the guest sleeps.
func (e Ending) NeedsPlace() bool { return e.Outcome != Refunded && !e.movesNobody() }

func (e Ending) movesNobody() bool {
	return e.Outcome == NoShow || e.Outcome == Unreachable || e.Outcome == Mistaken
}

func (e Ending) checkPlace() error {
	if !e.NeedsPlace() {
		return master.CheckLine("sleeps", e.Sleeps)
	}
	return master.CheckName("sleeps", e.Sleeps)
}

// End records where the guest sleeps. The case closes unless another guest in it
// still has no bed.
func (w *Work) End(ctx context.Context, e Ending) error {
	if err := e.checkPlace(); err != nil {
		return err
	}
	if e.Amount < 0 {
		return refusal.BadField("amount", "input.negative")
	}
	if e.Outcome == Settled {
		return w.settle(ctx, e.Sleeps)
	}
	if e.movesNobody() {
		return w.endUnmoved(ctx, e)
	}
	if e.Outcome != Outside && e.Outcome != Refunded {
		return refusal.BadField("outcome", "case.unknown_outcome")
	}
	if e.Stay.IsZero() && len(w.Case.Stays) > 2 { // Or else a repeat would walk the next guest too.
		return refusal.BadField("stay", "case.say_who_goes")
	}
	b, party, err := w.mover(ctx, e.Stay)
	if err != nil {
		return err
	}
	dates, clashing := b.needs(party)
	if e.Partial {
		dates = clashing
	}
	k := walk{stay: party.ID, nights: night.SetOf(dates), place: e.Sleeps, amount: e.Amount, refund: e.Outcome == Refunded}
	if err := w.priceEnding(ctx, &k, party, e); err != nil {
		return err
	}
	return w.walk(ctx, k, e.Outcome)
}

func (w *Work) settle(ctx context.Context, sleeps string) error {
	switch err := w.beginDecision(ctx); {
	case err != nil:
		return err
	case w.Case.Ended:
		return w.CloseIfEnded(ctx, sleeps, About{Outcome: Settled})
	case w.Case.ByHand:
		return refusal.New(refusal.Conflict, "by_hand.still_needs_room")
	}
	return refusal.New(refusal.Conflict, "case.still_overbooked")
}

func (w *Work) endUnmoved(ctx context.Context, e Ending) error {
	switch {
	case e.Amount != 0 || e.Price != 0:
		return refusal.BadField("amount", "absent.no_amount")
	case e.Outcome == Mistaken:
		return w.withdraw(ctx)
	case e.Stay.IsZero() && len(w.Case.Stays) > 2:
		return refusal.BadField("stay", "case.say_who_goes")
	}
	return w.endAbsent(ctx, e.Stay, e.Outcome)
}

// walk is one guest's going elsewhere.
type walk struct {
	id     master.ID[walk]
	stay   master.StayID
	nights night.Set
	offer  OfferID
	place  string
	amount terms.Money
	refund bool
	// price is what was agreed for the new bed, and worth what the first booking was worth for those
	// nights, in the same currency. Each is nil if it is not known.
	price, worth *terms.Money
}

func (w *Work) walk(ctx context.Context, k walk, outcome master.Outcome) error {
	for _, other := range w.openOffers(k.stay) {
		if err := w.drop(ctx, other, Withdrawn); err != nil {
			return err
		}
	}
	how, err := w.describeWalk(ctx, k)
	if err != nil {
		return err
	}
	if err := w.home.Walk(ctx, k.stay, k.nights, how); err != nil {
		return err
	}
	if k.refund {
		if err := w.home.MarkRefunded(ctx, k.stay, k.nights); err != nil {
			return err
		}
	}
	k.id = master.NewID[walk]()
	_, err = w.tx.Exec(ctx, `
		INSERT INTO walks (id, case_id, property_id, stay_id, nights, offer_id, place, amount, refund) VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9)`,
		k.id, w.Case.ID, w.Case.Property, k.stay, k.nights, k.offer, k.place, k.amount, k.refund)
	if err != nil {
		return fmt.Errorf("walk stay %s: %w", k.stay, err)
	}
	if err := w.chargeWalk(ctx, k); err != nil {
		return err
	}
	if err := w.Log(ctx, Entry{Action: ActionWalked, Detail: k.place, About: About{Stay: k.stay, Nights: k.nights, Refund: k.refund}}); err != nil {
		return err
	}
	return w.CloseIfEnded(ctx, k.place, About{Outcome: outcome})
}

// CloseIfEnded closes the case with how's outcome if its clash has ended, and
// withdraws the offers that are left.
func (w *Work) CloseIfEnded(ctx context.Context, detail string, how About) error {
	if err := w.reload(ctx); err != nil || !w.Case.Ended || w.Case.Closed != nil {
		return err
	}
	return w.close(ctx, detail, how)
}

func (w *Work) close(ctx context.Context, detail string, how About) error {
	for _, o := range w.openOffers(master.StayID{}) {
		if err := w.drop(ctx, o, Withdrawn); err != nil {
			return err
		}
	}
	w.Case.Closed, w.Case.Outcome = new(w.home.Now()), how.Outcome
	return w.save(ctx, Entry{Action: ActionClosed, Detail: detail, About: how})
}
