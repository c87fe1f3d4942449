package demo_test

import (
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"nightbook/internal/account"
	"nightbook/internal/demo"
	"nightbook/internal/demo/pretend"
	"nightbook/internal/testkit/pgtest"
	"nightbook/master/night"
)

// BenchmarkSale sells a night of the first room on each of its sites in turn, on
// the real clock, and cancels it. It reports the longest that either took to reach
// the master calendar and all the other sites.
func BenchmarkSale(b *testing.B) {
	d, ctx := start(b, pgtest.New(b)), b.Context()
	work(b, d)
	room := d.Sites.Listings()[0].Room
	listings := func() []pretend.Listing {
		return slices.DeleteFunc(d.Sites.Listings(), func(l pretend.Listing) bool { return l.Room != room })
	}
	dates := night.Span(night.At(time.Now(), room.Zone).Add(50), 1)
	untilAll := func(closed bool, act func() error) time.Duration {
		time.Sleep(demo.Beat + rand.N(demo.Beat)) // Any echo has come, and the moment is any in a beat.
		began := time.Now()
		for err := act(); ; time.Sleep(20 * time.Millisecond) {
			nights, failed := d.App.Nights(ctx, account.Admin, room.ID, dates)
			if err != nil || failed != nil || time.Since(began) > time.Minute {
				b.Fatal("the news did not arrive: ", err, failed)
			}
			behind := func(l pretend.Listing) bool { return l.Closed().Covers(dates) != closed }
			if (nights[0].Available == 0) == closed && !slices.ContainsFunc(listings(), behind) {
				return time.Since(began)
			}
		}
	}
	var sale, cancellation time.Duration
	for b.Loop() {
		for i, l := range listings() {
			dates = night.Span(dates.From.Add(2), 1)
			sale = max(sale, untilAll(true, func() error { return d.Sites.Sell(ctx, pretend.Order{Listing: l.Number, Dates: dates}) }))
			sales := listings()[i].Sales
			cancellation = max(cancellation, untilAll(false, func() error { return d.Sites.Cancel(ctx, sales[len(sales)-1].Number) }))
		}
	}
	b.ReportMetric(sale.Seconds(), "sale-max-s")
	b.ReportMetric(cancellation.Seconds(), "cancel-max-s")
}
