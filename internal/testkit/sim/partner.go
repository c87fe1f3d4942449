package sim

import (
	"context"
	"fmt"
	"time"

	"nightbook/channels/partner"
	"nightbook/internal/account"
	"nightbook/internal/app"
	"nightbook/master"
	"nightbook/master/night"
)

const (
	partnerSalesPerRun = 4
	// secondThoughts is short enough for a change to overtake the sale itself.
	secondThoughts = 40 * time.Minute
	mostCopies     = 3
)

// PartnerFaults bounds how badly a push partner behaves.
type PartnerFaults struct {
	Outage time.Duration // A spell in which it fails our webhooks.
	Delay  time.Duration // How late each copy of its own messages may be.
}

// pushPartner sells the whole house through our own API.
type pushPartner struct {
	inbox

	connection master.ConnectionID
	token      account.Token
}

// partnerSale is how far nightbook is behind on one of the partner's bookings.
type partnerSale struct{ written, delivered int64 }

func (v *reservation) ref() string { return fmt.Sprint("P-", v.number) }

// connectPartner connects the scenario's partner, if it has one, and plans its business.
func (r *run) connectPartner(ctx context.Context) error {
	if r.Partner == (PartnerFaults{}) {
		return nil
	}
	c, err := r.daemon.ConnectPartner(ctx, account.Admin, r.daemon.property, "partner", app.ConnectionSettings{Callback: new(r.callbackURL())})
	if err != nil {
		return err
	}
	r.partner = &pushPartner{inbox: newInbox(c.Secret), connection: c.ID}
	r.planOutages()
	for range partnerSalesPerRun {
		r.after(r.upTo(tradeFor), offline(r.partnerSells))
	}
	r.partner.token, err = r.daemon.Authenticate(ctx, c.Token)
	return err
}

// partnerOffers reports whether the last push, and the partner's own guests, leave a bed on each night.
func (r *run) partnerOffers(rm *room, nights night.Set) bool {
	own := func(v *reservation, n night.Night) bool { return v.partner != nil && guests(v, n) }
	return filter(nights, func(n night.Night) bool { return r.partner.available(rm, n) <= 0 || r.ledger.free(rm, n, own) <= 0 }).Empty()
}

func (r *run) partnerSells() {
	rm := pick(r, r.rooms...)
	dates, ok := r.wish(r.today(), func(dates night.Range) bool { return r.partnerOffers(rm, night.SetOf(dates)) })
	if !ok {
		return
	}
	v := r.ledger.add(reservation{purpose: guest, room: rm, dates: dates, partner: &partnerSale{}})
	r.tally[PartnerSales]++
	r.sold(v)
	r.announce(v)
	for range r.rand.IntN(3) {
		r.after(r.upTo(secondThoughts), offline(func() { r.partnerAmends(v) }))
	}
}

// partnerAmends cancels or moves a guest who has yet to arrive.
func (r *run) partnerAmends(v *reservation) {
	if v.dates.From < r.today() {
		return
	}
	var to night.Range
	if !r.oneIn(3) {
		to = r.nearby(v.dates)
	}
	added := night.SetOf(to).Minus(night.SetOf(v.dates))
	if to == v.dates || !r.partnerOffers(v.room, added) {
		return
	}
	r.count(Changes, 1, "amended to %s: %s", night.SetOf(to), v)
	r.redate(v, to)
	r.noteDoubleSale(v, added)
	r.announce(v)
}

// announce sends the booking as it now stands, in copies that each take their own time.
func (r *run) announce(v *reservation) {
	v.partner.written++
	b := partner.Booking{Ref: v.ref(), Version: v.partner.written, Cancelled: v.dates.Empty()}
	if !b.Cancelled {
		b.Room, b.Dates, b.Units = v.room.id, v.dates, 1
	}
	for range 1 + r.rand.IntN(mostCopies) {
		r.after(r.upTo(r.Partner.Delay), func(ctx context.Context) error { return r.deliver(ctx, v, b) })
	}
}

func (r *run) deliver(ctx context.Context, v *reservation, b partner.Booking) error {
	if err := r.wake(ctx); err != nil {
		return err
	}
	r.count(PartnerMessages, 1, "%s, version %d", b.Ref, b.Version)
	switch {
	case b.Version == v.partner.delivered:
		r.tally[Repeated]++
	case b.Version < v.partner.delivered:
		r.tally[Overtaken]++
	default:
		v.partner.delivered, v.told = b.Version, night.SetOf(b.Dates).Within(v.dates)
		v.honoured = v.honoured.Intersect(v.told)
	}
	_, err := r.daemon.PutPartnerBooking(ctx, r.partner.token, r.partner.connection, b)
	return err
}
