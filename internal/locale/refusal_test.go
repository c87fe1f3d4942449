package locale

import (
	"testing"

	"nightbook/master/refusal"
)

func TestCausesAreTranslatedByTheirKeys(t *testing.T) {
	for _, c := range []struct {
		cause          refusal.Message
		english, hindi string
	}{
		{refusal.NewMessage("poll.site_error", "Status", 503), "the site is having trouble of its own (HTTP 503)", "उनकी अपनी तरफ़ कोई गड़बड़ी चल रही है (HTTP 503)"},
		{refusal.NewMessage("mail_network.timeout"), "the mail server took too long to answer", "जवाब आने में बहुत देर लगी"},
		{
			refusal.NewMessage("feed_link.unreadable", "Cause", refusal.NewMessage("ical.empty")),
			"we could not read that link: the answer is empty", "यह लिंक पढ़ा नहीं जा सका: साइट का जवाब ख़ाली है",
		},
		{refusal.Verbatim("something new"), "something new", "something new"},
	} {
		if got := (Printer{Language: English}).Message(c.cause); got != c.english {
			t.Errorf("%s became %q in English", c.cause.Key, got)
		}
		if got := (Printer{Language: Hindi}).Message(c.cause); got != c.hindi {
			t.Errorf("%s became %q in Hindi", c.cause.Key, got)
		}
	}
}
