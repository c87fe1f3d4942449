package sim

import (
	"context"
	"slices"
	"time"

	"nightbook/internal/account"
	"nightbook/master"
	"nightbook/master/night"
	"nightbook/master/terms"
)

const (
	// tellsSiteWithin is the longest that a host takes to mark a no-show on its site too.
	tellsSiteWithin = 3 * time.Hour
	// actsWithin is how soon the freed nights find a direct guest, or the missing guest turns up.
	actsWithin = time.Hour
)

// freedOn returns the nights that a listing still shows for guests who are not staying.
func (r *run) freedOn(l *listing) (freed night.Set) {
	for _, v := range r.ledger {
		if v.listing == l {
			freed = freed.Union(night.SetOf(v.dates.Intersect(v.freed)))
		}
	}
	return freed
}

// dueGuest returns a guest who should be in the house, and the stay that is theirs alone. The guest is nil if there is none.
func (r *run) dueGuest(ctx context.Context) (*reservation, master.Stay, error) {
	stays, err := r.stays(ctx)
	for _, i := range r.rand.Perm(len(r.ledger)) {
		v := r.ledger[i]
		left := night.SetOf(v.dates).From(r.today())
		if v.purpose != guest || !v.freed.Empty() || !v.dates.Contains(r.today()) || !left.Minus(v.told).Empty() {
			continue
		}
		j := slices.IndexFunc(stays, func(s master.Stay) bool {
			return (s.ID == v.stay || v.listing != nil && s.Connection == v.listing.connection) && s.Room == v.room.id && s.Kind != master.Block &&
				s.Dates.From >= v.dates.From && s.Nights.From(r.today()).Equal(left) && !s.EndedEarly()
		})
		if j >= 0 {
			return v, stays[j], err
		}
	}
	return nil, master.Stay{}, err
}

// endEarly has the host mark a guest as a no-show, or as leaving tomorrow, and plans what follows.
func (r *run) endEarly(ctx context.Context) error {
	v, stay, err := r.dueGuest(ctx)
	if v == nil || err != nil {
		return err
	}
	if err := r.wake(ctx); err != nil {
		return err
	}
	if tomorrow := r.today().Add(1); v.dates.Contains(tomorrow) && r.oneIn(3) {
		v.freed = night.Range{From: tomorrow, To: v.dates.To}
		_, err = r.daemon.DepartEarly(ctx, account.Admin, stay.ID, tomorrow)
	} else {
		v.freed = v.dates
		_, err = r.daemon.MarkNoShow(ctx, account.Admin, stay.ID)
	}
	r.count(EarlyEnds, 1, "%s is freed by %s", v.freed, v)
	if r.oneIn(6) {
		r.after(r.upTo(actsWithin), func(ctx context.Context) error { return r.reinstate(ctx, v, stay.ID) })
	} else if r.oneIn(2) {
		r.after(r.upTo(actsWithin), func(ctx context.Context) error { return r.bookFreed(ctx, v) })
	}
	if v.listing != nil {
		r.after(r.upTo(tellsSiteWithin), offline(func() { r.tellSite(v) }))
	}
	return err
}

// freedFrom returns a guest's freed nights from one on.
func (v *reservation) freedFrom(first night.Night) night.Range {
	return night.SetOf(v.freed).From(first).Bounds()
}

// reinstate has the guest stay after all, if their site has not been told otherwise.
func (r *run) reinstate(ctx context.Context, v *reservation, stay master.StayID) error {
	if v.dates.To != v.freed.To {
		return nil
	}
	if err := r.lookAtSites(ctx, v.room); err != nil {
		return err
	}
	if _, err := r.daemon.Reinstate(ctx, account.Admin, stay, false); err != nil {
		return unlessTaken(err)
	}
	back := night.SetOf(v.freed)
	v.freed = night.Range{}
	r.count(Reinstated, 1, "%s", v)
	r.noteDoubleSale(v, back)
	return nil
}

func (r *run) bookFreed(ctx context.Context, v *reservation) error {
	dates := v.freedFrom(r.today())
	if dates.Empty() {
		return nil
	}
	if err := r.lookAtSites(ctx, v.room); err != nil {
		return err
	}
	claim := claimOf(v.room, dates)
	claim.Waive = terms.WaiveAll // An early departure's first night is its gap.
	booked, err := r.daemon.Book(ctx, account.Admin, claim, nil)
	return r.soldDirect(v.room, booked.Stay, err)
}

// tellSite has the site drop the freed nights, and soon sell them again. With no code to
// tell the two guests apart, that waits until a poll has had the chance to show the first gone.
func (r *run) tellSite(v *reservation) {
	if v.freed.Empty() {
		return
	}
	l := v.listing
	r.logf("%s is told that %s is free", l, v.freed)
	r.redate(v, night.SetOf(v.dates).Before(v.freed.From).Bounds())
	wait := r.upTo(2 * defaults().ReleaseAfter)
	if !l.codes {
		wait += defaults().PollEvery + time.Second
	}
	if !r.offers(l, v.freedFrom(r.firstNight(l.site))) {
		return
	}
	r.after(wait, offline(func() {
		if dates := v.freedFrom(r.firstNight(l.site)); !dates.Empty() && r.sellOn(l, dates) {
			r.tally[SoldAfterEarlyEnd]++
		}
	}))
}
