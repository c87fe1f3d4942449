package master_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"nightbook/master"
	"nightbook/master/ground"
	"nightbook/master/refusal"
	"nightbook/master/terms"
)

func (h *house) tryPay(id master.StayID, amount terms.Money, method master.PaymentMethod) error {
	return h.do(func(e *master.Editor) error {
		_, err := e.RecordPayment(h.t.Context(), id, master.NewPayment{Amount: amount, Method: method, Reference: "asha@upi"})
		return err
	})
}

func (h *house) pay(id master.StayID, amount terms.Money) {
	h.t.Helper()
	h.ok(h.tryPay(id, amount, "cash"))
}

func (h *house) setAmounts(id master.StayID, a master.Amounts) {
	h.t.Helper()
	h.ok(h.do(func(e *master.Editor) error { return e.SetAmounts(h.t.Context(), id, a) }))
}

// wantBalance checks what is paid and owed on stays that share a balance, and that a refund is listed if and only if one is owed.
func (h *house) wantBalance(want string, stays ...master.Stay) {
	h.t.Helper()
	refunds, err := master.RefundsOwed(h.t.Context(), h.Pool, master.Scope{Property: h.id})
	h.ok(err)
	for _, stay := range stays {
		balances, err := master.Balances(h.t.Context(), h.Pool, []master.Stay{h.stay(stay.ID)})
		h.ok(err)
		b := balances[stay.ID]
		got := fmt.Sprint("paid ", b.Paid(), ", owes ?")
		if b.Owed() != nil {
			got = fmt.Sprint("paid ", b.Paid(), ", owes ", *b.Owed())
		}
		if got != want {
			h.t.Errorf("%s, want %s", got, want)
		}
		if listed := slices.ContainsFunc(refunds, func(r master.Balance) bool { return r.Lead == b.Lead }); listed != (b.ToRefund() > 0) {
			h.t.Errorf("%s, and listed as a refund: %t", got, listed)
		}
	}
}

func (h *house) unmerge(id master.StayID) {
	h.t.Helper()
	_, err := edit(h, func(e *master.Editor) (master.Stay, error) { return e.Unmerge(h.t.Context(), id) })
	h.ok(err)
}

func (h *house) pruneStays() {
	h.t.Helper()
	_, err := h.Pool.Exec(h.t.Context(), `DELETE FROM history`)
	h.ok(err)
	for _, rule := range master.PruneRules(master.InUse{Stay: "false"}) {
		if rule.Table == "stays" {
			_, err = h.Pool.Exec(h.t.Context(), `DELETE FROM stays t USING (SELECT date '2030-01-01' AS cutoff) c WHERE `+rule.Where)
			h.ok(err)
		}
	}
}

func TestAnAdvanceOnAHoldThatLapsesIsOwedBackUntilItIsReturnedOrKept(t *testing.T) {
	h := newHouse(t)
	hold := h.hold(h.room(1), 1, 3)
	h.pay(hold.ID, 500)
	h.wantBalance("paid 500, owes 1500", hold)
	h.Advance(t, time.Hour)
	h.wantBalance("paid 500, owes -500", hold)
	h.refused(h.tryPay(hold.ID, -501, "cash"), refusal.Invalid)
	h.pay(hold.ID, -300)
	h.setAmounts(hold.ID, master.Amounts{Fee: new(terms.Money(200))})
	h.wantBalance("paid 200, owes 0", hold)
	_, err := h.confirm(hold.ID)
	h.ok(err)
	h.wantBalance("paid 200, owes 1800", hold)
}

func TestAHoldWithPaymentsIsNeverPrunedButLosesTheirReferences(t *testing.T) {
	h := newHouse(t)
	room := h.room(2)
	paid, unpaid := h.hold(room, 1, 3), h.hold(room, 1, 3)
	h.pay(paid.ID, 500)
	h.Advance(t, time.Hour)
	h.room(1) // Any writer ends them.
	h.pruneStays()
	_, err := master.GetStay(t.Context(), h.Pool, unpaid.ID)
	h.refused(err, refusal.NotFound)
	for before, want := range []string{"asha@upi", ""} {
		h.eraseGuests(3 + before)
		balances, err := master.Balances(t.Context(), h.Pool, []master.Stay{paid})
		if payments := balances[paid.ID].Payments; err != nil || len(payments) != 1 || payments[0].Reference != want {
			t.Errorf("the payments are %+v (%v), want one with the reference %q", payments, err, want)
		}
	}
}

func TestAnAdvanceFollowsTheGuestToTheSitesEntryAndBack(t *testing.T) {
	joins := map[string]func(e *master.Editor, t *testing.T, ours, theirs master.StayID) error{
		"merged": func(e *master.Editor, t *testing.T, ours, theirs master.StayID) error {
			_, err := e.Merge(t.Context(), []master.StayID{ours, theirs})
			return err
		},
		"superseded": func(e *master.Editor, t *testing.T, ours, theirs master.StayID) error {
			return e.Supersede(t.Context(), ours, theirs, ground.SaidSameGuest)
		},
	}
	for name, join := range joins {
		t.Run(name, func(t *testing.T) {
			h := newHouse(t)
			room := h.room(1)
			ours := h.book(room, 1, 3)
			h.pay(ours.ID, 500)
			theirs := h.sell(newSeller("booking"), sale("a", room, master.Unknown, 1, 3))
			h.ok(h.do(func(e *master.Editor) error { return join(e, t, ours.ID, theirs.ID) }))
			h.wantBalance("paid 500, owes 1500", ours, theirs)
			h.pay(theirs.ID, -100)
			h.unmerge(theirs.ID)
			h.wantBalance("paid 400, owes 1600", ours)
			h.wantBalance("paid 0, owes ?", theirs)
		})
	}
}

func TestAnUnlabelledCopyDoesNotKeepACancelledGuestsAdvance(t *testing.T) {
	h := newHouse(t)
	room := h.room(1)
	ours := h.book(room, 1, 3)
	h.pay(ours.ID, 500)
	theirs := h.sell(newSeller("booking"), sale("a", room, master.Unknown, 1, 3))
	_, err := edit(h, func(e *master.Editor) (master.Stay, error) {
		return e.Merge(t.Context(), []master.StayID{ours.ID, theirs.ID})
	})
	h.ok(err)
	h.ok(h.cancel(ours.ID))
	h.wantBalance("paid 500, owes -500", ours, theirs)
}

func TestAGuestWhoHasPaidTheSiteOwesNothingWhateverItsPollsDo(t *testing.T) {
	h := newHouse(t)
	room, airbnb := h.room(1), newSeller("airbnb")
	stay := h.sell(airbnb, sale("a", room, master.Booking, 1, 5))
	h.setAmounts(stay.ID, master.Amounts{Commission: new(terms.Money(600))})
	h.wantBalance("paid 0, owes ?", stay)
	h.setAmounts(stay.ID, master.Amounts{Payout: new(terms.Money(3400)), Commission: new(terms.Money(600))})
	h.wantBalance("paid 4000, owes 0", stay)
	h.ok(h.tryPay(stay.ID, 3400, master.ThroughSite))
	h.wantBalance("paid 4000, owes 0", stay)

	h.sell(airbnb, sale("a", room, master.Booking, 1, 3))
	rest := sale("b", room, master.Booking, 3, 5)
	rest.SplitFrom = "a"
	h.wantBalance("paid 0, owes ?", h.sell(airbnb, rest))
	h.wantBalance("paid 4000, owes 0", stay)

	h.pay(stay.ID, 100)
	h.withdraw(airbnb, "a")
	h.wantBalance("paid 3500, owes -100", stay) // The site refunds what it took.
}

func TestAGroupHasOneBalanceWhichACancelledRoomsRefundAllowsFor(t *testing.T) {
	h := newHouse(t)
	g := master.GroupClaim{Claim: master.Claim{Dates: days(1, 3)}, Rooms: []master.GroupRoom{{Room: h.room(1), Units: 1}, {Room: h.room(1), Units: 1}}}
	stays, err := edit(h, func(e *master.Editor) ([]master.Stay, error) {
		d := e.Property().PropertyDetails
		d.Cancellation = terms.Cancellation{{WithinDays: 7, FeePercent: 25}}
		if _, err := e.UpdateProperty(t.Context(), d); err != nil {
			return nil, err
		}
		return e.BookGroup(t.Context(), g)
	})
	h.ok(err)
	h.pay(stays[0].ID, 3000)
	h.wantBalance("paid 3000, owes 1000", stays...)

	h.ok(h.cancel(stays[0].ID))
	cancelled, err := edit(h, func(e *master.Editor) (master.Stay, error) {
		return e.RecordCancellation(t.Context(), stays[0].ID, master.Cancellation{By: master.ByGuest})
	})
	h.ok(err)
	if *cancelled.CancellationFee != 500 || *cancelled.CancellationRefund != 500 {
		t.Errorf("the fee is %d and the refund %d, want 500 each", *cancelled.CancellationFee, *cancelled.CancellationRefund)
	}
	h.wantBalance("paid 3000, owes -500", stays...)
}

func TestASecondCopyLeavesItsMoneyWithTheStayThatTheSellerHas(t *testing.T) {
	h := newHouse(t)
	room, feed, hub := h.room(1), newSeller("booking"), newSeller("booking")
	booking := sale("a", room, master.Booking, 1, 3)
	booking.Code = "4711"
	kept, own := h.sell(feed, booking), h.sell(hub, booking)
	h.pay(kept.ID, 500)
	h.ok(h.do(func(e *master.Editor) error {
		kept, err := e.Reprice(t.Context(), kept, master.Repricing{Pricing: master.Pricing{AgreedTotal: new(terms.Money(3000))}})
		if err != nil {
			return err
		}
		return e.DetachStays(t.Context(), []master.Stay{kept}, refusal.Message{})
	}))
	h.ok(h.do(func(e *master.Editor) error {
		_, err := e.Adopt(t.Context(), hub, []master.Sale{booking}, ground.HubCarries)
		return err
	}))
	h.wantBalance("paid 500, owes 2500", h.stay(kept.ID), h.stay(own.ID))
	h.withdraw(hub, "a")
	h.wantBalance("paid 500, owes -500", h.stay(kept.ID), h.stay(own.ID))
}

func TestAHoldThatABookedGroupGaveUpIsNeverPruned(t *testing.T) {
	h := newHouse(t)
	g := master.GroupClaim{Claim: master.Claim{Dates: days(1, 3)}, Rooms: []master.GroupRoom{{Room: h.room(1), Units: 1}, {Room: h.room(1), Units: 1}}}
	holds, err := edit(h, func(e *master.Editor) ([]master.Stay, error) {
		return e.HoldGroup(t.Context(), g, master.HoldTerms{For: time.Hour})
	})
	h.ok(err)
	_, err = edit(h, func(e *master.Editor) (master.Stay, error) { return e.DropHold(t.Context(), holds[0].ID) })
	h.ok(err)
	_, err = h.confirm(holds[1].ID)
	h.ok(err)
	h.pruneStays()
	h.stay(holds[0].ID) // The group's bill is filed under it.
}
