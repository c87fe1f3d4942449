package notify

import (
	"strings"
	"testing"

	"nightbook/internal/locale"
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
