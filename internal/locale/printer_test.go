package locale

import (
	"strings"
	"testing"
	"time"

	"nightbook/master"
	"nightbook/master/night"
	"nightbook/master/refusal"
	"nightbook/master/terms"
)

func TestPrinting(t *testing.T) {
	now := time.Date(2027, 2, 28, 20, 0, 0, 0, time.UTC)
	india, _ := master.LoadZone("Asia/Kolkata")
	en, hi := Printer{Language: English, Now: now, Zone: india}, Printer{Language: Hindi, Now: now, Zone: india}
	first := night.Date(2027, 3, 1)
	for got, want := range map[string]string{
		en.Time(now):              "1 Mar, 1:30 am",
		hi.Time(now):              "1 मार्च, रात 1:30",
		en.Date(first.Add(365)):   "Tue 29 Feb 2028",
		en.Money(12345600, "INR"): "₹1,23,456",
		hi.Money(420050, "INR"):   "₹4,200.50",
		en.Money(12345600, "EUR"): "€123,456",
		en.Money(9000, "JPY"):     "¥9,000",

		en.Ago(now.Add(-3 * time.Hour)):    "3 hours ago",
		hi.Ago(now.Add(-time.Hour)):        "1 घंटा पहले",
		en.Ago(now.Add(90 * time.Minute)):  "in 90 minutes",
		en.Ago(now.Add(-59 * time.Second)): "just now",

		en.Nights(night.SetOf(night.Span(first, 3), night.Span(first.Add(30), 2))): "1–3 Mar and 31 Mar – 1 Apr",
		hi.Refusal(refusal.BadField("name", "input.too_long", "Most", 200)):        "ज़्यादा से ज़्यादा 200 अक्षर लिखें।",
		hi.Refusal(refusal.Missing("room")):                                        "यह नहीं मिला; शायद हटा दिया गया है।",
		en.Refusal(refusal.BadField("name", "input.empty")):                        "Fill this in.",
		en.T("count.nights"): MissingMark + "count.nights⟧",
	} {
		if got = strings.ReplaceAll(got, "\u00a0", " "); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestAmountsAreReadAsPeopleTypeThem(t *testing.T) {
	for text, want := range map[string]terms.Money{
		"4200": 420000, "4,200": 420000, "₹ 1,23,456.5": 12345650, "Rs. 4200/-": 420000, "४२००": 420000, "0": 0, "-50": -5000,
		"रु.50": 5000, "50 inr": 5000, "₨50": 5000, "-₹50": -5000,
	} {
		if got, ok := ParseMoney(text, "INR"); !ok || got != want {
			t.Errorf("%q read as %d, %v", text, got, ok)
		}
	}
	for _, text := range []string{"", "42,50", "4.200,50", "4200.505", "1e3", "four", "99999999999999999999", "$100", "€20", "20€", "USD 100", ".5", "₹.50", "4k",
		"1.500", "₹12.000", "१.५००"} {
		if got, ok := ParseMoney(text, "INR"); ok {
			t.Errorf("%q read as %d", text, got)
		}
	}
}

func TestThreeDecimalsAreReadInACurrencyThatHasThem(t *testing.T) {
	if got, ok := ParseMoney("1.500", "KWD"); !ok || got != 1500 {
		t.Errorf("read as %d, %v", got, ok)
	}
}

func TestASignIsReadOnlyInItsOwnCurrency(t *testing.T) {
	for code, text := range map[string]string{"USD": "$5", "SGD": "$5", "CAD": "CA$5", "THB": "฿5", "EUR": "5 €", "NPR": "Rs. 5"} {
		if got, ok := ParseMoney(text, code); !ok || got != 500 {
			t.Errorf("%q read as %d, %v in %s", text, got, ok, code)
		}
		if _, ok := ParseMoney(text, "GBP"); ok {
			t.Errorf("%q read as pounds", text)
		}
	}
}

func TestLanguageFollowsWishesAndThenTheBrowser(t *testing.T) {
	for _, c := range []struct {
		accept, wish string
		want         Language
	}{{"hi-IN,en;q=0.8", "", Hindi}, {"hi", "en", English}, {"fr", "xx", English}, {"", "hi", Hindi}} {
		if got := Choose(c.accept, c.wish); got != c.want {
			t.Errorf("%+v: got %s", c, got)
		}
	}
}
