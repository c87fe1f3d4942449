package terms_test

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"nightbook/master/terms"
)

func freeRoom(name string, sleeps, left int, price terms.Money, sharesBeds ...string) terms.FreeRoom[string] {
	return terms.FreeRoom[string]{Key: name, Sleeps: sleeps, Left: left, SharesBeds: sharesBeds, Cost: func(p terms.Party) terms.Money {
		return price * terms.Money(p.Units)
	}}
}

func TestCombinationsHaveTheFewestRoomsAndThenTheLowestTotal(t *testing.T) {
	rooms := []terms.FreeRoom[string]{
		freeRoom("double", 2, 3, 100), freeRoom("attic", 3, 1, 150, "cottage"), freeRoom("loft", 3, 1, 500, "cottage"),
		freeRoom("cottage", 6, 1, 900, "attic", "loft"),
	}
	for guests, want := range map[int]string{
		4:  "[{[{cottage 1}] 900}]",
		7:  "[{[{cottage 1} {double 1}] 1000}]",
		9:  "[{[{cottage 1} {double 2}] 1100}]",
		13: "[]",
	} {
		if got := fmt.Sprint(terms.Combine(guests, rooms)); got != want {
			t.Errorf("%d guests: got %s, want %s", guests, got, want)
		}
	}
	want := "[{[{double 2}] 200} {[{attic 1} {double 1}] 250} {[{loft 1} {double 1}] 600}]"
	if got := fmt.Sprint(terms.Combine(4, rooms[:3])); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestALargeHouseIsCombinedWithinTheBound(t *testing.T) {
	var rooms []terms.FreeRoom[string]
	for i := range 500 {
		rooms = append(rooms, freeRoom(fmt.Sprint(i), 2, 1, terms.Money(1500-i)))
	}
	if got := terms.Combine(30, rooms); len(got) == 0 || len(got[0].Picks) != 15 || got[0].Total != 15*1008 {
		t.Errorf("got %v", got)
	}
}

func TestTheCutsOfAQuoteAddUpAndJoinAgain(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	tariff := terms.Tariff{
		IncludedGuests: 2, ExtraGuestPrice: 333, Discounts: []terms.Discount{{Nights: 4, Percent: 7.5}},
		Taxes: []terms.Tax{{Name: "GST", Percent: 5, UpTo: 5000}, {Name: "GST", Percent: 18, Above: 5000}},
	}
	for i := range 500 {
		prices, party := make([]terms.Money, 2+random.IntN(6)), terms.Party{Units: 1 + random.IntN(2), Guests: random.IntN(7)}
		for n := range prices {
			prices[n] = terms.Money(1 + random.IntN(9000))
		}
		whole := tariff.Quote(prices, party)
		if i%3 == 0 {
			whole = tariff.Agreed(whole.Total, len(prices), party)
		}
		at := 1 + random.IntN(len(prices)-1)
		first, rest := whole.Cut(at, len(prices)-at)
		var lines terms.Money
		for _, line := range slices.Concat(first.Lines, rest.Lines) {
			lines += line.Amount
		}
		if first.Total+rest.Total != whole.Total || lines != whole.Total {
			t.Fatalf("%+v was cut into %+v and %+v", whole, first, rest)
		}
		if joined := first.Join(rest, at, len(prices)-at); !reflect.DeepEqual(joined, whole) {
			t.Fatalf("%+v came back as %+v", whole, joined)
		}
	}
}
