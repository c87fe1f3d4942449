package locale

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"nightbook/master/ground"
)

func TestEveryRuleHasWords(t *testing.T) {
	for _, rule := range slices.Concat(slices.Collect(maps.Values(ground.Rules))...) {
		if strings.HasPrefix(Printer{Language: English}.T("rule."+string(rule)), MissingMark) {
			t.Errorf("%s has no message", rule)
		}
	}
}
