package sim

import (
	"context"
	"time"

	"nightbook/internal/account"
	"nightbook/master"
	"nightbook/master/night"
	"nightbook/master/refusal"
)

// longestCheckout is longer than a hold, so that some guests pay after it lapses.
const longestCheckout = 15 * time.Minute

// shop has a direct guest choose among the nights on offer.
func (r *run) shop(ctx context.Context) (rm *room, claim master.Claim, err error) {
	rm = pick(r, r.rooms...)
	dates, ok := r.wish(r.today(), r.audit.onSale[rm].Covers)
	if !ok {
		return nil, claim, nil
	}
	return rm, claimOf(rm, dates), r.lookAtSites(ctx, rm)
}

func claimOf(rm *room, dates night.Range) master.Claim {
	return master.Claim{Room: rm.id, Dates: dates, Units: 1, StayDetails: master.StayDetails{Guest: master.Guest{Name: "Guest"}}}
}

// walkIn has a guest at the door ask for the night in progress.
func (r *run) walkIn(ctx context.Context) error {
	rm, dates := pick(r, r.rooms...), night.Span(r.tonight(), 1)
	if !r.audit.onSale[rm].Covers(dates) {
		return nil
	}
	if err := r.lookAtSites(ctx, rm); err != nil {
		return err
	}
	booked, err := r.daemon.Book(ctx, account.Admin, claimOf(rm, dates), nil)
	switch refusal.CodeOf(err) {
	case refusal.NightsTaken: // The look at the sites has just found a guest.
		return nil
	case "":
		r.tally[WalkIns]++
		return r.soldDirect(rm, booked.Stay, err)
	default:
		r.count(TurnedAway, 1, "%s, %s: %v", rm.name, dates, err)
		return nil
	}
}

// lookAtSites does beforehand what nightbook does side by side before a claim, one
// site at a time, so that the order comes from the seed.
func (r *run) lookAtSites(ctx context.Context, rm *room) error {
	for _, i := range r.rand.Perm(len(r.listings)) {
		if l := r.listings[i]; l.room.sharesBeds(rm) {
			if err := r.poll(ctx, l); err != nil {
				return err
			}
		}
	}
	return r.wake(ctx)
}

func (r *run) book(ctx context.Context) error {
	rm, claim, err := r.shop(ctx)
	if rm == nil || err != nil {
		return err
	}
	booked, err := r.daemon.Book(ctx, account.Admin, claim, nil)
	return r.soldDirect(rm, booked.Stay, err)
}

// hold begins a checkout, which half of all guests abandon.
func (r *run) hold(ctx context.Context) error {
	rm, claim, err := r.shop(ctx)
	if rm == nil || err != nil {
		return err
	}
	held, err := r.daemon.Hold(ctx, account.Admin, claim)
	if err != nil {
		return unlessTaken(err)
	}
	r.count(Holds, 1, "%s, %s", rm.name, claim.Dates)
	r.after(held.Expires.Sub(r.now), r.job("reap-holds"))
	if r.oneIn(2) {
		return nil
	}
	r.after(r.upTo(longestCheckout), func(ctx context.Context) error {
		if err := r.wake(ctx); err != nil {
			return err
		}
		booked, err := r.daemon.Confirm(ctx, account.Admin, held.ID, master.Confirmation{})
		return r.soldDirect(rm, booked.Stay, err)
	})
	return nil
}

// soldDirect enters a direct booking in the ledger, unless it was refused.
func (r *run) soldDirect(rm *room, stay master.Stay, err error) error {
	if err != nil {
		return unlessTaken(err)
	}
	r.sold(r.ledger.add(reservation{purpose: guest, room: rm, stay: stay.ID, dates: stay.Dates, told: night.SetOf(stay.Dates)}))
	return nil
}

func unlessTaken(err error) error {
	if code := refusal.CodeOf(err); code == refusal.NightsTaken || code == refusal.HoldLost {
		return nil
	}
	return err
}

func (r *run) cancelDirect(ctx context.Context, v *reservation) error {
	if err := r.wake(ctx); err != nil {
		return err
	}
	_, err := r.daemon.Cancel(ctx, account.Admin, v.stay, master.Cancellation{})
	return err
}
