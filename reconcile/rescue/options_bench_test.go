package rescue_test

import (
	"context"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"slices"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"nightbook/internal/api"
	"nightbook/internal/daemon"
	"nightbook/internal/infra/secret"
	"nightbook/internal/settings"
	"nightbook/internal/testkit/apitest"
	"nightbook/internal/testkit/pgtest"
	"nightbook/master"
	"nightbook/master/terms"
)

const towns = 20

var gst = []terms.Tax{{Name: "GST", Percent: 5, UpTo: 4000}, {Name: "GST", Percent: 18, Above: 4000}}

var tariffs = []master.PropertyTariff{{}, {Taxes: gst}, {Taxes: gst, StayDiscounts: []terms.Discount{{Nights: 2, Percent: 5}, {Nights: 7, Percent: 15}}}}

// townAt places the towns on a grid about 40 km apart.
func townAt(town int) (latitude, longitude float64) {
	return 29.5 + 0.36*float64(town%5), 77.6 + 0.42*float64(town/5)
}

// addProperty makes a property whose rooms are about half booked for the next
// month. One in ten has a clash.
func addProperty(ctx context.Context, tx pgx.Tx, rng *rand.Rand, i int) error {
	account, err := master.DefaultAccount(ctx, tx)
	if err != nil {
		return err
	}
	latitude, longitude := townAt(i % towns)
	p, err := master.CreateProperty(ctx, tx, account.ID, master.PropertyDetails{
		Name: "House", Timezone: "Asia/Kolkata", Currency: "INR", Town: fmt.Sprint("town", i%towns), TakesRescues: i%3 > 0,
		Latitude: new(latitude + rng.Float64()/10), Longitude: new(longitude + rng.Float64()/10), PropertyTariff: tariffs[i%len(tariffs)],
	})
	if err != nil {
		return err
	}
	e, err := master.Lock(ctx, tx, p.ID, "benchmark")
	if err != nil {
		return err
	}
	var sales []master.Sale
	for range 2 + min(1, i%7/2) { // 3,800 rooms in 1,400 properties.
		room, err := e.AddRoom(ctx, master.RoomDetails{Name: "Room", Price: terms.Money(2000 + rng.IntN(3000)), MinStay: 1, Sleeps: 2 + rng.IntN(3), Units: 1, Grade: 1 + rng.IntN(5)})
		if err != nil {
			return err
		}
		for from := 2 + rng.IntN(6); from < 30; from += 4 + rng.IntN(5) {
			sales = append(sales, master.Sale{Ref: fmt.Sprint(len(sales)), Room: room.ID, Kind: master.Booking, Dates: apitest.Days(from, from+3), Whole: true, Units: 1})
		}
	}
	if i%10 == 0 {
		sales = append(sales, sales[0])
		sales[0].Ref = "twice"
	}
	return e.RecordSales(ctx, master.Seller{ID: master.NewID[master.Connection](), Site: "other"}, sales, nil)
}

// BenchmarkOptionsAndSearch times requests over HTTP, one at a time, among 1,400
// properties and 3,800 rooms.
func BenchmarkOptionsAndSearch(b *testing.B) {
	db, ctx, rng := pgtest.New(b), b.Context(), rand.New(rand.NewPCG(1, 1))
	db.SetNow(b, apitest.Today.Start(time.UTC))
	for i := range 1400 {
		if err := pgx.BeginFunc(ctx, db.Pool, func(tx pgx.Tx) error { return addProperty(ctx, tx, rng, i) }); err != nil {
			b.Fatal(err)
		}
	}
	s, log := settings.Defaults(), slog.New(slog.DiscardHandler)
	s.AdminToken, s.SecretKey = "benchmark", secret.NewKey()
	d, err := daemon.New(ctx, daemon.Config{Settings: s, Pool: db.Pool, Log: log})
	if err == nil {
		_, err = db.Pool.Exec(ctx, `VACUUM ANALYZE`)
	}
	if err != nil {
		b.Fatal(err)
	}
	server := httptest.NewServer(api.New(d.App, api.Options{Log: log, Pages: http.NotFoundHandler()}))
	defer server.Close()
	cases := apitest.NewClient(b, server.URL, s.AdminToken).Get("/v1/rescues?limit=500").Items(140)
	search := func() string {
		from := rng.IntN(28)
		return fmt.Sprintf("/v1/search?guests=2&limit=30&check_in=%s&check_out=%s", day(from), day(from+2))
	}
	for name, path := range map[string]func() string{
		"options": func() string { return "/v1/rescues/" + cases[rng.IntN(len(cases))].ID() + "/options" },
		"town":    func() string { return fmt.Sprint(search(), "&town=town", rng.IntN(towns)) },
		"50km": func() string {
			latitude, longitude := townAt(rng.IntN(towns))
			return fmt.Sprint(search(), "&radius_km=50&latitude=", latitude, "&longitude=", longitude)
		},
	} {
		b.Run(name, func(b *testing.B) {
			client := apitest.NewClient(b, server.URL, s.AdminToken)
			var times []time.Duration
			for b.Loop() {
				began := time.Now()
				if len(client.Get(path()).List("items")) == 0 {
					b.Fatal("nothing was found")
				}
				times = append(times, time.Since(began))
			}
			slices.Sort(times)
			b.ReportMetric(times[len(times)*99/100].Seconds()*1000, "p99-ms")
		})
	}
}
