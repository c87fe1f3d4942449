package rescue

import (
	"context"

	"nightbook/master"
	"nightbook/master/night"
)

// need is how much of an accepted offer's nights the guest's first booking still has.
type need string

const (
	needsWhole need = "whole"
	needsPart  need = "part"
	needsNone  need = "none"
)

// needNow is the [need] of an offer o, whose first booking is s.
const needNow = `CASE WHEN ` + firstIsGone + ` THEN 'none' ELSE coalesce((
	SELECT CASE WHEN k.nights <@ daterange(s.check_in, s.check_out) THEN 'whole'
		WHEN k.nights && daterange(s.check_in, s.check_out) THEN 'part' ELSE 'none' END
	FROM walks k WHERE k.case_id = o.case_id AND k.offer_id = o.id AND NOT k.undone), 'whole') END`

// GuestGaveUp reports whether a guest who booked with us no longer wants any night of an accepted offer.
func GuestGaveUp(ctx context.Context, q master.Querier, id OfferID) (givenUp bool, err error) {
	err = q.QueryRow(ctx, `SELECT `+bookedDirect+` AND `+needNow+` = 'none' FROM offers o JOIN stays s ON s.id = o.stay_id WHERE o.id = $1`, id).
		Scan(&givenUp)
	return givenUp, err
}

// followNeed cancels the new stay of a guest who has given up its nights with us. Anything else is
// for the hosts to look into: a site's rules may have had the host cancel a guest who is still
// coming, and nobody is put out of a bed at which they may have arrived.
func (w *Work) followNeed(ctx context.Context, o Offer, now need) error {
	if now == needsWhole {
		return w.tellHome(ctx, o, master.ClearAlert, AlertChanged)
	}
	first, err := readFirstBooking(ctx, w.tx, o)
	if err != nil {
		return err
	}
	if now == needsPart || !first.direct || o.Dates.From <= w.tonight() {
		return w.noteChange(ctx, o, first.Stay)
	}
	k, err := w.walkOf(ctx, o)
	if err != nil {
		return err
	}
	if err := w.takeBack(ctx, k); err != nil {
		return err
	}
	return w.closeAsCancelled(ctx, first.Stay, k.nights)
}

func (w *Work) noteChange(ctx context.Context, o Offer, first master.Stay) error {
	if err := w.tellHome(ctx, o, master.RaiseAlert, AlertChanged); err != nil {
		return err
	}
	if first.Live() {
		return w.logOffer(ctx, ActionFirstRedated, o)
	}
	return w.logOffer(ctx, ActionFirstCancelled, o)
}

// closeAsCancelled ends the walk of a guest who no longer wants its nights, and corrects
// the outcome of a closed case if nobody is moved after all.
func (w *Work) closeAsCancelled(ctx context.Context, first master.Stay, nights night.Set) error {
	if first.Live() && w.home.CanUnwalk(first) { // Should it return to those nights, it must claim them.
		if err := w.home.Unwalk(ctx, first.ID, nights); err != nil {
			return err
		}
	}
	if err := w.reload(ctx); err != nil || w.Case.Closed == nil {
		return err
	}
	var anyMoved bool
	err := w.tx.QueryRow(ctx, `SELECT EXISTS (SELECT FROM walks WHERE case_id = $1 AND NOT undone)`, w.Case.ID).Scan(&anyMoved)
	if err != nil || anyMoved {
		return err
	}
	w.Case.Outcome = GuestCancelled
	return w.save(ctx, Entry{Action: ActionClosed, About: About{Outcome: GuestCancelled}})
}
