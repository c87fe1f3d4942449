package partner_test

import (
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"nightbook/internal/testkit/apitest"
	"nightbook/master"
)

var bookingEvents = strings.Fields("booking.created booking.changed booking.cancelled booking.walked")

// clash is an app's booking that a site has sold too, at a property with a partner. Both have heard all so far.
type clash struct {
	*apitest.Daemon

	partner                       *apitest.Partner
	app                           apitest.Client
	hears                         *apitest.Receiver
	property, room, booking, path string
}

func newClash(t *testing.T) clash {
	d, p, room := connected(t)
	c := clash{Daemon: d, partner: p, room: room, property: p.Get(p.Path).Str("property"), hears: apitest.NewReceiver(t)}
	c.app = d.As(d.Create("/v1/tokens", body{"role": "seller", "name": "hillstays"}).Str("token"))
	c.hears.Trust(c.app.Create("/v1/subscriptions", body{"callback_url": c.hears.URL}).Str("secret"))
	c.booking = c.app.Create("/v1/bookings", apitest.Dates(4, 6, body{"room": room, "guest": body{"name": "Meera"}})).ID()
	d.Connect(room, "airbnb").Sell(apitest.Reserved(4, 6, "HMAAAA1111"))
	c.path = "/v1/rescues/" + d.Cases(1)[0].ID()
	d.PushDue()
	return c
}

// rehouse moves a case's guest to a new room of that name, and returns the room and the new booking.
func (c clash) rehouse(path, stay, name string) (room, booking string) {
	room = c.Room(c.property, body{"name": name})
	offer := c.Create(path+"/offers", body{"room": room, "stay": stay}).ID()
	return room, c.OK("POST /v1/offers/"+offer+"/accept", nil).Str("booking")
}

// heard pushes what is due, and returns the events that a receiver got if they are of just those types.
func heard(t *testing.T, d *apitest.Daemon, r *apitest.Receiver, want string) []apitest.Webhook {
	t.Helper()
	d.PushDue()
	hooks := r.Take(bookingEvents...)
	if got := types(hooks); got != "["+want+"]" {
		t.Fatalf("heard %s, want [%s]", got, want)
	}
	return hooks
}

func TestEachEndingIsHeardAsItWasThoughItHasBeenUndone(t *testing.T) {
	c := newClash(t)
	c.OK("POST "+c.path+"/close", body{"outcome": "refunded", "stay": c.booking, "amount": 1700})
	c.OK("POST "+c.path+"/undo", nil)
	c.OK("POST "+c.path+"/close", body{"outcome": "outside", "stay": c.booking, "sleeps": "Ridge Hotel"})
	c.OK("POST "+c.path+"/undo", nil)
	room, bed := c.rehouse(c.path, c.booking, "Loft")

	hooks := heard(t, c.Daemon, c.hears, "booking.walked booking.changed booking.walked booking.changed booking.walked")
	hooks[0].Is("data.outcome", "refunded").Is("data.refund", 1700).Is("data.place", "").Is("data.id", c.booking)
	hooks[1].Is("data.walk_undone", true).Is("data.check_in", day(4)).Is("data.check_out", day(6))
	hooks[2].Is("data.outcome", "outside").Is("data.place", "Ridge Hotel").Is("data.refund", "").Is("data.new_room", "")
	hooks[4].Is("data.outcome", "rehoused").Is("data.place", "Loft, Deodar House").Is("data.refund", "").
		Is("data.new_property", c.property).Is("data.new_room", room).Is("data.new_booking", bed)
	c.partner.Take("booking.walked")[0].Is("data.outcome", "refunded").Is("data.guest", "").Is("data.total", "")
}

func TestAnAppHearsTheWholeRefundWheneverItIsEntered(t *testing.T) {
	c := newClash(t)
	enter := func(kind string, amount int) {
		c.OK("POST "+c.path+"/ledger", body{"kind": kind, "amount": amount, "stay": c.booking})
	}
	enter("refund", 1000)
	c.OK("POST "+c.path+"/close", body{"outcome": "refunded", "stay": c.booking, "amount": 200})
	enter("refund", 500)
	enter("goodwill", 100)
	enter("refund", -300)
	c.OK("POST "+c.path+"/undo", nil)
	hooks := heard(t, c.Daemon, c.hears, "booking.walked booking.walked booking.walked booking.changed")
	for i, want := range []int{1200, 1700, 1400} {
		hooks[i].Is("data.outcome", "refunded").Is("data.refund", want).Is("data.check_in", day(4)).Is("data.check_out", day(6))
	}
}

func TestAnAppFollowsAGuestWhoIsMovedOnAndBack(t *testing.T) {
	c := newClash(t)
	room, bed := c.rehouse(c.path, c.booking, "Loft")
	c.Connect(room, "airbnb").Sell(apitest.Reserved(4, 6, "HMBBBB2222"))
	second := "/v1/rescues/" + c.Cases(1)[0].ID()
	c.OK("POST "+second+"/close", body{"outcome": "outside", "stay": bed, "sleeps": "Ridge Hotel"})
	c.OK("POST "+second+"/undo", nil)
	hooks := heard(t, c.Daemon, c.hears, "booking.walked booking.walked booking.walked")
	hooks[1].Is("data.id", c.booking).Is("data.outcome", "outside").Is("data.place", "Ridge Hotel").Is("data.new_booking", "")
	hooks[2].Is("data.outcome", "rehoused").Is("data.new_booking", bed)
}

func TestAnAppHearsOfANoShowButKeepsAnUnreachableGuestsBooking(t *testing.T) {
	c := newClash(t)
	c.Wait(4 * 24 * time.Hour)
	c.hears.Take()
	for _, outcome := range []string{"unreachable", "no_show"} {
		c.OK("POST "+c.path+"/close", body{"outcome": outcome, "stay": c.booking})
		c.OK("POST "+c.path+"/undo", nil)
	}
	c.PushDue()
	if got := types(c.hears.Take("booking.changed", "booking.walked", "booking.no_show", "booking.reinstated")); got != "[booking.no_show booking.reinstated]" {
		t.Errorf("heard %s", got)
	}
}

func TestAWalksPlaceIsErasedWithItsGuest(t *testing.T) {
	c := newClash(t)
	c.OK("POST "+c.path+"/close", body{"outcome": "outside", "stay": c.booking, "sleeps": "With Meera's aunt"})
	err := pgx.BeginFunc(t.Context(), c.Pool, func(tx pgx.Tx) error { return master.EraseGuests(t.Context(), tx, apitest.Today.Add(7)) })
	if err != nil {
		t.Fatal(err)
	}
	heard(t, c.Daemon, c.hears, "booking.walked")[0].Is("data.outcome", "outside").Is("data.place", "")
}

func TestOnlyATrustedPartnerHearsGuestsAndTotals(t *testing.T) {
	d, plain, room := connected(t)
	trusted := d.Partner(plain.Get(plain.Path).Str("property"), body{"share_guests": true})
	d.Get(trusted.Path).Is("push.rules.share_guests", true)
	plain.Do("PATCH "+plain.Path, body{"rules": body{"share_guests": true}}).Want(403)

	hold := d.Create("/v1/rooms/"+room+"/holds", apitest.Dates(2, 4)).ID()
	d.OK("PATCH /v1/stays/"+hold, body{"note": "Rang twice"})
	d.Create("/v1/bookings", body{"hold": hold, "guest": body{"name": "Meera", "phone": "+91 00000 00001"}, "total": 1900})
	heard(t, d, trusted.Receiver, "booking.created")[0].Is("data.guest.name", "Meera").Is("data.guest.phone", "+91 00000 00001").Is("data.total", 1900)
	d.OK("PATCH /v1/stays/"+hold, body{"guest": body{"name": "Mira"}, "total": 1800})
	heard(t, d, trusted.Receiver, "booking.changed")[0].Is("data.guest.name", "Mira").Is("data.total", 1800).Is("data.check_out", day(4))
	trusted.Get(trusted.Path+"/state").Is("bookings.0.guest.name", "Mira").Is("bookings.0.total", 1800)
	heard(t, d, plain.Receiver, "booking.created")[0].Is("data.guest", "").Is("data.total", "")
	plain.Get(plain.Path+"/state").Is("bookings.0.id", hold).Is("bookings.0.guest", "").Is("bookings.0.total", "")

	d.As(d.Create("/v1/tokens", body{"role": "seller", "name": "hillstays"}).Str("token")).Book(room, 6, 7)
	heard(t, d, trusted.Receiver, "booking.created")[0].Is("data.app", "hillstays").Is("data.prepaid", true)
}

func TestTrustThatIsTakenBackCoversEventsOnTheirWay(t *testing.T) {
	d, p, room := connected(t)
	d.OK("PATCH "+p.Path, body{"rules": body{"share_guests": true}})
	d.Create("/v1/bookings", apitest.Dates(2, 3, body{"room": room, "guest": body{"name": "Meera"}}))
	p.Fail(500, 500, 500)
	first := heard(t, d, p.Receiver, "booking.created")[0]
	p.Fail()
	d.OK("PATCH "+p.Path, body{"rules": body{}})
	d.Wait(time.Minute)
	again := heard(t, d, p.Receiver, "booking.created")[0]
	if again.Is("data.guest", ""); again.ID != first.ID {
		t.Errorf("the retry has the id %s, want %s", again.ID, first.ID)
	}
}

func TestAnAppIsPushedNothingToSellAtAPropertyThatIsKeptFromIt(t *testing.T) {
	d, r, _, rooms := subscribed(t, 2)
	property := d.Get("/v1/rooms/" + rooms[0]).Str("property")
	p := d.Partner(property, nil)
	for kept, want := range []apitest.Offer{{Available: 0, Price: 0}, {Available: 1, Price: 1000}} {
		d.OK("PATCH /v1/properties/"+property, body{"kept_from_apps": kept == 0})
		d.Pass(2*time.Second, time.Second)
		if got := r.Holds(rooms[0], 700); got.Available != want.Available || got.Price != want.Price {
			t.Errorf("the app has %+v, want %+v", got, want)
		}
		if r.Holds(rooms[1], 5).Available != 1 || p.Holds(rooms[0], 5).Available != 1 {
			t.Error("another property, or a partner, lost its nights")
		}
	}
}

func TestATrustedPartnerHearsWhereItsOwnGuestWent(t *testing.T) {
	for want, rules := range map[string]body{"booking.walked booking.changed": {"share_guests": true}, "": {}} {
		t.Run(want, func(t *testing.T) {
			d, other, room := connected(t)
			p := d.Partner(other.Get(other.Path).Str("property"), rules)
			d.Book(room, 4, 6)
			p.Put("HS-7", 1, "confirmed", room, 4, 6)
			d.PushDue()
			p.Take()
			other.Take()
			path := "POST /v1/rescues/" + d.Cases(1)[0].ID()
			d.OK(path+"/close", body{"outcome": "outside", "sleeps": "Ridge Hotel"})
			d.OK(path+"/undo", nil)
			for _, hook := range heard(t, d, p.Receiver, want) {
				hook.Is("data.ref", "HS-7").Is("data.check_in", day(4))
			}
			heard(t, d, other.Receiver, "")
		})
	}
}

func TestAnAppHearsOfAThirdMoveAndItsUndoing(t *testing.T) {
	c := newClash(t)
	open := func(stay string) string {
		return "/v1/rescues/" + c.Create("/v1/rescues", body{"stay": stay, "reason": "No water"}).ID()
	}
	_, bed := c.rehouse(c.path, c.booking, "Loft")
	_, bed = c.rehouse(open(bed), bed, "Barn")
	third := open(bed)
	c.OK("POST "+third+"/close", body{"outcome": "outside", "sleeps": "Ridge Hotel"})
	c.OK("POST "+third+"/undo", nil)
	hooks := heard(t, c.Daemon, c.hears, "booking.walked booking.walked booking.walked booking.walked")
	hooks[2].Is("data.id", c.booking).Is("data.outcome", "outside").Is("data.place", "Ridge Hotel")
	hooks[3].Is("data.outcome", "rehoused").Is("data.new_booking", bed)
}
