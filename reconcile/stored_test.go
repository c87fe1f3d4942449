package reconcile_test

import (
	"cmp"
	"encoding/json"
	"fmt"
	"reflect"
	"strings"
	"testing"

	"nightbook/master/night"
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

// storedNames lists the JSON names within a type, with those of a nested struct in brackets.
func storedNames(t reflect.Type) string {
	switch t.Kind() {
	case reflect.Pointer, reflect.Slice, reflect.Map:
		return storedNames(t.Elem())
	case reflect.Struct:
		var names []string
		for field := range t.Fields() {
			if field.IsExported() && t != reflect.TypeFor[night.Range]() {
				name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
				names = append(names, cmp.Or(name, field.Name)+storedNames(field.Type))
			}
		}
		if names != nil {
			return "(" + strings.Join(names, " ") + ")"
		}
	}
	return ""
}

// What a memory has under any other name is silently lost, so a name changes only with the format.
func TestAMemoryIsStoredUnderTheSameNames(t *testing.T) {
	const want = `(format upgrade(pending floor) polled last_ref
		stays(ref label verdict uid renames code link summary dates nights slept absent(nights since polls held) claimed leaving site_links)
		versions(sequence dates cancelled) habits(window_days notice_days links_rooms)
		limits(window(tail labelled seen start(at day moves) said edge distance) notice(front seen kind start(at day moves) learned barred) was_stay)
		spared linked_wholly
		echo(nights vouched waived gifts(run at ticket ended ended_ticket seen fresh after) last_gift kept_empty withdrawn(nights at ticket)
			orphaned(nights at ticket) blind(nights at ticket) outage(lost given) given_while_missing learned told told_before lags(given end absent))
		ages(nights version at suspect) remnants asked guard may_be_echo)`
	if got := storedNames(reflect.TypeFor[reconcile.Memory]().Field(0).Type); got != strings.Join(strings.Fields(want), " ") {
		t.Errorf("the names are %s", got)
	}
}

func TestWhatASiteWasGivenOutlivesAnUpgrade(t *testing.T) {
	given := days(5, 8)
	stored := fmt.Sprintf(`{"polled":true,"echo":{"gifts":[{"run":%s}]}}`, must(json.Marshal(given)))
	var memory reconcile.Memory
	if err := json.Unmarshal([]byte(stored), &memory); err != nil {
		t.Fatal(err)
	}
	if got := memory.Status(start).Given; !got.Equal(night.SetOf(given)) {
		t.Errorf("it was given %s", got)
	}
}
