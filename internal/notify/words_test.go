package notify

import (
	"strings"
	"testing"
	"time"

	"nightbook/ical"
	"nightbook/internal/locale"
	"nightbook/master"
	"nightbook/master/refusal"
	"nightbook/reconcile/rescue"
)

func TestEveryKindHasItsWords(t *testing.T) {
	for kind, policy := range policies {
		for part, wanted := range map[string]bool{"title": true, "text": true, "recovery": policy.ends} {
			key := "alert." + string(kind) + "." + part
			text := locale.Printer{Language: locale.English}.T(key, "Site", "", "Detail", "", "Refresh", "x", "Due", "")
			if found := !strings.HasPrefix(text, locale.MissingMark); found != wanted {
				t.Errorf("%s: found %t, want %t", key, found, wanted)
			}
		}
	}
}

func TestDatesInADetailAreSpelledOut(t *testing.T) {
	p := locale.Printer{Language: locale.English, Now: time.Date(2027, 3, 1, 12, 0, 0, 0, time.UTC)}
	for detail, want := range map[string]string{
		"Loft, 2027-03-10 to 2027-03-12": "Loft, Wed 10 Mar to Fri 12 Mar",
		"no rate for 2027-03-10.":        "no rate for Wed 10 Mar.",
		"booking BK-2027-03-10":          "booking BK-2027-03-10",
		"booking 2027-19-44":             "booking 2027-19-44",
	} {
		got := Words(p, new(ical.Sites), master.Alert{Kind: rescue.AlertOfferAccepted, Detail: refusal.Verbatim(detail)})
		if !strings.Contains(strings.ReplaceAll(got, "\u00a0", " "), want) {
			t.Errorf("%q became %q", detail, got)
		}
	}
}
