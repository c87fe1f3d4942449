package sim

import (
	"context"

	"nightbook/internal/auth"
	"nightbook/master"
	"nightbook/master/night"
	"nightbook/reconcile"
)

// answerQuestions has the host say, at once and truthfully, when an entry that
// nightbook took for a site's link to a room is a guest in the cottage. The host
// does nothing else: no case is answered and nothing is released early.
func (r *run) answerQuestions(ctx context.Context) error {
	if len(r.rooms) == 1 {
		return nil
	}
	alerts, err := r.daemon.Alerts(ctx, auth.Admin, r.daemon.property, false, master.Page[master.Alert]{})
	if err != nil {
		return err
	}
	for _, a := range alerts {
		if a.Kind != master.AlertKind(reconcile.LinkedRoom) {
			continue
		}
		l, fresh := r.listingOf(a.Seller.ID), a.Nights.Minus(r.audit.asked[a.ID])
		r.audit.asked[a.ID] = a.Nights
		if fresh.Empty() {
			continue
		}
		r.count(Questions, 1, "%s, %s", l, fresh)
		if err := r.declareGuests(ctx, l, fresh.Intersect(r.closures(l).guests)); err != nil {
			return err
		}
	}
	return nil
}

func (r *run) declareGuests(ctx context.Context, l *listing, nights night.Set) error {
	for _, dates := range nights.Runs() {
		stays, err := r.daemon.Stays(ctx, auth.Admin, master.StayFilter{
			Scope: master.Scope{Property: r.daemon.property}, Seller: l.connection, Kind: master.Unknown, States: []master.State{master.Confirmed},
		}, master.Page[master.Stay]{})
		if err != nil {
			return err
		}
		for _, stay := range stays {
			if !stay.Dates.Overlaps(dates) {
				continue
			}
			r.logf("the host says that %s has a guest on %s", l, dates)
			r.daemon.busy = true
			if _, err := r.daemon.Rule(ctx, auth.Admin, stay.ID, reconcile.IsGuest, stay.Dates.Intersect(dates)); err != nil {
				return err
			}
		}
	}
	return nil
}
