package sim

import (
	"context"
	"maps"
	"slices"

	"nightbook/internal/account"
	"nightbook/master"
	"nightbook/master/night"
)

// auditPushed finds the beds in a webhook that were off sale for a guest who is still coming.
func (r *run) auditPushed(data webhookData) {
	for _, rm := range r.rooms {
		for _, run := range data.Nights {
			if run.Room != rm.id {
				continue
			}
			nights := night.SetOf(r.inPlay()).Within(night.Range{From: run.From, To: run.To})
			reopened := filter(nights, func(n night.Night) bool { return run.Available > max(0, r.ledger.free(rm, n, honouredGuests)) })
			r.count(Reopened, reopened.Len(), "partner/%s: %s", rm.name, reopened)
		}
	}
}

// auditPartner compares the partner's calendar and bookings with ours, at the end of a run.
func (r *run) auditPartner(ctx context.Context) error {
	for _, rm := range r.rooms {
		ours, err := r.availability(ctx, rm, r.inPlay())
		if err != nil {
			return err
		}
		differ := filter(night.SetOf(r.inPlay()), func(n night.Night) bool { return r.partner.available(rm, n) != ours[n] })
		r.count(PartnerDrift, differ.Len(), "%s, %s", rm.name, differ)
	}
	stays, err := r.daemon.Stays(ctx, account.Admin, master.StayFilter{
		Scope: master.Scope{Property: r.daemon.property}, Connection: r.partner.connection, States: []master.State{master.Confirmed}, Merged: true,
	}, master.Page[master.Stay]{})
	if err != nil {
		return err
	}
	r.auditBookings(stays)
	return nil
}

// auditBookings checks that each side holds each of the other's bookings exactly once.
func (r *run) auditBookings(fromPartner []master.Stay) {
	type booking struct {
		ref   string
		room  master.RoomID
		dates night.Range
	}
	surplus := map[booking]int{}
	for _, s := range fromPartner {
		surplus[booking{s.SellerRef, s.Room, s.Dates}] += s.Units
	}
	for _, b := range r.partner.bookings {
		surplus[booking{b.ID.String(), b.Room, night.Range{From: b.CheckIn, To: b.CheckOut}}]++
	}
	for _, v := range r.ledger {
		switch {
		case v.dates.Empty():
		case v.partner != nil:
			surplus[booking{v.ref(), v.room.id, v.dates}]--
		case v.listing == nil:
			surplus[booking{v.stay.String(), v.room.id, v.dates}]--
		}
	}
	for _, b := range slices.SortedFunc(maps.Keys(surplus), func(a, b booking) int { return a.dates.From.Sub(b.dates.From) }) {
		r.count(LostBookings, -surplus[b], "%s, %s", b.ref, b.dates)
		r.count(SurplusBookings, surplus[b], "%s, %s", b.ref, b.dates)
	}
}

// outdated reports whether the partner has since moved or cancelled a stay, on those nights.
func (r *run) outdated(stay master.Stay, nights night.Set) bool {
	return slices.ContainsFunc(r.ledger, func(v *reservation) bool {
		return v.partner != nil && v.ref() == stay.SellerRef && v.partner.delivered < v.partner.written &&
			!stay.Nights.Intersect(nights).Minus(night.SetOf(v.dates)).Empty()
	})
}
