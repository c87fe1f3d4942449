package partner_test

import "testing"

func TestAnAppIsToldWhichPartOfACasesRefundItSends(t *testing.T) {
	for name, tc := range map[string]struct {
		pay  func(c clash, stay string)
		want int
	}{
		"prepaid":           {func(clash, string) {}, 2000},
		"paid at the house": {func(c clash, stay string) { c.app.OK("PATCH "+stay, body{"paid_to_app": 0}) }, 0},
		"paid to both": {func(c clash, stay string) {
			c.app.Create(stay+"/payments", body{"amount": 500, "method": "card"})
			c.Create(stay+"/payments", body{"amount": 1500, "method": "cash"})
		}, 500},
	} {
		t.Run(name, func(t *testing.T) {
			c := newClash(t)
			tc.pay(c, "/v1/stays/"+c.booking)
			c.OK("POST "+c.path+"/close", body{"outcome": "refunded", "stay": c.booking, "amount": 2000})
			heard(t, c.Daemon, c.hears, "booking.walked")[0].Is("data.refund", 2000).Is("data.app_refund", tc.want)
			c.partner.Take("booking.walked")[0].Is("data.app_refund", "")
		})
	}
}

func TestAnAppDoesNotSendARefundThatHasBeenPaid(t *testing.T) {
	c := newClash(t)
	c.OK("POST "+c.path+"/close", body{"outcome": "refunded", "stay": c.booking, "amount": 1200})
	c.OK("POST "+c.path+"/ledger", body{"kind": "refund", "amount": 800, "paid_by": "host"})
	c.OK("POST /v1/stays/"+c.booking+"/cancel", nil)
	hooks := heard(t, c.Daemon, c.hears, "booking.walked booking.walked booking.cancelled")
	hooks[1].Is("data.refund", 2000).Is("data.app_refund", 1200)
	hooks[2].Is("data.app_refund", 0)
}

func TestAnAppIsToldWhatToRefundOfACancelledBooking(t *testing.T) {
	c := newClash(t)
	c.OK("PATCH /v1/properties/"+c.property, body{"cancellation": []body{{"within_days": 30, "fee_percent": 25}}})
	cancel := func(id, by string, refund, fromApp int) {
		t.Helper()
		c.OK("POST /v1/stays/"+id+"/cancel", body{"by": by})
		heard(t, c.Daemon, c.hears, "booking.cancelled")[0].Is("data.refund", refund).Is("data.app_refund", fromApp)
		c.app.Get("/v1/stays/"+id).Is("refund", refund).Is("app_refund", fromApp)
		c.app.Get("/v1/bookings/"+id+"/cancellation").Is("app_refund", fromApp)
	}
	cancel(c.app.Book(c.room, 10, 12), "host", 0, 2000)

	prepaid := c.app.Book(c.room, 10, 12)
	c.app.Get("/v1/bookings/"+prepaid+"/cancellation").Is("fee", 500).Is("refund", 0).Is("app_refund", 1500)
	cancel(prepaid, "guest", 0, 1500)

	both := c.app.Book(c.room, 10, 12)
	c.app.OK("PATCH /v1/stays/"+both, body{"paid_to_app": 1200})
	c.Create("/v1/stays/"+both+"/payments", body{"amount": 800, "method": "cash"})
	cancel(both, "guest", 300, 1200)

	recorded := c.app.Book(c.room, 10, 12)
	c.app.Create("/v1/stays/"+recorded+"/payments", body{"amount": 2000, "method": "card"})
	cancel(recorded, "guest", 1500, 1500)
}
