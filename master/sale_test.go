package master_test

import (
	"slices"
	"strconv"
	"testing"
	"time"

	"nightbook/internal/testkit/pgtest"
	"nightbook/master"
	"nightbook/master/ground"
	"nightbook/master/night"
	"nightbook/master/refusal"
)

func TestASoldStayOverflowsAndTakesTheBedWhenItIsFreed(t *testing.T) {
	h := newHouse(t)
	room := h.room(1)
	first := h.book(room, 2, 5)
	second := h.sell(newSeller("airbnb"), sale("1", room, master.Booking, 4, 7))
	c := h.wantCases(1)[0]
	if !c.Nights.Equal(set(4, 5)) || c.Certainty != master.Certain || !slices.Equal(c.Stays, []master.StayID{first.ID, second.ID}) {
		t.Errorf("case: %+v", c)
	}
	h.ok(h.cancel(first.ID))
	h.wantFree(room, 2, 1, 1, 0, 0, 0, 1)
	h.wantCases(0)
	h.refused(h.cancel(second.ID), refusal.Conflict)
}

func TestOneCasePerClash(t *testing.T) {
	h := newHouse(t)
	room := h.room(1)
	booking, agoda := newSeller("booking"), newSeller("agoda")
	early := h.book(room, 2, 4)
	h.book(room, 7, 9)
	h.sell(booking, sale("long", room, master.Unknown, 1, 10))
	cases := h.wantCases(2)
	if cases[0].Certainty != master.Suspected || !cases[0].Nights.Equal(set(2, 4)) {
		t.Fatalf("first case: %+v", cases[0])
	}

	h.sell(agoda, sale("third", room, master.Booking, 3, 4))
	_, err := h.move(early.ID, room, 3, 4)
	h.ok(err)
	grown := h.wantCases(2)[0]
	if grown.ID != cases[0].ID || len(grown.Stays) != 3 || grown.Certainty != master.Certain || !grown.Nights.Equal(set(3, 4)) {
		t.Errorf("with a third stay: %+v", grown)
	}
	h.withdraw(booking, "long")
	if left := h.wantCases(1)[0]; left.ID != grown.ID || len(left.Stays) != 2 {
		t.Errorf("after one left: %+v", left)
	}
}

func TestTheCottageClashesWithOneOfItsRooms(t *testing.T) {
	h := newHouse(t)
	a, b := h.room(1), h.room(1)
	cottage := h.room(1, a, b)
	h.book(a, 2, 4)
	h.sell(newSeller("airbnb"), sale("1", cottage, master.Booking, 3, 5))
	h.wantCases(1)
	h.wantFree(b, 2, 1, 0, 0)
	h.sell(newSeller("vrbo"), sale("1", cottage, master.Booking, 4, 5))
	h.wantCases(2) // Not one for each of its rooms.
}

func TestASaleDisplacesTheNewestHoldWholly(t *testing.T) {
	h := newHouse(t)
	room := h.room(2)
	older, newer := h.hold(room, 2, 4), h.hold(room, 2, 6)
	h.sell(newSeller("airbnb"), sale("1", room, master.Booking, 3, 4))
	if a, b := h.stay(older.ID).State, h.stay(newer.ID).State; a != master.Held || b != master.Displaced {
		t.Errorf("the holds are %s and %s", a, b)
	}
	h.wantFree(room, 2, 1, 0, 2, 2)
	h.wantCases(0)
	_, err := h.confirm(newer.ID)
	h.refused(err, refusal.HoldLost)
}

func TestAStayOnABlockAlertsTheHostAndOpensNoCase(t *testing.T) {
	h := newHouse(t)
	room := h.room(1)
	block, err := edit(h, func(e *master.Editor) (master.Stay, error) { return e.Block(t.Context(), claim(room, 2, 4)) })
	h.ok(err)
	h.sell(newSeller("airbnb"), sale("1", room, master.Booking, 3, 5))
	h.wantCases(0)
	alerts, err := master.Alerts(t.Context(), h.Pool, master.Scope{}, false, master.Page[master.Alert]{})
	h.ok(err)
	if len(alerts) != 1 || alerts[0].Kind != master.StayOnBlock || !alerts[0].Nights.Equal(set(3, 4)) {
		t.Fatalf("alerts: %+v", alerts)
	}
	h.ok(h.cancel(block.ID))
	if alerts, _ = master.Alerts(t.Context(), h.Pool, master.Scope{}, false, master.Page[master.Alert]{}); len(alerts) != 0 {
		t.Errorf("the alert outlived the block: %+v", alerts)
	}
}

func TestCasesCloseByThemselvesOnlyWhileUntouched(t *testing.T) {
	h := newHouse(t)
	room, airbnb := h.room(1), newSeller("airbnb")
	h.book(room, 0, 1)
	h.book(room, 20, 21)
	h.sell(airbnb, sale("far", room, master.Booking, 20, 21))
	h.sell(airbnb, sale("tonight", room, master.Booking, 0, 1))
	cases := h.wantCases(2)
	if a, b := cases[0].Due.Sub(h.Now()), cases[1].Due.Sub(h.Now()); a != 30*time.Minute || b != 24*time.Hour {
		t.Errorf("due in %s and %s", a, b)
	}
	cases[1].Touched = new(h.Now())
	_, err := edit(h, func(e *master.Editor) (master.Case, error) {
		return e.SaveCase(t.Context(), cases[1].ID, cases[1].CaseHandling)
	})
	h.ok(err)
	h.withdraw(airbnb, "far")
	h.wantCases(2)

	rollForward := func(e *master.Editor) error { return e.RollForward(t.Context()) }
	h.Advance(t, 12*time.Hour) // One in the morning: the family may be at the door.
	h.ok(h.do(rollForward))
	h.wantCases(2)
	h.Advance(t, 12*time.Hour)
	h.ok(h.do(rollForward))
	h.wantCases(1)
}

func TestAMoveSurvivesTheSellersUpdates(t *testing.T) {
	h := newHouse(t)
	a, b, airbnb := h.room(1), h.room(1), newSeller("airbnb")
	stay := h.sell(airbnb, sale("1", a, master.Booking, 2, 5))
	_, err := h.move(stay.ID, a, 2, 6)
	h.refused(err, refusal.Conflict)
	_, err = h.move(stay.ID, b, 2, 5)
	h.ok(err)
	h.sell(airbnb, sale("1", a, master.Booking, 2, 4))
	h.wantFree(a, 2, 1, 1, 1)
	h.wantFree(b, 2, 0, 0, 1)
}

func TestTheSameGuestTakesOneBed(t *testing.T) {
	h := newHouse(t)
	room := h.room(1)
	airbnb, booking, agoda := newSeller("airbnb"), newSeller("booking"), newSeller("agoda")
	h.sell(airbnb, sale("1", room, master.Block, 2, 5))
	h.sell(booking, sale("1", room, master.Unknown, 2, 5))
	h.sell(agoda, sale("1", room, master.Unknown, 3, 5))
	h.wantCases(1)

	_, err := h.tryBook(claim(room, 2, 6))
	var entries []master.StayID
	for _, id := range h.refused(err, refusal.NightsTaken).Stays {
		entries = append(entries, master.StayID(id))
	}
	same := func(ids ...master.StayID) (master.Stay, error) {
		return edit(h, func(e *master.Editor) (master.Stay, error) {
			return e.BookSameGuest(t.Context(), claim(room, 2, 6), ids)
		})
	}
	_, err = same(entries[:2]...)
	h.refused(err, refusal.NightsTaken)
	direct, err := same(entries...)
	h.ok(err)
	h.wantCases(0)
	if direct.Total() != 4000 {
		t.Errorf("the total is %d", direct.Total())
	}
	listed, err := master.Stays(t.Context(), h.Pool, master.StayFilter{}, master.Page[master.Stay]{})
	h.ok(err)
	if len(listed) != 1 || listed[0].ID != direct.ID {
		t.Errorf("%d stays are listed, want the booking alone", len(listed))
	}
	for _, seller := range []master.Seller{airbnb, booking, agoda} {
		h.withdraw(seller, "1")
	}
	h.wantFree(room, 2, 0, 0, 0, 0, 1)
}

func TestOnlyOverlappingStaysMergeAndAMergerCanBeUndone(t *testing.T) {
	h := newHouse(t)
	room := h.room(1)
	a := h.sell(newSeller("booking"), sale("1", room, master.Unknown, 2, 5))
	b := h.sell(newSeller("airbnb"), sale("1", room, master.Booking, 2, 5))
	merge := func(ids ...master.StayID) (master.Stay, error) {
		return edit(h, func(e *master.Editor) (master.Stay, error) { return e.Merge(t.Context(), ids) })
	}
	_, err := merge(a.ID, h.book(room, 5, 6).ID)
	h.refused(err, refusal.Invalid)
	lead, err := merge(a.ID, b.ID)
	h.ok(err)
	if lead.ID != b.ID {
		t.Error("the labelled booking should stand for both")
	}
	h.wantCases(0)
	_, err = edit(h, func(e *master.Editor) (master.Stay, error) { return e.Unmerge(t.Context(), b.ID) })
	h.ok(err)
	h.wantCases(1)
}

func TestAGuardBitesOnlyOnceItsCauseHasGone(t *testing.T) {
	h := newHouse(t)
	a, b, agoda := h.room(1), h.room(1), newSeller("agoda")
	cottage := h.room(1, a, b)
	cause := h.book(a, 2, 3)
	guard := func(nights night.Set) {
		h.ok(h.do(func(e *master.Editor) error { return e.SetEchoGuard(t.Context(), agoda, cottage, nights) }))
	}
	guard(set(2, 3))
	h.ok(h.cancel(h.book(b, 2, 3).ID))
	h.ok(h.cancel(cause.ID))
	_, err := h.tryBook(claim(b, 2, 3))
	h.refused(err, refusal.NightsTaken)
	if closed := h.view(b, 0, 9).ClosedFor(newSeller("airbnb").ID, nil); !closed.Empty() {
		t.Errorf("the guard was published: %v", closed)
	}
	guard(night.Set{})
	h.book(b, 2, 3)
}

func TestAFeedLeavesOutItsOwnEntries(t *testing.T) {
	h := newHouse(t)
	single, pair := h.room(1), h.room(2)
	airbnb, booking := newSeller("airbnb"), newSeller("booking")
	h.sell(airbnb, sale("1", single, master.Booking, 1, 2))
	h.sell(booking, sale("1", single, master.Unknown, 2, 3))
	h.hold(single, 3, 4)
	h.editNights(single, master.NightsEdit{Dates: days(4, 5), NightValues: master.NightValues{Closed: new(true)}})
	v := h.view(single, 0, 9)
	if got := v.ClosedFor(airbnb.ID, nil); !got.Equal(set(2, 5)) {
		t.Errorf("Airbnb gets %v", got)
	}
	if got := v.ClosedFor(airbnb.ID, map[master.ConnectionID]night.Set{booking.ID: set(0, 9)}); !got.Equal(set(3, 5)) {
		t.Errorf("with Booking.com's closure omitted it gets %v", got)
	}
	if got := v.StableUntil().Sub(h.Now()); got != holdTerms.For {
		t.Errorf("stable for %s", got)
	}

	h.sell(airbnb, sale("2", pair, master.Booking, 1, 3))
	h.book(pair, 2, 4)
	if got := h.view(pair, 0, 9).ClosedFor(airbnb.ID, nil); !got.Equal(set(2, 3)) {
		t.Errorf("with two units it gets %v, want the night on which both are gone", got)
	}
}

// BenchmarkImportAtTheLimit imports 5,000 stays into a room of 60 units that
// another seller's 20,000 have nearly filled.
func BenchmarkImportAtTheLimit(b *testing.B) {
	db := pgtest.New(b)
	db.SetNow(b, today.Start(time.UTC))
	must := func(err error) {
		if err != nil {
			b.Fatal(err)
		}
	}
	ctx := b.Context()
	tx, err := db.Pool.Begin(ctx)
	must(err)
	defer tx.Rollback(ctx)
	account, err := master.DefaultAccount(ctx, tx)
	must(err)
	p, err := master.CreateProperty(ctx, tx, account.ID, master.PropertyDetails{Name: "Hostel", Timezone: "UTC", Currency: "INR"})
	must(err)
	e, err := master.Lock(ctx, tx, p.ID, "benchmark")
	must(err)
	room, err := e.AddRoom(ctx, details(60))
	must(err)
	sell := func(e *master.Editor, count int) {
		sales := make([]master.Sale, count)
		for i := range sales {
			sales[i] = sale(strconv.Itoa(i), room.ID, master.Booking, i%700, i%700+2)
		}
		must(e.RecordSales(ctx, newSeller("airbnb"), sales, nil))
	}
	sell(e, 20_000)
	for b.Loop() {
		trial, err := tx.Begin(ctx)
		must(err)
		e, err := master.Lock(ctx, trial, p.ID, "benchmark")
		must(err)
		sell(e, 5_000)
		must(trial.Rollback(ctx))
	}
}

func TestAGuestWhoseDatesHaveLeftAnEarlierCopyCanBeMergedWithAnother(t *testing.T) {
	h := newHouse(t)
	room, booking := h.room(1), newSeller("booking")
	guest := h.book(room, 2, 4)
	merge := func(ids ...master.StayID) error {
		_, err := edit(h, func(e *master.Editor) (master.Stay, error) { return e.Merge(t.Context(), ids) })
		return err
	}
	h.ok(merge(guest.ID, h.sell(booking, sale("1", room, master.Unknown, 2, 4)).ID))
	h.sell(booking, sale("1", room, master.Unknown, 6, 8))
	second := h.sell(newSeller("agoda"), sale("1", room, master.Unknown, 2, 4))
	h.ok(merge(guest.ID, second.ID))
	h.wantCases(0)
}

func TestUndoingAMergerGivesEachStayItsOwnGuest(t *testing.T) {
	h := newHouse(t)
	room := h.room(1)
	var ids []master.StayID
	for _, site := range []string{"airbnb", "booking", "agoda", "vrbo"} {
		ids = append(ids, h.sell(newSeller(site), sale("1", room, master.Unknown, 2, 5)).ID)
	}
	want := func(e *master.Editor, names ...string) {
		for i, id := range ids {
			if s, err := e.Stay(t.Context(), id); err != nil || s.Guest.Name != names[i] {
				t.Errorf("stay %d is %q's, want %q's (%v)", i, s.Guest.Name, names[i], err)
			}
		}
	}
	h.ok(h.do(func(e *master.Editor) error {
		name := func(i int, name string) {
			_, err := e.SetDetails(t.Context(), ids[i], master.StayDetails{Guest: master.Guest{Name: name}})
			h.ok(err)
		}
		name(1, "Meera")
		name(2, "Ravi")
		_, err := e.Merge(t.Context(), ids)
		h.ok(err)
		want(e, "Meera", "Meera", "Ravi", "Meera")
		name(3, "Tara")
		_, err = e.Unmerge(t.Context(), ids[1])
		want(e, "", "Meera", "Ravi", "Tara")
		return err
	}))
}

func TestASaleOpensNoNightWithoutAGround(t *testing.T) {
	h := newHouse(t)
	room, airbnb := h.room(1), newSeller("airbnb")
	h.sell(airbnb, sale("1", room, master.Booking, 2, 6))
	shorter := sale("1", room, master.Booking, 2, 3)
	shorter.Opens = ground.Findings{"a_hunch": set(3, 4), ground.Absent: set(5, 6)}
	h.sell(airbnb, shorter)
	h.wantFree(room, 2, 0, 0, 0, 1)
	if h.do(func(e *master.Editor) error {
		return e.RecordSales(t.Context(), airbnb, nil, []master.Withdrawal{{Ref: "1"}})
	}) == nil {
		t.Error("a stay was withdrawn on no ground")
	}
}
