package night_test

import (
	"strings"
	"testing"

	"pgregory.net/rapid"

	"nightbook/internal/testkit/pgtest"
	"nightbook/master/night"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

func TestASetGoesToTheServerAndBack(t *testing.T) {
	t.Parallel()
	ctx, pool := t.Context(), pgtest.New(t).Pool
	roundTrip := func(t interface{ Errorf(string, ...any) }, set night.Set) {
		var runs []string
		for _, r := range set.Runs() {
			runs = append(runs, "["+r.From.String()+","+r.To.String()+")")
		}
		var text string
		back := night.Collect(1) // Scanning must replace it.
		err := pool.QueryRow(ctx, `SELECT $1::datemultirange::text, $1`, set).Scan(&text, &back)
		if err != nil || text != "{"+strings.Join(runs, ",")+"}" || !back.Equal(set) {
			t.Errorf("%v arrived as %s and came back as %v: %v", set, text, back, err)
		}
	}
	for _, set := range []night.Set{
		{}, night.Collect(night.Date(1999, 12, 31)), night.SetOf(night.Span(night.Date(1969, 12, 30), 5), night.Span(night.Date(2028, 2, 28), 730)),
	} {
		roundTrip(t, set)
	}
	rapid.Check(t, func(t *rapid.T) {
		set, _ := drawSet(t)
		roundTrip(t, set)
	})
	for _, literal := range []string{`NULL`, `'{[2027-01-01,)}'`, `'{(,2027-01-01),[2027-02-01,2027-02-03)}'`, `'{[2027-01-01,infinity)}'`} {
		if set := new(night.Set); pool.QueryRow(ctx, `SELECT `+literal+`::datemultirange`).Scan(set) == nil {
			t.Errorf("%s was read as %v", literal, set)
		}
	}
}

func TestARangeGoesToTheServerAndBack(t *testing.T) {
	t.Parallel()
	pool := pgtest.New(t).Pool
	week := night.Span(night.Date(2027, 3, 1), 7)
	for sent, want := range map[night.Range]night.Range{week: week, {}: {}, {From: week.To, To: week.From}: {}} {
		back := night.Span(1, 1)
		if err := pool.QueryRow(t.Context(), `SELECT $1::daterange`, sent).Scan(&back); err != nil || back != want {
			t.Errorf("%v came back as %v: %v", sent, back, err)
		}
	}
}
