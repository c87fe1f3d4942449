package charset

import (
	"strings"
	"testing"
)

func TestDecode(t *testing.T) {
	ascii := strings.Repeat("a", 2000)
	for name, c := range map[string]struct{ data, want string }{
		"nothing":               {"", ""},
		"UTF-8":                 {"Café", "Café"},
		"UTF-8 with a mark":     {"\uFEFFCafé", "Café"},
		"UTF-8, a late accent":  {ascii + "é", ascii + "é"},
		"UTF-16, little-endian": {"\xff\xfeC\x00\xe9\x00", "Cé"},
		"UTF-16, big-endian":    {"\xfe\xff\x00C\x00\xe9", "Cé"},
		"Windows-1252":          {ascii + "\x80 Caf\xe9", ascii + "€ Café"},
	} {
		if got := Decode(c.data); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}
