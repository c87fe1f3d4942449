package channels_test

import (
	"nightbook/internal/testkit/apitest"
	"nightbook/internal/testkit/channextest"
)

type partnerPeer struct {
	r *rig
	*apitest.Partner
}

func (p *partnerPeer) path() string               { return p.Path }
func (p *partnerPeer) corrupt(day, available int) { p.Corrupt(p.r.room, day, available) }
func (p *partnerPeer) fail(faults ...int)         { p.Fail(faults...) }
func (p *partnerPeer) pushes() int                { return len(p.Take()) }
func (p *partnerPeer) rejectKey()                 { p.Trust("whsec_AAAA") }

func (p *partnerPeer) holds(day int) (available, price int) {
	o := p.Holds(p.r.room, day)
	return o.Available, o.Price
}

func (p *partnerPeer) sell(ref string, from, to int) {
	p.Put(ref, 1, "confirmed", p.r.room, from, to).Want(200)
}

func (p *partnerPeer) cancel(ref string) {
	p.OK("PUT "+p.Path+"/bookings/"+ref, body{"version": 2, "status": "cancelled"})
}

func (p *partnerPeer) mendKey() {
	p.Trust(p.r.OK("POST "+p.Path+"/rotate", nil).Str("secret"))
	p.r.OK("POST "+p.Path+"/resend", nil)
}

type channexPeer struct {
	r *rig
	*apitest.Hub
	ids           map[string]string
	counts, rates int
}

func (p *channexPeer) path() string { return p.Path }
func (p *channexPeer) rejectKey()   { p.SetKey("another") }
func (p *channexPeer) mendKey()     { p.r.OK("PATCH "+p.Path, body{"api_key": "another"}) }

func (p *channexPeer) holds(day int) (available, price int) {
	n := apitest.Today.Add(day)
	return p.Availability(p.RoomType, n), int(p.Restrictions(p.Plan, n).Rate)
}

func (p *channexPeer) corrupt(day, available int) {
	p.SetAvailability(p.RoomType, apitest.Today.Add(day), available)
}

func (p *channexPeer) sell(ref string, from, to int) { p.ids[ref] = p.Revise(p.Booking(ref, from, to)) }

func (p *channexPeer) cancel(ref string) {
	p.Revise(channextest.Booking{ID: p.ids[ref], Status: "cancelled"})
}

// fail aims successive faults at each route in turn, unless there is an outage of many.
func (p *channexPeer) fail(faults ...int) {
	p.ClearFaults()
	route := ""
	if len(faults) == 1 {
		route = []string{"POST /availability", "POST /booking_revisions/{id}/ack", "POST /restrictions", "GET /booking_revisions/feed"}[len(p.ids)%4]
	}
	for _, fault := range faults {
		p.Fail(channextest.Fault{Route: route, Status: max(0, fault), LoseReply: fault == apitest.LoseReply})
	}
}

func (p *channexPeer) pushes() int {
	counts, rates := p.counts, p.rates
	p.counts, p.rates = p.Count("POST /availability"), p.Count("POST /restrictions")
	return max(p.counts-counts, p.rates-rates)
}
