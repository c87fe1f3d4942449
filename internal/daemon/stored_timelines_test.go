package daemon_test

import (
	"encoding/json"
	"os"
	"slices"
	"strings"
	"testing"

	"nightbook/internal/testkit/apitest"
)

// The backup was written at schema 37, and the JSON is what that release gave for each of its cases' timelines.
// They have a rehoused guest, a ticked task and three stays, a failed poll, a first reading, and a deleted connection.
func TestTimelinesFromSchema37KeepAllThatTheyShowed(t *testing.T) {
	type event struct{ At, Actor, Action, Detail string }
	type timeline struct {
		Cause  string
		Events []event
	}
	var released map[string]timeline
	if err := json.Unmarshal(must(os.ReadFile("testdata/timelines-37.json")), &released); err != nil || len(released) != 5 {
		t.Fatal(released, err)
	}
	d := restored(t, apitest.Start(t, fixedKey), "testdata/timelines-37.zip")
	var files strings.Builder
	for id, was := range released {
		var is timeline
		if err := json.Unmarshal(d.Get("/v1/rescues/"+id+"/timeline").Raw, &is); err != nil || is.Cause != was.Cause {
			t.Fatal(is, err, was.Cause)
		}
		for _, e := range was.Events {
			if e.Actor == "makemytrip" { // It was the host's tick, and no fetch.
				e.Actor, e.Action = "operator (admin token)", "ticked_closed"
			}
			i := slices.Index(is.Events, e)
			if i < 0 {
				t.Fatalf("case %s lacks %v, and goes on %v", id, e, is.Events)
			}
			is.Events = is.Events[i+1:]
		}
		files.Write(d.Get("/v1/rescues/" + id + "/timeline.txt").Raw)
	}
	for _, want := range []string{"Offered Loft, Deodar House.", "Moved Dev Rana for", "Moved Tara Bisht for", "Code: HMCCCC3333.", "₹300", "> Rang twice", "(HTTP 500)"} {
		if !strings.Contains(files.String(), want) {
			t.Errorf("no timeline has %q:\n%s", want, files.String())
		}
	}
	for _, moved := range []string{"dev+rana", "tara+bisht", "hmcccc3333"} {
		d.Get("/v1/rescues?state=all&q=" + moved).Items(1)
	}
}
