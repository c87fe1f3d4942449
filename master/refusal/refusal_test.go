package refusal_test

import (
	"errors"
	"fmt"
	"reflect"
	"testing"

	"nightbook/master/night"
	"nightbook/master/refusal"
)

var first = night.Date(2027, 3, 1)

func TestErrorsReadAsEnglish(t *testing.T) {
	for want, err := range map[string]error{
		"name: must be at most 200 characters":                       refusal.BadField("name", "input.too_long", "Most", 200),
		"there is no such room":                                      refusal.Missing("room"),
		`"The \"Loft\"" contains this room; take it out there first`: refusal.New(refusal.Conflict, "room.is_contained", "Container", `The "Loft"`),
		"Loft is not available on 2027-03-01, 2027-03-02, 2027-03-03, 2027-03-04, 2027-03-05, 2027-03-06, 2027-03-07 and 2 more": refusal.New(
			refusal.NightsTaken, "nights.not_available", "Room", "Loft", "Nights", night.SetOf(night.Span(first, 9))),
		"from.a_later_release map[Status:418]": refusal.NewMessage("from.a_later_release", "Status", 418),
	} {
		if got := err.Error(); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestAMessageIsFoundInAChain(t *testing.T) {
	cause := refusal.NewMessage("poll.site_error", "Status", 503)
	wrapped := fmt.Errorf("poll connection 7: %w", cause)
	if !errors.Is(wrapped, cause) || errors.Is(wrapped, refusal.NewMessage("network.timeout")) {
		t.Error("errors.Is does not go by the key")
	}
	if got := refusal.MessageOf(wrapped); !reflect.DeepEqual(got, cause) {
		t.Errorf("got %#v", got)
	}
	if got := refusal.MessageOf(errors.New("no key")); got.String() != "no key" {
		t.Errorf("got %#v", got)
	}
}

func TestAMessageSurvivesStoring(t *testing.T) {
	for _, m := range []refusal.Message{
		{},
		refusal.NewMessage("network.timeout"),
		refusal.NewMessage("warning.at_line", "Line", "12", "Warning", refusal.NewMessage("warning.more", "Omitted", "3")),
		refusal.NewMessage("history_detail.was_in_room_on_dates", "Room", "छत", "Dates", night.Span(first, 2)),
		refusal.Verbatim("for the painters"),
		refusal.Verbatim(`{"key": "network.timeout"}`),
	} {
		text, err := m.Value()
		var back refusal.Message
		if err := errors.Join(err, back.Scan(text)); err != nil || !reflect.DeepEqual(back, m) {
			t.Errorf("%#v came back from %q as %#v, %v", m, text, back, err)
		}
	}
}
