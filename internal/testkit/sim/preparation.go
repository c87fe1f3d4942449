package sim

import (
	"context"
	"slices"

	"nightbook/internal/account"
	"nightbook/master"
	"nightbook/master/night"
)

// planPreparation gives the rooms their gap, and adds the deals of [Scenario.Prepares].
func (r *run) planPreparation() {
	r.gap = pick(r, 1, 1, 2)
	r.logf("every room has %d preparation night(s)", r.gap)
	r.sellOn(pick(r, r.listings...), night.Span(r.today(), 2+r.rand.IntN(2)))
	for range 2 {
		r.after(r.upTo(tradeFor), r.endEarly)
		r.after(r.upTo(tradeFor), r.bookGroup)
	}
}

// bookGroup has a party take two rooms, or both units of a twin.
func (r *run) bookGroup(ctx context.Context) error {
	if len(r.rooms) == 1 && r.rooms[0].units == 1 {
		return nil
	}
	rooms := []*room{r.rooms[0], r.rooms[min(1, len(r.rooms)-1)]}
	dates, ok := r.wish(r.today(), r.audit.onSale[rooms[0]].Covers) // The second may refuse it.
	if !ok {
		return nil
	}
	claim := master.GroupClaim{Claim: claimOf(rooms[0], dates)}
	for _, rm := range rooms {
		claim.Rooms = append(claim.Rooms, master.GroupRoom{Room: rm.id, Units: 1})
		if err := r.lookAtSites(ctx, rm); err != nil {
			return err
		}
	}
	booked, err := r.daemon.BookGroup(ctx, account.Admin, r.daemon.property, claim)
	if err != nil {
		return unlessTaken(err)
	}
	r.count(Groups, 1, "%s", dates)
	for i, stay := range booked.Stays {
		if err := r.soldDirect(rooms[i], stay, nil); err != nil {
			return err
		}
	}
	return nil
}

// causeOrGap is [anyCause], with the nights around a guest and around what nightbook
// cannot tell from one: an unlabelled block, or a night that passed while it awaited release.
func (r *run) causeOrGap(v *reservation, n night.Night) bool {
	mayBeGuest := v.purpose == guest || v.listing != nil && v.listing.guestSummary == ""
	for near := n.Add(-r.gap); near <= n.Add(r.gap); near++ {
		passedUnreleased := near < n && near < r.today() && !v.gaveUp[near].IsZero() && !v.freed.Contains(near)
		if anyCause(v, near) && (mayBeGuest || near == n) || mayBeGuest && passedUnreleased {
			return true
		}
	}
	return false
}

func (v *reservation) noteLikeEcho() {
	if v.listing != nil && !v.listing.codes {
		v.likeEcho = v.listing.everGiven.Within(v.dates)
	}
}

// auditGaps counts the nights next to a guest on which a room of one unit is on sale anywhere.
// A guest who may pass for an echo is owed none.
func (r *run) auditGaps(rm *room, available map[night.Night]int) {
	if r.gap == 0 || rm.units > 1 {
		return
	}
	owedGap := func(v *reservation, n night.Night) bool { return guests(v, n) && !v.likeEcho.Contains(n) }
	taken := filter(night.SetOf(r.inPlay()), func(n night.Night) bool { return r.ledger.free(rm, n, owedGap) <= 0 })
	offered := filter(taken.Widen(r.gap, r.gap).Minus(taken).From(r.tonight()), func(n night.Night) bool {
		return available[n] > 0 || slices.ContainsFunc(r.listings, func(l *listing) bool { return l.room == rm && r.offers(l, night.Span(n, 1)) })
	})
	r.count(GapOnSale, offered.Len(), "%s, %s", rm.name, offered)
}
