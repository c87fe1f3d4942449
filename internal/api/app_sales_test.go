package api_test

import (
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"nightbook/internal/infra/postgres"
	"nightbook/internal/testkit/apitest"
	"nightbook/internal/testkit/pgtest"
)

func TestAnAppsSaleIsPrepaidUnderItsName(t *testing.T) {
	d, room := apitest.StartWithRoom(t)
	app := shopApp(d)
	hold := app.Create("/v1/rooms/"+room+"/holds", dates(0, 2))
	stay := "/v1/stays/" + hold.ID()
	d.Get(stay).Is("app", "Shop").Is("prepaid", "").Is("paid", 0)
	app.Create("/v1/bookings", body{"hold": hold.ID()}).Is("prepaid", true).Is("paid", 0).Is("balance", 2000)
	d.Get(stay).Is("source", "direct").Is("prepaid", true).Is("paid_to_app", 2000).Is("paid", 2000).Is("balance", 0)
	d.Get(stay+"/bill").Is("app", "Shop").Is("prepaid", true).Is("paid", 2000)
	d.Get("/v1/front-desk").Is("items.0.days.0.arrivals.0.app", "Shop").Is("items.0.days.0.arrivals.0.prepaid", true)
	d.OK("POST "+stay+"/check-in", nil).Is("prepaid", true)
	d.Book(room, 9, 10)
	d.Get("/v1/properties/"+hold.Str("property")+"/report?from="+day(0)+"&to="+day(30)).Is("owed", 0).
		Is("by_site.0.site", "app:Shop").Is("by_site.0.app", "Shop").Is("by_site.0.revenue", 2000).Is("by_site.1.site", "direct").Is("by_site.1.revenue", 1000)
}

func TestAnAppsGuestOwesOnlyWhatTheHostAdds(t *testing.T) {
	d, room := apitest.StartWithRoom(t)
	app := shopApp(d)
	stay := "/v1/stays/" + app.Book(room, 2, 4)
	app.OK("PATCH "+stay, dates(2, 5)).Is("paid_to_app", 3000)
	d.Create(stay+"/payments", body{"amount": 2550, "method": "site"}) // The app passes it on, less its share.
	d.Get(stay).Is("paid", 3000).Is("balance", 0)
	d.OK("PATCH "+stay, dates(2, 6)).Is("prepaid", "").Is("balance", 1000)
	d.Create(stay+"/payments", body{"amount": 1000, "method": "cash"})
	d.Get(stay).Is("balance", 0)
}

func TestWhatAnAppTookIsNeverTheHostsToRefundOrToCollect(t *testing.T) {
	d, room := apitest.StartWithRoom(t)
	app, property := shopApp(d), d.Get("/v1/rooms/"+room).Str("property")
	other := d.Room(property)
	d.OK("PATCH /v1/properties/"+property, halfThenAll)
	stay := "/v1/stays/" + app.Book(room, 3, 7)
	rest := d.OK("POST "+stay+"/change-room", body{"room": other, "from": day(5)}).Is("prepaid", true).Is("balance", 0).ID()
	d.OK("POST /v1/stays/"+rest+"/undo-change-room", nil).Is("paid_to_app", 4000).Is("balance", 0)
	d.OK("PATCH "+stay, dates(3, 5)).Is("balance", 0)
	d.OK("POST "+stay+"/cancel", body{"by": "guest"}).Is("fee", 1000).Is("refund", 0).Is("balance", 0)

	// The money of a room that is cancelled goes back, and pays for no other.
	kept := app.Book(room, 20, 21)
	app.Cancel(app.Create("/v1/bookings/"+kept+"/rooms", body{"room": other}).ID())
	d.OK("PATCH /v1/stays/"+kept, dates(20, 22)).Is("paid_to_app", 1000).Is("balance", 1000)
}

func TestAnAppsGuestMayPayAtTheHouse(t *testing.T) {
	d, room := apitest.StartWithRoom(t)
	app := shopApp(d)
	unpaid, advanced := "/v1/stays/"+app.Book(room, 2, 4), "/v1/stays/"+app.Book(room, 5, 7)
	app.Do("PATCH "+unpaid, body{"paid_to_app": -1}).Want(422)
	app.OK("PATCH "+unpaid, body{"paid_to_app": 0})
	app.OK("PATCH "+unpaid, dates(1, 4))
	d.Get(unpaid).Is("prepaid", "").Is("balance", 3000)

	app.Create(advanced+"/payments", body{"amount": 400, "method": "card"})
	d.Get(advanced).Is("prepaid", "").Is("paid_to_app", "").Is("balance", 1600)
	d.Do("PATCH "+advanced, body{"paid_to_app": 2000}).Want(409)
	app.Create(advanced+"/payments", body{"amount": 1600, "method": "site"})
	d.Get(advanced).Is("prepaid", true).Is("paid", 2000)
	d.Do("PATCH /v1/stays/"+d.Book(room, 8, 9), body{"paid_to_app": 5}).Want(422)
}

func TestAPropertyThatIsKeptFromAppsSellsThemNothingMore(t *testing.T) {
	d, room := apitest.StartWithRoom(t)
	app, property := shopApp(d), "/v1/properties/"+d.Get("/v1/rooms/"+room).Str("property")
	booking := app.Book(room, 10, 13)
	paying, slow := app.Create("/v1/rooms/"+room+"/holds", dates(5, 6)).ID(), app.Create("/v1/rooms/"+room+"/holds", dates(6, 7)).ID()
	open := d.Room(d.Property())
	d.OK("PATCH "+property, body{"kept_from_apps": true}).Is("kept_from_apps", true)

	nights := "?check_in=" + day(2) + "&check_out=" + day(3)
	app.Get("/v1/search" + nights).Items(1)[0].Is("room", open)
	d.Get("/v1/search" + nights).Items(2)
	app.WantFree(room, 1, "000")
	for route, request := range map[string]any{
		"GET /v1/rooms/" + room + "/quote" + nights: nil,
		"POST /v1/rooms/" + room + "/holds":         dates(2, 3),
		"POST /v1/bookings":                         dates(2, 3, body{"room": room}),
		"POST " + property + "/holds":               dates(2, 3, body{"rooms": []body{{"room": room}}}),
		"POST " + property + "/bookings":            dates(2, 3, body{"rooms": []body{{"room": room}}}),
		"POST /v1/bookings/" + booking + "/rooms":   dates(2, 3, body{"room": room}),
		"PATCH /v1/bookings/" + booking:             dates(10, 14),
		"POST /v1/holds/" + slow + "/extend":        nil,
	} {
		app.Do(route, request).Want(409).Is("type", "urn:nightbook:problem:nights-taken").Has("detail", "booking apps")
	}

	app.Create("/v1/bookings", body{"hold": paying})
	d.Wait(time.Hour)
	app.Do("POST /v1/bookings", body{"hold": slow}).Want(409).Is("refund", true)
	app.OK("PATCH /v1/bookings/"+booking, dates(10, 12, body{"guest": body{"name": "Meera"}}))
	d.OK("PATCH /v1/bookings/"+booking, dates(10, 14))
	app.Cancel(booking)
	d.Book(room, 2, 3)
	d.OK("PATCH "+property, body{"kept_from_apps": false})
	app.Book(room, 3, 4)
}

// releasedSales is two sales of an app as schema 37 had them. It recorded an advance on the second.
const releasedSales = `
	INSERT INTO accounts (id, name) VALUES (md5('a')::uuid, 'A host');
	INSERT INTO properties (id, account_id, name, timezone, currency, town, phone, takes_rescues, first_night, horizon)
	VALUES (md5('p')::uuid, md5('a')::uuid, 'Deodar House', 'Asia/Kolkata', 'INR', '', '', false, '2027-03-01', '2027-03-01');
	INSERT INTO rooms (id, property_id, name, price, sleeps, units, grade, min_stay, features, contains, parts)
	VALUES (md5('r')::uuid, md5('p')::uuid, 'Attic', 1000, 2, 2, 3, 1, '{}', '{}', ARRAY[md5('r')::uuid]);
	INSERT INTO stays (id, property_id, room_id, kind, state, check_in, check_out, nights, walked, units, guest_name, guest_phone, guest_party, note,
		source, seller_ref, code, link, summary, app, reference, shopper, created_at, quote)
	SELECT md5(name)::uuid, md5('p')::uuid, md5('r')::uuid, 'booking', 'confirmed', '2027-03-05', '2027-03-06', '{[2027-03-05,2027-03-06)}', '{}', 1,
		name, '', 0, '', 'direct', '', '', '', '', 'Shop', name, '', '2027-02-01Z',
		'{"units": 1, "total": 1000, "prices": [1000], "lines": [{"kind": "nights", "count": 1, "amount": 1000}]}'
	FROM unnest('{whole,advance}'::text[]) name;
	INSERT INTO payments VALUES (md5('y')::uuid, md5('p')::uuid, md5('advance')::uuid, 300, 'card', '', '2027-02-01', 'seller (Shop)', '2027-02-01Z')`

func TestAnAppsSalesFromBeforeTheUpgradeArePrepaidAndListed(t *testing.T) {
	ctx := t.Context()
	d := apitest.Start(t).Successor(pgtest.Filled(t, func(url string) {
		conn, err := pgx.Connect(ctx, url)
		if err != nil {
			t.Fatal(err)
		}
		defer conn.Close(ctx)
		err = pgx.BeginFunc(ctx, conn, func(tx pgx.Tx) error {
			return postgres.Build(ctx, tx, 37, func() error {
				_, err := tx.Exec(ctx, releasedSales)
				return err
			})
		})
		if err != nil {
			t.Fatal(err)
		}
	}))
	d.Get("/v1/stays?reference=whole").Items(1)[0].Is("app", "Shop").Is("prepaid", true).Is("balance", 0)
	d.Get("/v1/stays?reference=advance").Items(1)[0].Is("prepaid", "").Is("balance", 700)
	d.Get("/v1/stays?updated_since=2027-02-01T00:00:00Z").Items(2)
	d.Get("/v1/stays?updated_since=2027-02-02T00:00:00Z").Items(0)
}
