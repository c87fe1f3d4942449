package api_test

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"net/http"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"nightbook/internal/settings"
	"nightbook/internal/testkit/apitest"
)

var gstSlabs = []body{{"name": "GST", "percent": 5, "up_to": 750000}, {"name": "GST", "percent": 18, "above": 750000}}

func quotePath(room string, from, to, guests int) string {
	return fmt.Sprintf("/v1/rooms/%s/quote?check_in=%s&check_out=%s&guests=%d", room, day(from), day(to), guests)
}

// taxedRoom is ₹4,000 a night for two and ₹500 for each further guest, before GST.
func taxedRoom(d *apitest.Daemon) (property, room string) {
	property = d.Property()
	d.OK("PATCH /v1/properties/"+property, body{"taxes": gstSlabs})
	return property, d.Room(property, body{"price": 400000, "sleeps": 4, "included_guests": 2, "extra_guest_price": 50000})
}

func shopApp(d *apitest.Daemon) apitest.Client {
	return d.As(d.Create("/v1/tokens", body{"role": "seller", "name": "Shop"}).Str("token"))
}

func TestSearchQuoteAndHoldAgree(t *testing.T) {
	d, rng := apitest.Start(t), rand.New(rand.NewPCG(1, 2))
	for i := range 6 {
		property := d.Property()
		d.OK("PATCH /v1/properties/"+property, body{
			"taxes": gstSlabs[:i%3], "stay_discounts": []body{{"nights": 1 + rng.IntN(4), "percent": float64(rng.IntN(4000)) / 100}},
			"latitude": 30 + float64(i/2)/100, "longitude": 78,
		})
		for range 2 {
			room := d.Room(property, body{"price": 700000 + rng.IntN(100000), "sleeps": 4, "included_guests": 1 + rng.IntN(3), "extra_guest_price": rng.IntN(90000)})
			d.OK("PATCH /v1/rooms/"+room+"/nights", body{"from": day(2 + rng.IntN(3)), "to": day(6), "price": 600000 + rng.IntN(300000)})
		}
	}
	number := func(v apitest.Value, field string) float64 {
		n, _ := strconv.ParseFloat(v.Str(field), 64)
		return n
	}
	for round := range 6 {
		from, guests := rng.IntN(4), 1+rng.IntN(4)
		to := from + 1 + rng.IntN(5)
		search := fmt.Sprintf("/v1/search?check_in=%s&check_out=%s&guests=%d&%s", day(from), day(to), guests,
			[]string{"town=Mussoorie", "latitude=30&longitude=78"}[round%2])
		all := d.Get(search).Items(12)
		if !slices.IsSortedFunc(all, func(a, b apitest.Value) int {
			return cmp.Or(cmp.Compare(number(a, "distance_km"), number(b, "distance_km")), cmp.Compare(number(a, "total"), number(b, "total")))
		}) {
			t.Errorf("%s is out of order: %v", search, all)
		}
		var affordable int
		for i, found := range all {
			room, total := found.Str("room"), found.Str("total")
			d.Get(fmt.Sprint(search, "&limit=1&cursor=", i)).Is("items.0.room", room)
			quote := d.Get(quotePath(room, from, to, guests)).Is("total", total)
			hold := d.Create("/v1/rooms/"+room+"/holds", dates(from, to, body{"guests": guests})).Is("total", total).Is("lines", quote.Str("lines"))
			d.OK("POST /v1/holds/"+hold.ID()+"/release", nil)
			if number(found, "total") <= number(all[5], "total") {
				affordable++
			}
		}
		d.Get(fmt.Sprint(search, "&limit=", affordable, "&max_total=", all[5].Str("total"))).Is("next", "").Items(affordable)
	}
}

func TestAQuoteIsRefusedAsAClaimAndTakesNothing(t *testing.T) {
	d := apitest.Start(t)
	property, room := taxedRoom(d)
	d.Book(room, 1, 2)
	d.OK("PATCH /v1/rooms/"+room+"/nights", body{"from": day(5), "to": day(6), "min_stay": 3})
	before := d.Get("/v1/properties/" + property).Str("version")
	shopApp(d).Get(quotePath(room, 2, 4, 3)).Is("total", 945000).Is("currency", "INR").
		Is("lines.0.amount", 800000).Is("lines.1.kind", "extra_guests").Is("lines.2.name", "GST")
	d.Do("GET "+quotePath(room, 0, 3, 2), nil).Want(http.StatusConflict).Is("nights.0", day(1))
	d.Do("GET "+quotePath(room, 5, 6, 2), nil).Want(http.StatusUnprocessableEntity).Has("type", "minimum-stay")
	d.Get(quotePath(room, 5, 6, 2) + "&ignore_min_stay=true")
	d.Host().Do("GET "+quotePath(room, 2, 4, 2), nil).Want(http.StatusNotFound)
	d.WantFree(room, 0, "101111")
	d.Get("/v1/properties/"+property).Is("version", before)
}

func TestAQuoteNeitherWaitsForAWriterNorReadsASite(t *testing.T) {
	d := apitest.Start(t, func(s *settings.Settings) { s.RecheckAfter = 30 * time.Second })
	property, room := taxedRoom(d)
	site, shop := d.Connect(room, "airbnb"), shopApp(d)
	d.Wait(time.Minute)
	err := pgx.BeginFunc(t.Context(), d.Pool, func(tx pgx.Tx) error {
		// The database ends this transaction if the quote waits for it.
		_, err := tx.Exec(t.Context(), `SET LOCAL idle_in_transaction_session_timeout = '10s'`)
		if err != nil {
			return err
		}
		_, err = tx.Exec(t.Context(), `SELECT FROM properties WHERE id = $1 FOR UPDATE`, property)
		shop.Get(quotePath(room, 2, 4, 2))
		return err
	})
	if err != nil || site.Hits() != 1 {
		t.Errorf("the site was read %d times, and the writer got %v", site.Hits(), err)
	}

	site.Answer(http.StatusBadGateway, "")
	d.Wait(time.Hour)
	d.PollDue()
	shop.Do("GET "+quotePath(room, 2, 4, 2), nil).Want(http.StatusServiceUnavailable).Has("type", "sites-unchecked")
	d.Get(quotePath(room, 2, 4, 2)).Has("warnings", "Airbnb")
}

func TestAQuoteAnswersAsAHoldDoes(t *testing.T) {
	d, rng := apitest.Start(t), rand.New(rand.NewPCG(3, 4))
	property, shop := d.Property(), shopApp(d)
	attic := d.Room(property, body{"preparation_nights": 1, "notice_days": 2})
	dorm := d.Room(property, body{"units": 3, "preparation_nights": 1, "max_stay": 3})
	rooms := []string{attic, dorm, d.Room(property, body{"contains": []string{attic, dorm}, "preparation_nights": 2})}
	for night, change := range map[int]body{5: {"closed": true}, 9: {"min_stay": 2}, 13: {"price": 0}, 17: {"closed_to_departure": true}} {
		change["from"], change["to"] = day(night), day(night+1)
		d.OK("PATCH /v1/rooms/"+rooms[night%3]+"/nights", change)
	}
	d.Create("/v1/rooms/"+dorm+"/blocks", dates(20, 22))
	d.Connect(attic, "booking", apitest.Closed(25, 27))
	outcomes := map[string]bool{}
	for round := range 150 {
		room, from, units, guests, waive := rooms[rng.IntN(3)], rng.IntN(40)-1, 1+rng.IntN(5)/3, 1+rng.IntN(3), round%4 == 1
		to, caller := from+rng.IntN(5), []apitest.Client{shop, d.Client}[round%2]
		quote := caller.Do(fmt.Sprint("GET ", quotePath(room, from, to, guests), "&units=", units, "&ignore_restrictions=", waive), nil)
		hold := caller.Do("POST /v1/rooms/"+room+"/holds", dates(from, to, body{"guests": guests, "units": units, "ignore_restrictions": waive}))
		for _, field := range []string{"type", "detail", "nights", "stays", "lines", "warnings"} {
			quote.Is(field, hold.Str(field))
		}
		outcomes[hold.Str("type")] = true
		if round%25 == 24 {
			d.Wait(20 * time.Minute) // The holds lapse, and stay in the counts until the next write.
			d.PollDue()
		}
	}
	if len(outcomes) < 4 {
		t.Errorf("the only outcomes were %v", outcomes)
	}
}

func TestAHoldKeepsItsTermsAndALargerPartyPaysOnThem(t *testing.T) {
	d := apitest.Start(t)
	property, room := taxedRoom(d)
	shop := shopApp(d)
	hold := func(from, guests int) string {
		return shop.Create("/v1/rooms/"+room+"/holds", dates(from, from+1, body{"guests": guests})).ID()
	}
	grown, same, patched := hold(1, 2), hold(3, 4), hold(5, 2)
	d.OK("PATCH /v1/rooms/"+room, body{"price": 900000, "extra_guest_price": 0})
	d.OK("PATCH /v1/properties/"+property, body{"taxes": []body{}})

	shop.Create("/v1/bookings", body{"hold": grown, "guest": body{"party": 4}}).Is("total", 525000)
	shop.Create("/v1/bookings", body{"hold": same, "guest": body{"name": "Asha"}}).Is("total", 525000).Is("guest.party", 4)
	shop.OK("PATCH /v1/stays/"+same, body{"guest": body{"name": "Bela"}}).Is("total", 525000)
	shop.Create("/v1/bookings", body{"hold": patched}).Is("total", 420000)
	shop.OK("PATCH /v1/stays/"+patched, body{"guest": body{"party": 3}}).Is("total", 472500)
	d.OK("PATCH /v1/stays/"+patched, body{"reprice": true}).Is("total", 900000)
}

func TestOnlyAHostAgreesATotal(t *testing.T) {
	d := apitest.Start(t)
	property, room := taxedRoom(d)
	shop := shopApp(d)
	shop.Do("POST /v1/bookings", dates(1, 3, body{"room": room, "total": 1})).Want(http.StatusForbidden)
	id := shop.Create("/v1/rooms/"+room+"/holds", dates(1, 3)).ID()
	stay := "PATCH /v1/stays/" + id
	shop.Do("POST /v1/bookings", body{"hold": id, "total": 1}).Want(http.StatusForbidden)
	d.Create("/v1/bookings", body{"hold": id, "total": 630000}).Is("lines.0.kind", "agreed").Is("lines.1.amount", 30000)
	for _, change := range []body{{"total": 1}, {"reprice": true}} {
		shop.Do(stay, change).Want(http.StatusForbidden)
	}
	shop.Do(stay, body{"guest": body{"party": 4}}).Want(http.StatusConflict)
	d.OK(stay, body{"guest": body{"party": 3}}).Is("total", 630000)
	d.OK(stay, body{"check_out": day(4)}).Is("total", 630000+472500)
	d.OK(stay, body{"total": 0}).Is("total", 0)
	d.Get("/v1/properties/"+property+"/history").Is("items.0.detail", "Total changed from 1102500 to 0")

	sold := "PATCH /v1/stays/" + d.Connect(room, "airbnb", reserved(10, 12, "HMAAAAAAAA")).Stays(1)[0].ID()
	d.OK(sold, body{"total": 700000}).Is("total", 700000)
	d.OK(sold, body{"payout": 600000})
	d.Do(sold, body{"total": 500000}).Want(http.StatusUnprocessableEntity).Has("detail", "total: ")
	d.OK(sold, body{"total": 500000, "payout": 400000})
	d.OK(sold, body{"reprice": true}).Is("total", "")
	d.Do("PATCH /v1/stays/"+d.Create("/v1/rooms/"+room+"/blocks", dates(20, 21)).ID(), body{"total": 1}).Want(http.StatusUnprocessableEntity)
}

func TestAnotherRoomKeepsThePriceUnlessRepriced(t *testing.T) {
	d := apitest.Start(t)
	property, room := taxedRoom(d)
	suite := d.Room(property, body{"name": "Suite", "price": 800000})
	stay := "/v1/stays/" + d.Book(room, 1, 2)
	d.OK("PATCH "+stay+"?preview=true", body{"room": suite, "reprice": true}).Is("total", 944000).Is("balance", 944000).Is("room", suite)
	d.Get(stay).Is("total", 420000).Is("room", room)
	d.OK("PATCH "+stay, body{"room": suite}).Is("total", 420000)
	d.OK("PATCH "+stay, body{"check_out": day(3)}).Is("total", 420000+944000)
}

func TestARescuesOptionCostsWhatItsOfferDoes(t *testing.T) {
	for party, want := range map[int]int{0: 420000, 3: 472500} {
		t.Run(strconv.Itoa(party), func(t *testing.T) {
			d := apitest.Start(t)
			property, spare := taxedRoom(d)
			room := d.Room(property, body{"name": "Loft", "sleeps": 4})
			stay := d.Create("/v1/bookings", dates(2, 3, body{"room": room, "guest": body{"party": party}})).ID()
			d.Connect(room, "airbnb", reserved(2, 3, "HMAAAAAAAA"))
			rescue := "/v1/rescues/" + d.Cases(1)[0].ID()
			d.Get(rescue + "/options?stay=" + stay).Items(1)[0].Is("total", want)
			d.Create(rescue+"/offers", body{"room": spare, "stay": stay}).Is("total", want)
		})
	}
}

func TestBadTariffsNameTheField(t *testing.T) {
	d := apitest.Start(t)
	property, room := taxedRoom(d)
	house, attic, stay := "PATCH /v1/properties/"+property, "PATCH /v1/rooms/"+room, "PATCH /v1/stays/"+d.Book(room, 1, 2)
	taxes := func(rows ...body) body { return body{"taxes": rows} }
	for _, c := range []struct {
		route, field string
		body         body
	}{
		{house, "taxes[0].percent", taxes(body{"name": "GST", "percent": 101})},
		{house, "taxes[0].percent", taxes(body{"name": "GST", "percent": 5.125})},
		{house, "taxes[0].percent", taxes(body{"name": "A", "percent": 60}, body{"name": "B", "percent": 60})},
		{house, "taxes[0].name", taxes(body{"name": " ", "percent": 5})},
		{house, "taxes[0].up_to", taxes(body{"name": "GST", "percent": 5, "above": 10, "up_to": 10})},
		{house, "taxes[1].name", taxes(gstSlabs[0], body{"name": "gst", "percent": 18, "above": 749999})},
		{house, "taxes", taxes(slices.Repeat(gstSlabs, 6)...)},
		{house, "stay_discounts[0].percent", body{"stay_discounts": []body{{"nights": 7, "percent": -1}}}},
		{house, "stay_discounts[1].nights", body{"stay_discounts": []body{{"nights": 7, "percent": 5}, {"nights": 7, "percent": 9}}}},
		{attic, "included_guests", body{"included_guests": 5}},
		{attic, "included_guests", body{"included_guests": 0}},
		{attic, "extra_guest_price", body{"extra_guest_price": 1 << 40}},
		{stay, "total", body{"total": -1}},
		{stay, "reprice", body{"total": 1, "reprice": true}},
		{"POST /v1/rooms/" + room + "/holds", "guests", dates(5, 6, body{"guests": 2, "guest": body{"party": 4}})},
	} {
		d.Do(c.route, c.body).Want(http.StatusUnprocessableEntity).Has("detail", c.field+": ")
	}
	d.Get(quotePath(room, 5, 6, 3)).Is("total", 472500)
}

func TestACorrectedCurrencyKeepsTheTariffsFigures(t *testing.T) {
	d := apitest.Start(t)
	property, room := taxedRoom(d)
	d.OK("PATCH /v1/properties/"+property, body{"currency": "JPY"}).Is("taxes.0.up_to", 7500)
	d.Get(quotePath(room, 1, 2, 3)).Is("total", 4725)
}
