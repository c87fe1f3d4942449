package locale

import (
	"maps"
	"slices"
	"strings"
	"testing"
)

func TestEveryCauseIsStillGiven(t *testing.T) {
	program := strings.Join(slices.Collect(maps.Values(sources(t, ".go"))), "")
	for _, l := range Languages {
		for phrase := range causes()[l] {
			if !strings.Contains(program, phrase) {
				t.Errorf("%s translates %q, which nothing says", l, phrase)
			}
		}
	}
}

func TestCause(t *testing.T) {
	for english, want := range map[string]string{
		"the site is having trouble of its own (HTTP 503)": "उनकी अपनी तरफ़ कोई गड़बड़ी चल रही है (HTTP 503)",
		"the mail server took too long to answer":          "जवाब आने में बहुत देर लगी",
		"something new": "something new",
	} {
		if got := (Printer{Language: Hindi}).Cause(english); got != want {
			t.Errorf("%q became %q", english, got)
		}
		if got := (Printer{Language: English}).Cause(english); got != english {
			t.Errorf("%q became %q in English", english, got)
		}
	}
}
