package reconcile_test

import (
	"encoding/json"
	"fmt"
	"testing"

	"nightbook/reconcile"
)

// inFirstFormat is a site whose memory has a learned window from night 90, a notice
// period of one night and a link on night 5, none of which closes anything else.
func inFirstFormat(t *testing.T, label string) *site {
	run := func(from, to int) string { return string(must(json.Marshal(days(from, to)))) }
	stay := func(ref, from, to int) string {
		return fmt.Sprintf(`{"ref":%d,"label":%q,"dates":%s,"nights":[%[3]s]}`, ref, label, run(from, to))
	}
	stored := fmt.Sprintf(`{"polled":true,"last_ref":3,"stays":[%s,%s,%s],"linked":[%s],"mirror":{"copies":3},"concerns":{"mirrored":[%[4]s]},
		"limits":{"window":{"tail":%s,"seen":%q,"edge":%q,"distance":90},"site_only":[%[8]s,%[5]s],
			"notice":{"front":%[8]s,"seen":%[6]q,"kind":%[9]q,"start":{"at":%[6]q,"day":%[6]q,"moves":9},"learned":1}}}`,
		stay(1, 0, 1), stay(2, 5, 6), stay(3, 90, 365), run(5, 6), run(90, 365), start, start.Add(90), run(0, 1), label)
	s := newSite(t)
	if err := json.Unmarshal([]byte(stored), &s.memory); err != nil {
		t.Fatal(err)
	}
	return s.around([]int{5, 6}, newSite(t).poll(closed(5, 6)))
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestWhatTheFirstFormatGuessedClosesAndIsAskedAbout(t *testing.T) {
	s := inFirstFormat(t, "unknown").poll(closed(0, 1), closed(5, 6), closed(90, 365)).changed(0, 0).closes(0, 1, 5, 6, 90, 365)
	s.asks(reconcile.NoticePeriod, 0, 1).asks(reconcile.LinkedRoom, 5, 6).asks(reconcile.LongClosure, 90, 365)
}

func TestWhatTheFirstFormatLearnedFromLabelsStands(t *testing.T) {
	s := inFirstFormat(t, "block").poll(blocked(0, 1), blocked(5, 6), blocked(90, 365)).changed(0, 0).closes()
	s.asks(reconcile.SiteLimit, 0, 1, 90, 365)
}

func TestAnUpgradeInTheMorningDoesNotSellLastNightAgain(t *testing.T) {
	s := inFirstFormat(t, "block").at(0, "9h")
	for range 2 {
		s.poll(booked(-2, 0, "A"), blocked(0, 1), blocked(5, 6), blocked(90, 365)).changed(0, 0)
	}
}

func TestALaterFormatIsRefused(t *testing.T) {
	if err := json.Unmarshal([]byte(`{"format":99}`), new(reconcile.Memory)); err == nil {
		t.Error("it was read")
	}
}
