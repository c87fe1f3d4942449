package web

import (
	"testing"
	"time"
)

func TestWhatsAppAsksWhomToSendToIfTheCountryIsUnknown(t *testing.T) {
	if got := whatsApp(dialable("90000 11111", time.UTC), "a+b & c"); got != "https://wa.me/?text=a%2Bb%20%26%20c" {
		t.Errorf("a number of no known country leads to %s", got)
	}
}
