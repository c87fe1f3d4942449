package night_test

import (
	"encoding/json"
	"fmt"
	"testing"
	"time"

	"pgregory.net/rapid"

	"nightbook/master/night"
)

func TestTodayIsThePropertys(t *testing.T) {
	instant := time.Date(2027, 3, 9, 19, 0, 0, 0, time.UTC)
	india := time.FixedZone("IST", 5*3600+1800)
	if got := night.At(instant, india).String(); got != "2027-03-10" {
		t.Errorf("in India it is %s, want 2027-03-10", got)
	}
	if got := night.At(instant, time.UTC).String(); got != "2027-03-09" {
		t.Errorf("in UTC it is %s, want 2027-03-09", got)
	}
}

func TestParseTakesOnlyRealDates(t *testing.T) {
	for _, text := range []string{"", "2027-02-30", "10/03/2027", "2027-3-1", "2027-03-10T00:00:00Z"} {
		if n, err := night.Parse(text); err == nil {
			t.Errorf("Parse(%q) = %s, want an error", text, n)
		}
	}
	for _, text := range []string{"1969-12-31", "2028-02-29", "9999-12-31"} {
		if n, err := night.Parse(text); err != nil || n.String() != text {
			t.Errorf("Parse(%q) = %s, %v", text, n, err)
		}
	}
}

func drawSet(t *rapid.T) (night.Set, map[night.Night]bool) {
	var ranges []night.Range
	model := map[night.Night]bool{}
	for range rapid.IntRange(0, 5).Draw(t, "ranges") {
		r := night.Span(night.Night(rapid.Int32Range(0, 30).Draw(t, "from")), rapid.IntRange(-1, 8).Draw(t, "len"))
		ranges = append(ranges, r)
		for n := range r.All() {
			model[n] = true
		}
	}
	return night.SetOf(ranges...), model
}

func TestSetAgreesWithAMapOfNights(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		a, inA := drawSet(t)
		b, inB := drawSet(t)
		same := func(name string, got night.Set, member func(night.Night) bool) {
			var nights []night.Night
			for n := range night.Span(-2, 45).All() {
				if member(n) {
					nights = append(nights, n)
				}
				if got.Contains(n) != member(n) {
					t.Fatalf("%s = %v is wrong about %s", name, got, n)
				}
			}
			if !got.Equal(night.Collect(nights...)) || got.Len() != len(nights) {
				t.Fatalf("%s = %v is not in its shortest form", name, got)
			}
		}
		same("union", a.Union(b), func(n night.Night) bool { return inA[n] || inB[n] })
		same("intersect", a.Intersect(b), func(n night.Night) bool { return inA[n] && inB[n] })
		same("minus", a.Minus(b), func(n night.Night) bool { return inA[n] && !inB[n] })
		same("from", a.From(12), func(n night.Night) bool { return inA[n] && n >= 12 })
		same("before", a.Before(12), func(n night.Night) bool { return inA[n] && n < 12 })
		if a.Overlaps(b) == a.Intersect(b).Empty() {
			t.Fatalf("Overlaps disagrees with Intersect for %v and %v", a, b)
		}
	})
}

func TestSetSurvivesJSON(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		set, _ := drawSet(t)
		var fromJSON night.Set
		text, _ := json.Marshal(set)
		if err := json.Unmarshal(text, &fromJSON); err != nil || !fromJSON.Equal(set) {
			t.Fatalf("through JSON %v became %v, %v", set, fromJSON, err)
		}
	})
}

func TestParseAgreesWithTheStandardLibrary(t *testing.T) {
	for _, year := range []string{"0000", "1900", "2000", "2027", "2028", "-027", "+027", "20 7", "२7"} {
		for month := -1; month <= 13; month++ {
			for day := -1; day <= 32; day++ {
				text := fmt.Sprintf("%s-%02d-%02d", year, month, day)
				want, wantErr := time.Parse(time.DateOnly, text)
				if got, err := night.Parse(text); (err == nil) != (wantErr == nil) || err == nil && got != night.Date(want.Date()) {
					t.Errorf("Parse(%q) = %s, %v; want %s, %v", text, got, err, want, wantErr)
				}
			}
		}
	}
}
