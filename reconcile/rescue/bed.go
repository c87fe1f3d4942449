package rescue

import (
	"context"
	"slices"
	"strings"

	"nightbook/master"
	"nightbook/master/night"
)

// Bed is how the stay that an accepted offer made now stands.
type Bed string

// The states of a bed.
const (
	BedSafe      Bed = "safe"
	BedClashed   Bed = "clashed" // It has been sold twice in its turn.
	BedMoved     Bed = "moved"   // Its own case has sent the guest on.
	BedRefunded  Bed = "refunded"
	BedCancelled Bed = "cancelled"
	// bedUnwatched was cancelled before cases followed their beds, perhaps only to tidy the calendar.
	// Only an upgrade stores it, and an [Offer] shows it as BedCancelled.
	bedUnwatched Bed = "unwatched"
)

func (b Bed) lost() bool { return b == BedRefunded || b == BedCancelled }

// bedNow is the [Bed] of an offer o, whose stay is h.
const bedNow = `CASE
	WHEN h.state = 'cancelled' AND NOT h.superseded THEN 'cancelled'
	WHEN EXISTS (SELECT FROM walks theirs JOIN walks ours ON ours.case_id = o.case_id AND ours.offer_id = o.id AND ours.nights && theirs.nights
		WHERE theirs.stay_id = h.id AND theirs.refund AND NOT theirs.undone) THEN 'refunded'
	WHEN EXISTS (SELECT FROM cases c
		WHERE c.property_id = h.property_id AND c.closed_at IS NULL AND NOT c.ended AND c.review_id IS NULL AND h.id = ANY(c.stays)) THEN 'clashed'
	WHEN EXISTS (SELECT FROM walks WHERE stay_id = h.id AND NOT refund AND NOT undone) THEN 'moved'
	ELSE 'safe' END`

// noteBed tells the case and its host what has become of a bed that the guest has not lost.
func (w *Work) noteBed(ctx context.Context, o Offer, was, now Bed) error {
	tell := master.ClearAlert
	if now == BedClashed && o.Host != o.Property { // In the same house, the new case says it.
		tell = master.RaiseAlert
	}
	if err := w.tellHome(ctx, o, tell, AlertAtRisk); err != nil {
		return err
	}
	switch {
	case now == BedSafe && was.lost(): // It is the rest of a bed that was refunded in part.
		return nil
	case now != BedMoved:
		return w.logOffer(ctx, bedActions[now], o)
	}

	lodgings, err := Lodgings(ctx, w.tx, o, w.tonight())
	if err != nil {
		return err
	}
	var places []string
	for _, l := range lodgings {
		if l.MovedOn() {
			places = append(places, l.Place)
		}
	}
	if len(places) == len(lodgings) { // Nobody is coming to its host any more.
		if err := w.tellHost(ctx, o, master.ClearAlert, AlertOfferAccepted); err != nil {
			return err
		}
	}
	return w.save(ctx, Entry{Action: ActionBedMoved, Detail: strings.Join(slices.Compact(places), "; "), About: About{Offer: o.ID}})
}

// loseBed reopens the case of a guest who has lost nights of their new bed, and still
// has their first booking. They want their own room for those nights again.
func (w *Work) loseBed(ctx context.Context, o Offer, was, now Bed) error {
	k, err := w.walkOf(ctx, o)
	if err != nil {
		return err
	}
	if err := w.tellHome(ctx, o, master.ClearAlert, AlertAtRisk); err != nil {
		return err
	}
	if err := w.logOffer(ctx, bedActions[now], o); err != nil {
		return err
	}
	lost, err := w.lostNights(ctx, o, k, now)
	if err != nil || lost.Empty() {
		return err
	}
	first, err := readFirstBooking(ctx, w.tx, o)
	if err != nil {
		return err
	}
	if now == BedCancelled && was != bedUnwatched && first.replacedBy(o, k) {
		if first.Stay, err = w.home.Cancel(ctx, first.ID); err != nil {
			return err
		}
	}

	if lost.Equal(k.nights) {
		err = w.takeBack(ctx, k)
	} else {
		err = w.shorten(ctx, o, k, lost, now)
	}
	if err != nil {
		return err
	}
	if now == BedCancelled && (!first.Live() || !night.SetOf(first.Dates).Overlaps(lost)) {
		return w.closeAsCancelled(ctx, first.Stay, lost)
	}
	return w.reopenFor(ctx, first.Stay, lost)
}

// lostNights returns the nights to come on which a walk's bed has gone.
func (w *Work) lostNights(ctx context.Context, o Offer, k walk, how Bed) (night.Set, error) {
	coming := k.nights.From(w.tonight())
	if how != BedRefunded {
		return coming, nil
	}
	var refunded night.Set
	err := w.tx.QueryRow(ctx, `SELECT range_agg(nights) FROM walks WHERE stay_id = $1 AND refund AND NOT undone`, o.Hold).Scan(&refunded)
	return coming.Intersect(refunded), err
}

// CancellingReopensCase reports whether cancelling an accepted offer's stay would reopen its case.
func CancellingReopensCase(ctx context.Context, q master.Querier, id OfferID) (bool, error) {
	o, err := GetOffer(ctx, q, id, master.AccountID{})
	if err != nil || o.State != Accepted {
		return false, err
	}
	k, err := selectWalk(ctx, q, o.Case, `offer_id = $2`, o.ID)
	if err != nil {
		return false, err
	}
	first, err := readFirstBooking(ctx, q, o)
	if err != nil {
		return false, err
	}
	return first.Live() && k.nights.Overlaps(night.SetOf(first.Dates)) && !first.replacedBy(o, k), nil
}

// shorten takes some nights from a walk, and their price from the ledger.
func (w *Work) shorten(ctx context.Context, o Offer, k walk, lost night.Set, how Bed) error {
	_, err := w.tx.Exec(ctx, `UPDATE walks SET nights = $2 WHERE id = $1`, k.id, k.nights.Minus(lost))
	if err != nil {
		return err
	}
	if err := w.priceWithout(ctx, k, lost); err != nil || how != BedCancelled {
		return err
	}
	return w.decide(ctx, o, Undone, "")
}

func (w *Work) reopenFor(ctx context.Context, first master.Stay, nights night.Set) error {
	if w.Case.Closed != nil {
		if err := w.restartClock(ctx); err != nil {
			return err
		}
		w.Case.Closed, w.Case.Outcome = nil, ""
		if err := w.SaveAndKeepOpen(ctx, Entry{Action: ActionReopened}); err != nil {
			return err
		}
	}
	if !w.home.CanUnwalk(first) {
		return nil
	}
	if err := w.home.Unwalk(ctx, first.ID, nights); err != nil {
		return err
	}
	return w.reload(ctx)
}
