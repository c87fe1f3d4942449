package web

import (
	"testing"
	"time"

	"nightbook/master"
)

func TestDialable(t *testing.T) {
	india, _ := master.LoadZone("Asia/Kolkata")
	for typed, want := range map[string]string{
		"90000 11111": "+919000011111", "090000-11111": "+919000011111", "91 90000 11111": "+919000011111",
		"९०००० १११११": "+919000011111", "90000 11111 / 90000 22222": "+919000011111", "+44 (0)20 0000 0000": "+442000000000",
		"0044 20 0000 0000": "+442000000000", "263 0000": "2630000", "ask at the shop": "",
	} {
		if got := dialable(typed, india); got != want {
			t.Errorf("%q is dialled as %q, want %q", typed, got, want)
		}
	}
	if got := whatsApp(dialable("90000 11111", time.UTC), "a+b & c"); got != "https://wa.me/?text=a%2Bb%20%26%20c" {
		t.Errorf("a number of no known country leads to %s", got)
	}
}
