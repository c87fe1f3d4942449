package rescue

import (
	"context"
	"slices"

	"nightbook/master"
	"nightbook/master/night"
)

func (w *Work) offer(id OfferID) (Offer, error) {
	i := slices.IndexFunc(w.offers, func(o Offer) bool { return o.ID == id })
	if i < 0 {
		return Offer{}, master.Missing("offer")
	}
	return w.offers[i], nil
}

// Accept moves the guest, in this one transaction: the new stay is confirmed, the
// old one is walked, their other offer is withdrawn, and the price difference
// goes in the ledger. Accepting twice changes nothing.
func (w *Work) Accept(ctx context.Context, id OfferID) error {
	o, err := w.offer(id)
	if err != nil || o.State == Accepted {
		return err
	}
	if o.State != Open {
		return master.Refuse(master.Conflict, "the offer is %s, and its room is no longer held", o.State)
	}
	if err := w.engage(ctx); err != nil {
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
	home := w.home.Property()
	whole, clashing := Brief{Case: w.Case, Property: home, now: w.home.Now()}.needs(party)
	switch {
	case stay.Walked.Overlaps(night.SetOf(o.Dates)):
		return master.Refuse(master.Conflict, "the guest has already been given another bed for those nights")
	case !stay.Live() && stay.Seller.IsZero():
		return master.Refuse(master.Conflict, "the guest's booking has been cancelled")
	case o.Dates.From < stay.Dates.From || !o.gives(whole) && !o.gives(clashing):
		return master.Refuse(master.Conflict, "the guest's dates have changed to %s since the offer was made; it needs a new one", stay.Dates)
	}
	if _, err := w.editors[o.Host].Confirm(ctx, o.Hold, master.Confirmation{Guest: stay.Guest, Note: RescuedNote + home.Name + "."}); err != nil {
		return err
	}
	if err := w.decide(ctx, o, Accepted); err != nil {
		return err
	}
	if err := w.tellHost(ctx, o, master.RaiseAlert, AlertOfferAccepted); err != nil {
		return err
	}
	k := walk{stay: o.Stay, nights: night.SetOf(o.Dates), offer: o.ID, place: o.Place()}
	// In the same house no money changes hands.
	if o.Host != home.ID && o.Currency == home.Currency {
		k.amount = max(0, o.Total-party.worth(o.Dates))
	}
	return w.walk(ctx, k, Rehoused)
}

// gives reports whether the offer is for those nights, and perhaps some that have since passed.
func (o Offer) gives(dates night.Range) bool {
	return o.Dates.From <= dates.From && o.Dates.To == dates.To
}

// Decline ends an open offer and frees its room. The guest, either host or an agent may.
func (w *Work) Decline(ctx context.Context, id OfferID) error {
	o, err := w.offer(id)
	switch {
	case err != nil, o.State == Declined:
		return err
	case o.State != Open:
		return master.Refuse(master.Conflict, "the offer is %s", o.State)
	}
	return w.drop(ctx, o, Declined)
}

// noteLapses records the offers whose holds have gone.
func (w *Work) noteLapses(ctx context.Context) error {
	agent := w.agent
	defer func() { w.agent = agent }()
	w.agent = Agent{Name: master.Daemon}
	for _, o := range w.offers {
		if o.State == Lapsed && o.stored == Open {
			if err := w.drop(ctx, o, Lapsed); err != nil {
				return err
			}
		}
	}
	return nil
}

// drop ends an offer that will not be taken up, and puts back what it changed.
func (w *Work) drop(ctx context.Context, o Offer, state OfferState) error {
	err := w.freeRoom(ctx, o)
	if err == nil {
		err = w.unswap(ctx, o)
	}
	if err != nil {
		return err
	}
	return w.decide(ctx, o, state)
}

func (w *Work) freeRoom(ctx context.Context, o Offer) error {
	host := w.editors[o.Host]
	if host == nil {
		return nil
	}
	hold, err := host.Stay(ctx, o.Hold)
	if err == nil && hold.State == master.Confirmed {
		_, err = host.Cancel(ctx, o.Hold)
	} else if err == nil && hold.State == master.Held {
		_, err = host.Release(ctx, o.Hold)
	}
	return err
}

func (w *Work) decide(ctx context.Context, o Offer, state OfferState) error {
	_, err := w.tx.Exec(ctx, `UPDATE offers SET state = $2, decided_by = $3, decided_at = nightbook_now() WHERE id = $1`, o.ID, state, w.agent.Name)
	if err != nil {
		return err
	}
	for _, kind := range []master.AlertKind{AlertOfferReceived, AlertOfferAccepted} {
		if err := w.tellHost(ctx, o, master.ClearAlert, kind); err != nil {
			return err
		}
	}
	return w.logOffer(ctx, "offer_"+string(state), o)
}
