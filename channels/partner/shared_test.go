package partner_test

import (
	"testing"

	"nightbook/internal/testkit/apitest"
)

// trust has the clash's partner told of guests from now on.
func (c clash) trust() {
	c.OK("PATCH "+c.partner.Path, body{"rules": body{"share_guests": true}})
	c.PushDue()
	c.partner.Take()
}

func TestATrustedPartnerHearsWhenWhatIsPrepaidChanges(t *testing.T) {
	c := newClash(t)
	stay := "/v1/stays/" + c.app.Book(c.room, 10, 12)
	c.trust()
	c.hears.Take()
	want := func(prepaid, paidToApp any) {
		t.Helper()
		heard(t, c.Daemon, c.partner.Receiver, "booking.changed")[0].
			Is("data.prepaid", prepaid).Is("data.paid_to_app", paidToApp).Is("data.check_in", day(10))
	}
	c.app.OK("PATCH "+stay, body{"paid_to_app": 0})
	want("", "")
	c.app.OK("PATCH "+stay, body{"paid_to_app": 2000})
	want(true, "")
	c.app.Create(stay+"/payments", body{"amount": 500, "method": "card"})
	want("", 500)
	c.app.Create(stay+"/payments", body{"amount": 1500, "method": "card"})
	want(true, "")
	c.Create(stay+"/payments", body{"amount": 100, "method": "cash"})
	heard(t, c.Daemon, c.partner.Receiver, "")
	heard(t, c.Daemon, c.hears, "")
}

func TestATrustedPartnerHearsOfEachRoomOfAGroupThatIsNoLongerPrepaid(t *testing.T) {
	c := newClash(t)
	first := c.app.Book(c.room, 10, 12)
	second := c.app.Create("/v1/bookings/"+first+"/rooms", body{"room": c.Room(c.property)}).ID()
	c.trust()
	c.app.Create("/v1/stays/"+first+"/payments", body{"amount": 2000, "method": "card"})
	heard(t, c.Daemon, c.partner.Receiver, "booking.changed booking.changed")
	c.app.Cancel(second)
	heard(t, c.Daemon, c.partner.Receiver, "booking.cancelled booking.changed")[1].Is("data.id", first).Is("data.prepaid", true)
}

func TestAPartnerCollectsOnceFromAGuestWhoIsMovedWithinTheHouse(t *testing.T) {
	c := newClash(t)
	c.trust()
	_, bed := c.rehouse(c.path, c.booking, "Loft")
	heard(t, c.Daemon, c.partner.Receiver, "booking.created booking.walked")[0].
		Is("data.rescued", true).Is("data.replaces", c.booking).Is("data.app", "hillstays").Is("data.prepaid", true)
	c.app.OK("PATCH /v1/stays/"+c.booking, body{"paid_to_app": 0})
	heard(t, c.Daemon, c.partner.Receiver, "booking.changed")[0].Is("data.id", bed).Is("data.rescued", true).Is("data.prepaid", "")
}

func TestAPartnerCollectsNothingFromAGuestWhomAnotherHouseSent(t *testing.T) {
	c := newClash(t)
	c.app.OK("PATCH /v1/stays/"+c.booking, body{"paid_to_app": 0})
	other := c.Host().Create("/v1/properties", body{"name": "Oak View", "timezone": "Asia/Kolkata", "currency": "INR", "takes_rescues": true}).ID()
	room, p := c.Room(other), c.Partner(other, body{"share_guests": true})
	offer := c.Create(c.path+"/offers", body{"room": room, "stay": c.booking}).ID()
	bed := c.OK("POST /v1/offers/"+offer+"/accept", nil).Str("booking")
	heard(t, c.Daemon, p.Receiver, "booking.created")[0].Is("data.rescued", true).Is("data.prepaid", true).Is("data.app", "").Is("data.replaces", "")
	p.Get(p.Path+"/state").Is("bookings.0.rescued", true).Is("bookings.0.prepaid", true)

	c.OK("PATCH /v1/stays/"+bed, apitest.Dates(4, 7)) // The night that they add is theirs to pay for.
	heard(t, c.Daemon, p.Receiver, "booking.changed")[0].Is("data.rescued", true).Is("data.prepaid", "")
}
