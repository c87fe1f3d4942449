package rescue

import (
	"context"
	"slices"

	"nightbook/master"
	"nightbook/master/night"
	"nightbook/master/refusal"
)

// Answerer is whose word ends an offer. Its values are stored, and name messages.
type Answerer string

// Those who answer an offer.
const (
	ByGuest Answerer = "guest"
	ByHost  Answerer = "host"  // The receiving one.
	ByAgent Answerer = "agent" // Whoever works the case, on nobody else's word.
)

func (w *Work) offer(id OfferID) (Offer, error) {
	i := slices.IndexFunc(w.offers, func(o Offer) bool { return o.ID == id })
	if i < 0 {
		return Offer{}, refusal.Missing("offer")
	}
	return w.offers[i], nil
}

// Accept moves the guest, in this one transaction: the new stay is confirmed, the
// old one is walked, their other offer is withdrawn, and the new room's price
// goes in the ledger. Accepting twice changes nothing.
func (w *Work) Accept(ctx context.Context, id OfferID) error {
	o, err := w.offer(id)
	if err != nil || o.State == Accepted {
		return err
	}
	stay, err := w.home.Stay(ctx, o.Stay)
	if err != nil {
		return err
	}
	party, err := readParty(ctx, w.tx, stay)
	if err != nil {
		return err
	}
	if err := w.checkAcceptable(o, party); err != nil {
		return err
	}
	if err := w.beginDecision(ctx); err != nil {
		return err
	}

	home := w.home.Property()
	details := master.StayDetails{Guest: stay.Guest, Note: RescuedNote + home.Name + "."}
	if _, err := w.editors[o.Host].Confirm(ctx, o.Hold, master.Confirmation{StayDetails: details, Price: master.Repricing{KeepTotal: true}}); err != nil {
		return err
	}
	if err := w.editors[o.Host].MarkReplacement(ctx, o.Hold, o.Stay); err != nil {
		return err
	}
	left := needsWhole
	if !stay.Live() { // Its site had cancelled it already.
		left = needsNone
	}
	if err := w.remember(ctx, o, stay.Guest, BedSafe, left); err != nil {
		return err
	}
	if err := w.decide(ctx, o, Accepted, ByGuest); err != nil {
		return err
	}
	if err := w.tellHost(ctx, o, master.RaiseAlert, AlertOfferAccepted); err != nil {
		return err
	}
	k := walk{stay: o.Stay, nights: night.SetOf(o.Dates), offer: o.ID, place: o.Place()}
	if o.Host != home.ID { // In the same house no money changes hands.
		k.price, k.worth = &o.Total, party.knownWorth(home, o.Currency, k.nights)
	}
	return w.walk(ctx, k, Rehoused)
}

// checkAcceptable gives the reason for which an offer was withdrawn, where that still holds.
func (w *Work) checkAcceptable(o Offer, p Party) error {
	over := refusal.New(refusal.Conflict, "offer.no_longer_held", "State", o.State)
	whole, clashing := Brief{Case: w.Case, Property: w.home.Property(), now: w.home.Now()}.offerable(p)
	switch {
	case o.State != Open && o.State != Withdrawn:
		return over
	case p.Walked.Overlaps(night.SetOf(o.Dates)):
		return refusal.New(refusal.Conflict, "offer.guest_has_bed")
	case !p.NeedsBed:
		return refuseNeedless(p)
	case o.outgrownBy(p.Guest.Party):
		return refusal.New(refusal.Conflict, "offer.party_grew", "Sleeps", o.Sleeps, "Party", p.Guest.Party)
	case o.State != Open:
		return over
	case o.Dates.From < p.Dates.From || !o.gives(whole) && !o.gives(clashing):
		return refusal.New(refusal.Conflict, "offer.dates_changed", "Dates", p.Dates)
	}
	return nil
}

// gives reports whether the offer is for those nights, and perhaps some that have since passed.
func (o Offer) gives(dates night.Range) bool {
	return o.Dates.From <= dates.From && o.Dates.To == dates.To
}

// Decline ends an open offer and frees its room, on somebody's word. The guest may, and see [Agent.MayDecline].
func (w *Work) Decline(ctx context.Context, id OfferID, by Answerer) error {
	o, err := w.offer(id)
	switch {
	case err != nil, o.State == Declined:
		return err
	case o.State != Open:
		return refusal.New(refusal.Conflict, "offer.not_open", "State", o.State)
	case !w.agent.MayDecline(w.Case, o):
		return w.checkOwner()
	}
	if by == ByHost || w.agent.Name == OtherHost {
		if _, err := w.tx.Exec(ctx, `UPDATE offers SET host_declined = true WHERE id = $1`, o.ID); err != nil {
			return err
		}
	}
	if err := w.putBack(ctx, o); err != nil {
		return err
	}
	return w.decide(ctx, o, Declined, by)
}

// drop ends an offer that will not be taken up, and puts back what it changed.
func (w *Work) drop(ctx context.Context, o Offer, state OfferState) error {
	if err := w.putBack(ctx, o); err != nil {
		return err
	}
	return w.decide(ctx, o, state, "")
}

func (w *Work) putBack(ctx context.Context, o Offer) error {
	if o.Swapped.IsZero() {
		return w.freeRoom(ctx, o)
	}
	hold, err := w.home.Stay(ctx, o.Hold)
	if err != nil {
		return err
	}
	var unbroken night.Set // A hold that has already ended has left its nights on sale.
	if hold.Live() {
		unbroken = hold.Nights
	}
	return w.home.TransferNights(ctx, o.Room, unbroken, func() error {
		if err := w.freeRoom(ctx, o); err != nil {
			return err
		}
		return w.unswap(ctx, o)
	})
}

func (w *Work) freeRoom(ctx context.Context, o Offer) error {
	host := w.editors[o.Host]
	if host == nil {
		return nil
	}
	hold, err := host.Stay(ctx, o.Hold)
	if err != nil {
		return err
	}
	switch hold.State {
	case master.Confirmed:
		_, err = host.Cancel(ctx, o.Hold)
	case master.Held:
		_, err = host.Release(ctx, o.Hold)
	}
	return err
}

func (w *Work) decide(ctx context.Context, o Offer, state OfferState, by Answerer) error {
	_, err := w.tx.Exec(ctx, `UPDATE offers SET state = $2, decided_by = $3, decided_at = nightbook_now() WHERE id = $1`, o.ID, state, w.agent.Name)
	if err != nil {
		return err
	}
	for _, kind := range []master.AlertKind{AlertOfferReceived, AlertOfferAccepted, AlertOfferChanged, AlertOfferCrowded} {
		if err := w.tellHost(ctx, o, master.ClearAlert, kind); err != nil {
			return err
		}
	}
	if state == Undone {
		for _, kind := range []master.AlertKind{AlertAtRisk, AlertTooSmall, AlertChanged} {
			if err := w.tellHome(ctx, o, master.ClearAlert, kind); err != nil {
				return err
			}
		}
	}
	if w.agent.ID == "" { // The guest or the receiving host, speaking for themselves.
		by = ""
	}
	return w.logAnswer(ctx, offerActions[state], o, by)
}
