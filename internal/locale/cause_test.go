package locale

import "testing"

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
