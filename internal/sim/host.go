package sim

import (
	"context"

	"nightbook/internal/auth"
	"nightbook/master"
	"nightbook/master/night"
	"nightbook/reconcile"
)

// answerQuestions has the host say, at once and truthfully, when an entry that
// nightbook took for a site's link to a room is a guest in the cottage.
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
		if err := r.declare(ctx, l, fresh.Intersect(r.closures(l).guests), reconcile.IsGuest); err != nil {
			return err
		}
	}
	return nil
}

// answerCase has the host say the reverse, when a case is over an entry on the
// cottage that is only the site's link to a room. No other case is answered.
func (r *run) answerCase(ctx context.Context, c openCase) error {
	for _, stay := range c.stays {
		l := r.listingOf(stay.Seller)
		if l == nil || len(l.room.parts) == 1 {
			continue
		}
		truth := r.closures(l)
		links := stay.Nights.From(r.today()).Intersect(c.Nights).Intersect(truth.links).Minus(truth.guests).Minus(truth.blocks)
		if err := r.declare(ctx, l, links, reconcile.SiteOnly); err != nil {
			return err
		}
	}
	return nil
}

// declare gives a verdict on the listing's unknown entries on those nights.
func (r *run) declare(ctx context.Context, l *listing, nights night.Set, verdict reconcile.Verdict) error {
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
			r.logf("the host rules on %s, %s: %s", l, dates, verdict)
			r.daemon.busy = true
			if _, err := r.daemon.Rule(ctx, auth.Admin, stay.ID, verdict, stay.Dates.Intersect(dates)); err != nil {
				return err
			}
		}
	}
	return nil
}
